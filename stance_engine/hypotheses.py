"""Pairs of hypotheses for the usual kinds of target, and how well a pair suits some labels."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from stance_engine.backbone.cache import Readings
from stance_engine.evaluation.metrics import score
from stance_engine.models.ridge import RidgeHead
from stance_engine.question import AGAINST_TEMPLATE, FAVOR_TEMPLATE, Question

TEMPLATES = {
    "thing": (FAVOR_TEMPLATE, AGAINST_TEMPLATE),
    "claim": ("The author agrees that {target}.", "The author disagrees that {target}."),
    "policy": ("The author calls for {target}.", "The author wants an end to {target}."),
    "event": ("{target} is going ahead.", "{target} is blocked or called off."),
}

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


def score_pair(readings: Readings, stances: Sequence[int]) -> PairScore:
    left_out = RidgeHead().fit(readings.features, readings.probabilities, stances).leave_one_out()
    return PairScore(
        *(
            score(stances, probabilities.argmax(1)).macro_f1
            for probabilities in (readings.probabilities, left_out)
        )
    )
