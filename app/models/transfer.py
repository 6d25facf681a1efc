"""What the instant model stands on where other targets have labels: FECL's answers, or a linear transfer."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress

import numpy as np
from sqlalchemy.orm import Session

from app.models.active import TargetModels, question_of
from app.storage.workspace import Workspace
from db.corpus import targets, texts
from db.corpus.texts import Item
from db.modelling import predictions, sources
from db.models import Definition
from stance_engine.backbone.cache import Readings
from stance_engine.models.ridge import CENTRE_TEXTS, MOST_LABELS, Transfer
from stance_engine.question import STANCES, Example

# Among more labelled targets than this, each borrows from all but a fifth, so that five fits serve them all.
_MANY_TARGETS = 20


@dataclass(frozen=True)
class Texts:
    """Some texts of one target, under one version of its hypotheses."""

    definition: Definition
    items: list[Item]


def examples(groups: Iterable[Texts]) -> list[Example]:
    return [
        Example(question, item.body, STANCES.index(item.stance) if item.stance else None)
        for group in groups
        for question in [question_of(group.definition)]
        for item in group.items
    ]


def source_texts(session: Session, target_ids: Iterable[int], limit: int = MOST_LABELS) -> list[Texts]:
    found = sources.sample(session, list(target_ids), limit)
    return [Texts(targets.definition(session, target_id), items) for target_id, items in found.items()]


def needs(workspace: Workspace, target_id: int) -> list[Texts]:
    """What must be read before a target's transfer is whole: its first texts, and the others' labels."""
    with workspace.db.read() as session:
        own = Texts(targets.definition(session, target_id), texts.sample(session, target_id, CENTRE_TEXTS))
        lenders = sources.lenders(session, target_id)
        version = sources.version(session, besides=target_id)
    if len(lenders) > _MANY_TARGETS:
        lenders = {other for other in lenders if other % 5 != target_id % 5}
    return [own, *_lent(workspace, frozenset(lenders), version)]


@lru_cache(maxsize=8)
def _lent(workspace: Workspace, lenders: frozenset[int], _version: tuple[int, ...]) -> list[Texts]:
    with workspace.db.read() as session:
        return source_texts(session, lenders)


@dataclass(frozen=True)
class Ground:
    """A transfer, and the features of the texts that place the target's centre."""

    transfer: Transfer | None = None
    sample: np.ndarray | None = None
    labels: int = 0  # that the transfer was fitted on

    def lift(self, readings: Readings, better: Mapping[int, Sequence[float]]) -> np.ndarray:
        """Probabilities for texts that have been read. `better` has a trained model's, by position."""
        base = readings.probabilities.copy()
        if self.transfer and self.sample is not None and len(base):
            base = self.transfer.predict_proba(readings.features, base, self.sample)
        for index, probabilities in better.items():
            base[index] = probabilities
        return base


def ground(workspace: Workspace, models: TargetModels, revision: str) -> Ground:
    """From what has been read so far."""
    if not models.borrows:
        return Ground()
    first, *lent = needs(workspace, models.definition.target_id)
    own = workspace.cache.readings(revision, models.question, [item.body for item in first.items])
    borrowed = examples(lent)
    read = tuple(compress(borrowed, workspace.cache.holds(revision, borrowed)))
    return Ground(_fit(workspace, revision, read), own.features[own.found], len(read))


def answers_of(
    workspace: Workspace, run_id: int, target_id: int, items: Sequence[Item]
) -> dict[int, list[float]]:
    """A run's predictions, by position among the texts."""
    with workspace.db.read() as session:
        found = predictions.get(session, run_id, target_id, [item.text_id for item in items])
    return {index: found[item.text_id] for index, item in enumerate(items) if item.text_id in found}


def unread(workspace: Workspace, revision: str, target_id: int) -> int:
    """How many of the texts that a target's transfer needs are not in the cache."""
    return workspace.cache.holds(revision, examples(needs(workspace, target_id))).count(False)


@lru_cache(maxsize=8)
def _fit(workspace: Workspace, revision: str, labelled: tuple[Example, ...]) -> Transfer | None:
    readings = workspace.cache.readings_of(revision, labelled)
    read, found = list(compress(labelled, readings.found)), readings.found
    return Transfer.fit(read, readings.features[found], readings.probabilities[found]) if read else None
