"""What a run learns from, as the workspace stands now, so that every label and verdict so far counts."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from sqlalchemy.orm import Session

from app.jobs.context import Work
from app.models.transfer import Texts, source_texts
from db.corpus import texts
from db.corpus.texts import Item
from db.modelling import pseudo_labels, runs
from db.models import Run
from stance_engine.models.ridge import MOST_LABELS


@dataclass(frozen=True)
class TrainingData:
    """The run's own targets' labelled texts and pool, and the other targets' labelled texts."""

    labelled: list[Texts]
    pool: list[Texts]
    sources: list[Texts]

    @property
    def everything(self) -> list[Texts]:
        return [*self.labelled, *self.pool, *self.sources]

    @property
    def label_ids(self) -> list[int | None]:
        return [item.label_id for _, item in flat([*self.labelled, *self.sources])]


def flat(groups: Iterable[Texts]) -> list[tuple[int, Item]]:
    """Each text with its target's id."""
    return [(group.definition.target_id, item) for group in groups for item in group.items]


def gather(session: Session, work: Work, run: Run) -> TrainingData:
    labelled, pool = [], []
    for target_id, definition in runs.definitions(session, run.id).items():
        own = sorted(texts.trainable(session, target_id), key=lambda item: item.shuffle)
        # FECL can do without the target's own labels, so it never takes an audit's.
        own = [item for item in own if not (item.audit and run.method == "fecl")]
        kept_back = {item.group for item in own if item.held_out and work.params["hold_out"]}
        labelled.append(Texts(definition, [item for item in own if item.group not in kept_back]))
        waiting = texts.pool(session, target_id, run.settings["pool_size"])
        waiting = [item for item in waiting if item.group not in kept_back]
        if run.round is not None:  # a student learns only from texts that its teacher has labelled
            taught = pseudo_labels.by_text(session, run.id, target_id)
            waiting = [item for item in waiting if item.text_id in taught]
        pool.append(Texts(definition, waiting))
    if run.method == "fecl":
        labelled = _evenly(labelled, run.settings["source_labels"])
    wanted = work.params.get("sources", []) if run.settings.get("transfer", True) else []
    return TrainingData(
        labelled, pool, source_texts(session, wanted, run.settings.get("source_labels", MOST_LABELS))
    )


def _evenly(groups: list[Texts], limit: int) -> list[Texts]:
    """Each target gives its next text in turn, up to the limit."""
    turns = sorted((turn, index) for index, group in enumerate(groups) for turn in range(len(group.items)))
    kept = Counter(index for _, index in turns[:limit])
    return [Texts(group.definition, group.items[: kept[index]]) for index, group in enumerate(groups)]
