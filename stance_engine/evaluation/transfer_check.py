"""Whether other targets' labels help: each labelled target in turn plays the new one. NumPy only."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from stance_engine.backbone.cache import Readings
from stance_engine.evaluation.metrics import score
from stance_engine.models import prior
from stance_engine.models.ridge import Transfer
from stance_engine.question import Example, by_question

MOST_FOLDS = 10
# A score on fewer labels says nothing, so such targets are left out in groups.
FEWEST_LABELS = 10
GROUPS = 3


@dataclass(frozen=True)
class Fold:
    """The targets that are left out together, and their rows."""

    targets: list[str]
    rows: list[int]

    def others(self, count: int) -> list[int]:
        return sorted(set(range(count)) - set(self.rows))

    def split(self, labelled: Sequence[Example]) -> tuple[list[Example], list[Example]]:
        """What is learned from, and what is left out."""
        return [labelled[row] for row in self.others(len(labelled))], [labelled[row] for row in self.rows]

    def macro_f1(self, labelled: Sequence[Example], probabilities: np.ndarray) -> float:
        return score(np.array([labelled[row].stance for row in self.rows]), probabilities.argmax(1)).macro_f1


def folds(labelled: Sequence[Example]) -> list[Fold]:
    """None, unless two targets have labels."""
    groups = sorted(by_question(labelled).items(), key=lambda group: -len(group[1]))
    alone = [[group] for group in groups[:MOST_FOLDS] if len(group[1]) >= FEWEST_LABELS]
    rest = groups[len(alone) :]
    count = min(GROUPS, sum(len(rows) for _, rows in rest) // FEWEST_LABELS)
    found = [
        Fold([question.target for question, _ in some], [row for _, rows in some for row in rows])
        for some in alone + [rest[start::count] for start in range(count)]
    ]
    return [fold for fold in found if FEWEST_LABELS <= len(fold.rows) < len(labelled)]


def linear(
    labelled: Sequence[Example], readings: Readings, fold: Fold, backbone: str, *, borrow: bool = True
) -> np.ndarray:
    """A fold's probabilities from the backbone's prior and, with `borrow`, from the other labels."""
    sources, left_out = fold.split(labelled)
    kept, transfer = fold.others(len(labelled)), prior.of(backbone, *by_question(left_out))
    if borrow:
        transfer = Transfer.fit(sources, readings.features[kept], readings.probabilities[kept], transfer)
    features, probabilities = readings.features[fold.rows], readings.probabilities[fold.rows]
    if transfer:
        for rows in by_question(left_out).values():
            probabilities[rows] = transfer.predict_proba(features[rows], probabilities[rows], features[rows])
    return probabilities
