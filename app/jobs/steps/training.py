"""A run as steps: reading, STCC's rounds or FECL's training, and scoring. Each leaves a checkpoint."""

from collections.abc import Callable

from sqlalchemy.orm import Session

from app.jobs.context import Work
from app.jobs.steps import distilling, fecl, reading, stcc
from app.jobs.steps.scoring import score_run
from app.jobs.steps.training_data import TrainingData, flat, gather
from app.models import distilled
from db.corpus import texts
from db.modelling import predictions, runs
from db.models import Run, Target
from stance_engine.backbone.device import has_gpu
from stance_engine.models.stance_model import untrained_top
from stance_engine.models.zero_shot import Reader
from stance_engine.settings import FeclSettings, StccSettings
from stance_engine.training.costs import fecl_cost, stcc_cost
from stance_engine.training.presets import preset


def train(work: Work) -> None:
    with work.workspace.db.read() as session:
        run = runs.of_job(session, work.job.id)
    if run.trained:
        return _score(work, run)
    if run.method == distilled.METHOD:
        return distilling.distil(work, run)
    reader = work.reader(run.backbone, run.revision)
    # What `auto` means depends on the worker, and another may have taken over.
    moved = work.params["preset"] == "auto" and work.state.get("gpu", has_gpu()) != has_gpu()
    if "marks" not in work.state or moved:
        return _plan(work, run, reader)
    with work.workspace.db.read() as session:
        data = gather(session, work, run)
    if not work.state.get("read"):
        progress = _part(work, "Reading texts", 0)
        return reading.read_in_steps(work, reader, data.everything, progress)
    if run.method == "stcc":
        number, last = 0 if run.round is None else run.round + 1, StccSettings(**run.settings).student_rounds
        message = f"Training the student: round {number} of {last}" if number else "Training the teacher"
        return stcc.train_and_store(work, run, data, reader, number, _part(work, message, number + 1))
    if "topics" not in work.state:
        _part(work, "Finding topic words", 1)
        return fecl.find_topics(work, run, data)
    if not work.state.get("masked"):
        return fecl.read_masked(work, run, data, reader, _part(work, "Reading masked texts", 1))
    return fecl.train_and_store(work, run, data, reader, _part(work, "Training FECL", 2))


def _part(work: Work, message: str, index: int) -> Callable[[float], None]:
    low, high = work.state["marks"][index : index + 2]
    return work.span(message, low, high)


def _plan(work: Work, run: Run, reader: Reader) -> None:
    """Settle the settings, which depend on the device, and each part's share of the progress bar."""
    settings = preset(run.method, work.params["preset"], has_gpu(), work.params["changes"])
    untrained_top(reader, settings)  # a backbone that cannot take this head is refused before any reading
    with work.checkpoint() as session:
        stored = session.get_one(Run, run.id)
        stored.settings, stored.revision = settings.model_dump(), reader.backbone.revision
        stored.device = reading.note_device(session)
        data = gather(session, work, stored)
        costs = _costs(session, settings, data, reader)
        if work.params.get("distil"):
            costs[-1] = 0
        if run.method == "fecl":
            work.state = {name: work.state[name] for name in ("seconds", "topics") if name in work.state}
        work.state["gpu"] = has_gpu()
        work.state["marks"] = [sum(costs[:n]) / (sum(costs) or 1) for n in range(len(costs) + 1)]
        work.state["sources"] = [[group.definition.target_id, len(group.items)] for group in data.sources]


def _costs(
    session: Session, settings: StccSettings | FeclSettings, data: TrainingData, reader: Reader
) -> list[float]:
    unread = 0
    for group in data.everything:
        zero_shot = reading.untrained_run(session, "zero-shot", group.definition, reader)
        ids = [item.text_id for item in group.items]
        unread += len(ids) - len(predictions.get(session, zero_shot.id, group.definition.target_id, ids))
    labelled, pool = len(flat(data.labelled)), len(flat(data.pool))
    beyond = sum(texts.size(session, group.definition.target_id)[0] for group in data.pool) - labelled - pool
    if isinstance(settings, FeclSettings):
        cost = fecl_cost(settings, labelled + len(flat(data.sources)), pool)
        shares = [0.0, 1.0] if settings.whole_model else [3.0, 1.0]
    else:
        cost = stcc_cost(settings, labelled, pool)
        # Rounds cost about what they add to a run that stops before them.
        shares = [
            0.4 * settings.share(1),
            *(0.2 + settings.share(n + 1) for n in range(settings.student_rounds)),
        ]
    return [unread, *(cost * share / sum(shares) for share in shares), beyond + 0.02 * cost]


def _score(work: Work, run: Run) -> None:
    """The run becomes the active model once it has scored every text, or once a student is ordered to."""
    with work.workspace.db.read() as session:
        target_ids = list(runs.definitions(session, run.id))
        taught = [t for t in work.params.get("distil", []) if texts.size(session, t)[0]]
        distil = distilled.is_worthwhile(session, taught)
    if distil or score_run(work, run, max(work.job.fraction, work.state["marks"][-2])):
        with work.checkpoint("done") as session:
            for target_id in target_ids:
                session.get_one(Target, target_id).active_run_id = run.id
            if distil:
                student = distilled.add(session, taught, work.params["backbone"], seed=run.settings["seed"])
                work.state["student"] = student.id
