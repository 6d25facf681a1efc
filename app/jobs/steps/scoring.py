"""Scoring every text of a target with one model, a step at a time."""

import time
from collections.abc import Callable
from typing import Any

from pydantic import Field
from sqlalchemy.orm import Session

from app.jobs import sweeping
from app.jobs.context import Checkpoint, Work
from app.jobs.methods import instant
from app.jobs.methods.base import load_predictor
from app.jobs.sizes import CHUNK, HEAD, STEP_SECONDS, chunked
from app.jobs.steps import reading
from app.jobs.steps.reading import note_device
from app.models import active
from app.models.active import untrained_key
from app.models.methods import ZERO_SHOT
from db.corpus import texts
from db.corpus.texts import Item
from db.modelling import predictions, runs, text_weights
from db.models import Definition, Run
from stance_engine.prevalence.partly_read import large_from

# A step that has read the sources this quickly goes on to the texts, as each step has a cost of its own.
_BRIEF_SECONDS = 2


class ScoredTargets(Checkpoint):
    count: int = Field(default=0, alias="scored")
    start: float | None = Field(default=None, alias="scoring from")  # on the progress bar


class Replaced(Checkpoint):
    # By target, the name of the model that was active until this job's run was.
    before: dict[int, str] = Field(default={})


def activate(work: Work, session: Session, run: Run) -> None:
    for target_id in runs.definitions(session, run.id):
        if before := active.activate(session, run, target_id):
            work.state(Replaced).before[target_id] = before


def score(work: Work) -> None:
    """A step of the job that brings a target's active model up to date."""
    with work.workspace.db.read() as session:
        definition = session.get_one(Definition, work.params["definition"])
        run = session.get_one(Run, work.params["run"]) if work.params["run"] else None
    finished = _score_trained(work, run, definition, 0, 1) if run else _score_untrained(work, definition)
    with work.checkpoint("done" if finished else "running") as session:
        if finished and work.params["instant"]:
            fit = work.state(instant.Fit)
            session.get_one(Run, fit.instant).settings = fit.model_dump(mode="json", exclude={"instant"})


def score_run(work: Work, run: Run, start: float) -> bool:
    """A step of scoring all of a run's targets, which takes the job from `start`. True when none is left."""
    with work.workspace.db.read() as session:
        definitions = list(runs.definitions(session, run.id).values())
    done = work.state(ScoredTargets)
    done.start = start = start if done.start is None else done.start
    each = (1 - start) / len(definitions)
    for index, definition in enumerate(definitions[done.count :], done.count):
        late = index > done.count and time.monotonic() - work.started > STEP_SECONDS
        if late or not _score_trained(
            work, run, definition, start + index * each, start + (index + 1) * each
        ):
            done.count = index
            work.save()
            return False
    return True


def _score_trained(work: Work, run: Run, definition: Definition, start: float, end: float) -> bool:
    """Score, for one step's time, the texts that the run has not. True when none is left."""
    target_id = definition.target_id
    if not _out_of_turn(work, run, definition):
        return False
    with work.workspace.db.read() as session:
        left = texts.size(session, target_id)[0] - predictions.count(session, run.id, target_id)
    chunk = load_predictor(work, run).chunk_size
    task = {"target": target_id, "definition": definition.id, "run": run.id, "chunk": chunk}
    show = progress_line(work, "Scoring every text", start, end)
    if not sweeping.lead(work, task, left, scorer(work, task), show):
        return False
    with work.workspace.db.read() as session:  # an import may have put texts behind the sweep
        return not texts.sample(session, target_id, 1, unscored_by=run.id)


def _score_untrained(work: Work, definition: Definition) -> bool:
    """One pass over every text gives the zero-shot predictions and, if wanted, the instant model's."""
    reader, target_id = work.reader(work.params["backbone"]), definition.target_id
    with work.workspace.db.read() as session:
        total = texts.size(session, target_id)[0]
    if work.params["instant"] and not work.state(reading.ReadingPass).done:
        reading.read_sources(work, reader, target_id)
        if not work.state(reading.ReadingPass).done or time.monotonic() - work.started > _BRIEF_SECONDS:
            return False
    with work.writing() as (session, _):
        zero_shot = reading.untrained_run(session, ZERO_SHOT, definition, reader)
    if not _out_of_turn(work, zero_shot, definition):
        return False
    task: dict[str, Any] = {
        "target": target_id,
        "definition": definition.id,
        "run": None,
        "chunk": CHUNK,
        "instant": work.params["instant"],
        "backbone": reader.backbone.name,
        "revision": reader.backbone.revision,
    }
    if task["instant"]:  # other workers fit the same model, from the same labels
        instant.begin(work, reader, definition)
        task["fit"] = work.state(instant.Fit).model_dump(mode="json", exclude={"borrowed", "pairs"})
    return sweeping.lead(work, task, total, scorer(work, task), progress_line(work, "Scoring texts", 0, 1))


def due_first(session: Session, target_id: int, run_id: int | None, limit: int) -> list[Item]:
    """The most repeated texts and those that an audit has answered, as far as the run has not scored them."""
    large = large_from(int(text_weights.whole(session, target_id).rows))
    return list(
        texts.by_id(
            session, target_id, text_weights.unscored(session, run_id, target_id, large, limit)
        ).values()
    )


def _out_of_turn(work: Work, run: Run, definition: Definition) -> bool:
    """Before any sweep, what shares of a partly read corpus cannot do without. True when none is left."""
    started = time.monotonic()
    while time.monotonic() - started < STEP_SECONDS:
        with work.workspace.db.read() as session:
            due = due_first(session, definition.target_id, run.id, CHUNK)
        if not due:
            return True
        work.report("Scoring the audited and the most repeated texts", work.job.fraction)
        load_predictor(work, run).score(definition, next(chunked(due)))
    return False


def scorer(work: Work, task: dict[str, Any]) -> sweeping.Score:
    """What a worker does with each chunk of a sweep."""
    run_id = task["run"]
    if "fit" in task:
        fit = work.state(instant.Fit)
        run_id, fit.version = task["fit"]["instant"], tuple(task["fit"]["version"])
    with work.workspace.db.read() as session:
        definition = session.get_one(Definition, task["definition"])
        key = untrained_key(ZERO_SHOT.name, definition, task.get("backbone", ""))
        run = session.get_one(Run, run_id) if run_id else runs.keyed(session, key)
    assert run
    predictor = load_predictor(work, run)
    predictor.prepare(definition)
    return lambda items, before: predictor.score(definition, items, keep=before < HEAD)


def progress_line(work: Work, doing: str, start: float, end: float) -> Callable[[int, int], None]:
    return lambda done, total: work.report(
        f"{doing}: {done:,} of {total:,}", start + (end - start) * done / total
    )


def apply(work: Work) -> None:
    """The model becomes the active one only once it has loaded and scored every text."""
    with work.workspace.db.read() as session:
        run = runs.of_job(session, work.job.id)
    if not score_run(work, run, work.job.fraction):
        return
    with work.checkpoint("done") as session:
        stored = session.get_one(Run, run.id)
        stored.trained, stored.device = True, note_device(session)
        activate(work, session, run)
