"""Cross-target transfer: which labels of other targets a target learns from, and the linear fit on them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress
from typing import NamedTuple

from sqlalchemy.orm import Session

from app.models.active import has_sources, question_of
from app.storage.workspace import Workspace
from db.corpus import targets, texts
from db.corpus.texts import Item
from db.modelling import sources
from db.models import Definition
from stance_engine.models import prior
from stance_engine.models.ridge import CENTRE_TEXTS, MOST_LABELS, Transfer
from stance_engine.question import STANCES, Example, Question

# With more labelled targets than this, a fit for each would be slow. They are then split into five sets, and
# the targets of a set share one fit, on the labels of the other four.
_MANY_TARGETS, _SETS = 20, 5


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
    definitions = targets.definitions(session, found)
    return [Texts(definitions[target_id], items) for target_id, items in found.items()]


def needs(workspace: Workspace, target_id: int) -> list[Texts]:
    """What must be read before a target's transfer is whole: its first texts, and the others' labels."""
    with workspace.db.read() as session:
        own = Texts(targets.definition(session, target_id), texts.sample(session, target_id, CENTRE_TEXTS))
        if not has_sources(session, target_id):
            return [own]
        source_ids = sources.usable(session, target_id)
        sets = _SETS if len(source_ids) > _MANY_TARGETS else None
        version = sources.version(session, besides=target_id, sets=sets)
    if sets:
        source_ids = {other for other in source_ids if other % sets != target_id % sets}
    return [own, *_source_texts(workspace, frozenset(source_ids), version)]


@lru_cache(maxsize=8)
def _source_texts(workspace: Workspace, source_ids: frozenset[int], _version: tuple[int, ...]) -> list[Texts]:
    with workspace.db.read() as session:
        return source_texts(session, source_ids)


class Fitted(NamedTuple):
    weights: Transfer | None
    labels: int = 0  # how many of other targets it was fitted on


def fit(workspace: Workspace, target_id: int, question: Question, backbone: str, revision: str) -> Fitted:
    """The backbone's prior, and what those labelled texts of the sources add that have been read so far."""
    built_in = prior.of(backbone, question)
    labelled = examples(needs(workspace, target_id)[1:])
    read = tuple(compress(labelled, workspace.cache.holds(revision, labelled))) if labelled else ()
    return Fitted(_fit(workspace, revision, read, built_in), len(read)) if read else Fitted(built_in)


def unread(workspace: Workspace, revision: str, target_id: int) -> int:
    """How many of the texts that a target's transfer needs are not in the cache."""
    return workspace.cache.holds(revision, examples(needs(workspace, target_id))).count(False)


@lru_cache(maxsize=8)
def _fit(
    workspace: Workspace, revision: str, labelled: tuple[Example, ...], start: Transfer | None
) -> Transfer | None:
    readings = workspace.cache.readings_of(revision, labelled)
    read, found = list(compress(labelled, readings.found)), readings.found
    return (
        Transfer.fit(read, readings.features[found], readings.probabilities[found], start) if read else start
    )
