"""What every trained run goes through: settling its settings, gathering and reading its texts, and ending.

The texts are gathered again at each step, so that every label and verdict so far counts.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

from pydantic import Field
from sqlalchemy.orm import Session

from app.jobs.context import Checkpoint, Work
from app.jobs.steps import reading
from app.models import external, throughput
from app.models.methods import METHODS, ZERO_SHOT
from app.models.transfer import Texts, source_texts
from db.corpus import texts
from db.corpus.texts import Item
from db.modelling import answers, predictions, pseudo_labels, runs
from db.models import Run
from stance_engine.backbone.device import has_gpu
from stance_engine.models.ridge import MOST_LABELS
from stance_engine.models.stance_model import untrained_top
from stance_engine.models.zero_shot import Reader
from stance_engine.progress import part
from stance_engine.settings import NetworkSettings


class Plan(Checkpoint):
    marks: list[float] = Field(default=[])  # the stages' bounds on the progress bar
    gpu: bool | None = None  # whether the settings were chosen for one
    sources: list[tuple[int, int]] = Field(default=[])  # each source target, and how many of its labels
    first_reading: float = 1.0  # the run's own backbone's part of the first stage

    def divide(self, costs: Sequence[float]) -> None:
        self.marks = [done / (sum(costs) or 1) for done in accumulate(costs, initial=0.0)]


@dataclass(frozen=True)
class TrainingData:
    """The run's own targets' labelled texts and pool, the other targets' labelled texts, and by target and
    text an external model's answers for the pool."""

    labelled: list[Texts]
    pool: list[Texts]
    sources: list[Texts]
    answers: dict[int, dict[int, list[float]]]

    @property
    def everything(self) -> list[Texts]:
        return [*self.labelled, *self.pool, *self.sources]

    @property
    def label_ids(self) -> list[int | None]:
        return [item.label_id for _, item in flat([*self.labelled, *self.sources])]


def flat(groups: Iterable[Texts]) -> list[tuple[int, Item]]:
    """Each text with its target's id."""
    return [(group.definition.target_id, item) for group in groups for item in group.items]


def prepare(work: Work, run: Run, *passes: reading.Pass) -> TrainingData | None:
    """The run's texts, once they are all read. Until then, this takes the step itself and returns None.

    `passes` are the method's own over these texts, which start again if the settings change.
    """
    reader, plan, read = (
        work.reader(run.backbone, run.revision),
        work.state(Plan),
        work.state(reading.ReadingPass),
    )
    # What `auto` means depends on the worker, and another may have taken over. The pool may then be larger.
    if not plan.marks or (work.params["preset"] == "auto" and plan.gpu not in (None, has_gpu())):
        for one in (read, *passes):
            one.done, one.chunks = False, 0
        _plan(work, run, reader)
        return None
    with work.workspace.db.read() as session:
        data = _gather(session, work, run)
    if read.done:
        return data
    progress = part(stage(work, "Reading texts", 0), 0, plan.first_reading)
    reading.read_in_steps(work, reader, data.everything, progress)
    return None


def stage(work: Work, message: str, index: int) -> Callable[[float], None]:
    """A progress callback for a stage of the plan."""
    return work.span(message, *work.state(Plan).marks[index : index + 2])


def finish(work: Work, run: Run, data: TrainingData, save: Callable[[Path], object]) -> None:
    """Store the model, and which labels it has learned from."""
    work.save_model(run, save)
    with work.checkpoint() as session:
        runs.note_labels(session, run.id, data.label_ids)
        session.get_one(Run, run.id).trained = True


def _plan(work: Work, run: Run, reader: Reader) -> None:
    method, plan = METHODS[run.method], work.state(Plan)
    assert method.training
    settings = method.settings(work.params["preset"], has_gpu(), work.params["changes"])
    if isinstance(settings, NetworkSettings):
        untrained_top(reader, settings)  # a backbone that cannot take this head is refused before any reading
    with work.workspace.db.read() as session:
        target_ids = list(runs.definitions(session, run.id))
    each = throughput.second_readings(work.workspace, run.backbone, settings, target_ids)
    with work.checkpoint() as session:
        stored = session.get_one(Run, run.id)
        stored.settings, stored.revision = settings.model_dump(), reader.backbone.revision
        stored.device = reading.note_device(session)
        data, unread = _gather(session, work, stored), 0
        for group in data.everything:
            zero_shot = reading.untrained_run(session, ZERO_SHOT, group.definition, reader)
            ids = [item.text_id for item in group.items]
            unread += len(ids) - len(predictions.get(session, zero_shot.id, group.definition.target_id, ids))
        labelled, pool, sources = (len(flat(groups)) for groups in (data.labelled, data.pool, data.sources))
        total = sum(texts.size(session, group.definition.target_id)[0] for group in data.pool)
        cost = method.training.cost(settings, labelled, pool, sources)
        beyond = (total - labelled - pool) * (1 + each.scoring)
        scoring = 0 if work.params.get("distil") else beyond + 0.02 * cost.training
        read = unread + cost.other_pairs + (labelled + pool) * each.training
        plan.divide([read, *(cost.training * share / sum(cost.stages) for share in cost.stages), scoring])
        plan.gpu, plan.first_reading = has_gpu(), unread / read if read else 1.0
        plan.sources = [(group.definition.target_id, len(group.items)) for group in data.sources]


def _gather(session: Session, work: Work, run: Run) -> TrainingData:
    labelled, pool, given, method = [], [], {}, METHODS[run.method]
    for target_id, definition in runs.definitions(session, run.id).items():
        own = sorted(texts.trainable(session, target_id), key=lambda item: item.shuffle)
        given[target_id] = answers.kept(session, run.id, target_id)
        # A run that can do without the target's own labels never takes an audit's.
        own = [item for item in own if not (item.audit and (method.for_new_targets or given[target_id]))]
        kept_back = {item.group for item in own if item.held_out and work.params["hold_out"]}
        labelled.append(Texts(definition, [item for item in own if item.group not in kept_back]))
        answered = external.answered(session, target_id, given[target_id])
        groups = {item.group for item in answered}
        others = texts.pool(session, target_id, run.settings["pool_size"])
        waiting = sorted(
            answered + [i for i in others if i.group not in groups], key=lambda item: item.shuffle
        )
        waiting = [item for item in waiting if item.group not in kept_back]
        if run.round is not None:  # a student learns only from texts that its teacher has labelled
            taught = pseudo_labels.by_text(session, run.id, target_id)
            waiting = [item for item in waiting if item.text_id in taught]
        pool.append(Texts(definition, waiting))
    if most := run.settings.get("source_labels"):
        labelled = _evenly(labelled, most)
    wanted = work.params.get("sources", []) if run.settings.get("transfer", True) else []
    sources = source_texts(session, wanted, run.settings.get("source_labels", MOST_LABELS))
    return TrainingData(labelled, pool, sources, given)


def _evenly(groups: list[Texts], limit: int) -> list[Texts]:
    """Each target gives its next text in turn, up to the limit."""
    turns = sorted((turn, index) for index, group in enumerate(groups) for turn in range(len(group.items)))
    kept = Counter(index for _, index in turns[:limit])
    return [Texts(group.definition, group.items[: kept[index]]) for index, group in enumerate(groups)]
