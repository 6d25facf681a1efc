"""Pairs of hypotheses for the usual kinds of target, and how well pairs suit some labels."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from stance_engine.backbone.cache import Readings
from stance_engine.evaluation.metrics import score
from stance_engine.models.ridge import Transfer
from stance_engine.models.ridge_head import RidgeHead, weigh
from stance_engine.question import AGAINST_TEMPLATE, FAVOR_TEMPLATE, Question

TEMPLATES = {
    "thing": (FAVOR_TEMPLATE, AGAINST_TEMPLATE),
    "claim": ("The author agrees that {target}.", "The author disagrees that {target}."),
    "policy": ("The author calls for {target}.", "The author wants an end to {target}."),
    "event": ("{target} is going ahead.", "{target} is blocked or called off."),
    "praise": (
        "The author praises, thanks or defends {target}.",
        "The author criticises, mocks or distrusts {target}.",
    ),
}
# Pairs are compared on at least and at most so many labels, each of which is read with every pair.
FEWEST_LABELS, MOST_LABELS = 6, 100
# The odds of the pair that every target tries, beside those of a pair that the analyst chose.
PRAISE_ODDS = 0.15
# Every text is read again for each pair that takes part, so a pair needs this much of the best one's weight.
LEAST_WEIGHT = 0.5

# A verb that is never a noun, with words on both sides, and no clause opened before it.
_CLAIM = re.compile(
    r"((?!\b(that|which|who|whether|if|when|how|why|what)\b).)+?"
    r" (is|are|was|were|should|must|ought|does|isn't|aren't|shouldn't|doesn't|won't|cannot) .+",
    re.IGNORECASE,
)


def question_for(name: str) -> Question:
    """A new target's question. Of the kinds, only a claim can be told from its name."""
    return Question(name, *TEMPLATES["claim" if _CLAIM.fullmatch(name) else "thing"])


@dataclass(frozen=True)
class PairScore:
    """macro-F1 before any learning, and of the instant model with each label left out in turn."""

    zero_shot: float
    instant: float

    @property
    def overall(self) -> float:
        return (self.zero_shot + self.instant) / 2


def score_pair(readings: Readings, stances: Sequence[int], transfer: Transfer | None = None) -> PairScore:
    left_out = RidgeHead.fit(readings.features, readings.probabilities, stances, transfer=transfer).held_out
    return PairScore(
        *(score(stances, scores.argmax(1)).macro_f1 for scores in (readings.probabilities, left_out))
    )


def can_compare(stances: Sequence[object]) -> bool:
    return len(stances) >= FEWEST_LABELS and len(set(stances)) > 1


def candidates(chosen: Sequence[Question]) -> dict[Question, float]:
    """The analyst's pairs for a target and the praise pair, each with its odds before any label."""
    praise = Question(chosen[0].target, *TEMPLATES["praise"])
    return dict.fromkeys(chosen, 1.0) | ({} if praise in chosen else {praise: PRAISE_ODDS})


def weigh_pairs(
    odds: Mapping[Question, float],
    readings: Mapping[Question, Readings],
    stances: Sequence[int],
    transfer_of: Callable[[Question], Transfer | None],
) -> dict[Question, float]:
    """The pairs that take part, the weightiest first, by the labelled texts that every pair has read."""
    known, weights = np.all([one.found for one in readings.values()], axis=0), np.array(list(odds.values()))
    if len(odds) > 1 and can_compare((truth := np.array(stances, int)[known]).tolist()):
        heads = [
            RidgeHead.fit(one.features[known], one.probabilities[known], truth, transfer=transfer_of(pair))
            for pair in odds
            for one in [readings[pair]]
        ]
        weights = weigh(np.array([head.held_out for head in heads]), truth, weights)[-1]
    weights = weights * (weights >= LEAST_WEIGHT * weights.max())
    ranked = sorted(zip(odds, (weights / weights.sum()).tolist(), strict=True), key=lambda pair: -pair[1])
    return {pair: weight for pair, weight in ranked if weight}
