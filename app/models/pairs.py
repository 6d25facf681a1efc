"""A target's pairs of hypotheses: which labels weigh them, and how much each then counts."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from app.models.active import pairs_of
from app.storage.workspace import Workspace
from db.corpus.texts import Item
from db.models import Definition
from stance_engine import hypotheses
from stance_engine.backbone.cache import Readings
from stance_engine.models import prior
from stance_engine.question import STANCES, Example, Question

if TYPE_CHECKING:
    from stance_engine.models.zero_shot import Reader

Read = Callable[[Question, Sequence[Item]], Readings]


def cached(workspace: Workspace, revision: str) -> Read:
    return lambda question, items: workspace.cache.readings(revision, question, [i.body for i in items])


def read_by(reader: "Reader") -> Read:
    return lambda question, items: reader.read(question, [item.body for item in items])


def evidence(labelled: Sequence[Item]) -> list[Item]:
    """The labels that pairs are compared on, if there are enough.

    An audit's are left to score what is chosen, an accepted pseudo-label would vouch for the pair that made
    it, and near copies would vouch for each other. An external model's answers come after the labels.
    """
    known = {i.group: i for i in labelled if i.source in ("analyst", "model") and not i.audit}
    first = sorted(known.values(), key=lambda item: (item.source, item.shuffle))[: hypotheses.MOST_LABELS]
    return first if hypotheses.can_compare([item.stance for item in first]) else []


def weights(
    definition: Definition, backbone: str, labelled: Sequence[Item], read: Read
) -> dict[Question, float]:
    """The pairs that take part, the weightiest first."""
    odds, known = hypotheses.candidates(pairs_of(definition)), evidence(labelled)
    return hypotheses.weigh_pairs(
        odds,
        {question: read(question, known) for question in odds},
        [STANCES.index(str(item.stance)) for item in known],
        partial(prior.of, backbone),
    )


def unread(workspace: Workspace, revision: str, definition: Definition, labelled: Sequence[Item]) -> int:
    """How many readings the weights still lack, besides the main pair's."""
    _, *others = hypotheses.candidates(pairs_of(definition))
    wanted = [Example(question, item.body) for question in others for item in evidence(labelled)]
    return workspace.cache.holds(revision, wanted).count(False)
