"""A closed-form correction to a trained model's scores, fitted on all of its targets at once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from stance_engine import scores
from stance_engine.example import Example, by_question
from stance_engine.question import Question

# What a pseudo-label counts for, beside a label.
PSEUDO_WEIGHT = 0.3
# A target's own weights have only its own labels behind them, so they are held back more than shared ones.
OWN_RIDGE = 2 * scores.RIDGE
# A model that learns from its own answers grows surer than it is right. These sharpnesses give unseen texts
# about the best likelihood when the fit rests on labels alone, and on pseudo-labels alone.
SHARPNESS_RANGE = (3.75, 2.1)


@dataclass(frozen=True)
class Correction:
    """For each question, a centre `[d]` and weights `[d + 1, 3]`. Other questions pass through unchanged."""

    fits: Mapping[Question, tuple[np.ndarray, np.ndarray]] = field(default_factory=dict)
    sharpness: float = SHARPNESS_RANGE[0]

    @classmethod
    def fit(
        cls, examples: Sequence[Example], labels: int, features: np.ndarray, probabilities: np.ndarray
    ) -> "Correction":
        """The first `labels` examples have labels, and the rest pseudo-labels or no stance.

        One ridge regression learns what the targets share. Then one for each target learns what is left.
        """
        groups = by_question(examples)
        # A target's own mean also holds which stance prevails there, so only half of it is taken away.
        overall = features.mean(0)
        centres = {question: (features[rows].mean(0) + overall) / 2 for question, rows in groups.items()}
        points = scores.points(features, np.stack([centres[example.question] for example in examples]))
        weights = np.array([example.stance is not None for example in examples], np.float32)
        weights[labels:] *= PSEUDO_WEIGHT
        wanted = scores.of_stances([example.stance or 0 for example in examples])
        errors = wanted - scores.of_probabilities(probabilities)

        # The constant feature is left to each target, as their stances' shares differ.
        shared = np.pad(_ridge(points[:, :-1], errors, weights, scores.RIDGE), ((0, 1), (0, 0)))
        errors -= points @ shared
        fits = {
            question: (
                centres[question],
                shared + _ridge(points[rows], errors[rows], weights[rows], OWN_RIDGE),
            )
            for question, rows in groups.items()
        }
        return cls(fits, float(np.interp(weights[labels:].sum() / weights.sum(), (0, 1), SHARPNESS_RANGE)))

    def apply(self, question: Question, features: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
        if question not in self.fits:
            return probabilities
        centre, weights = self.fits[question]
        correction = scores.points(features, centre) @ weights
        return scores.to_probabilities(scores.of_probabilities(probabilities) + correction, self.sharpness)


def _ridge(points: np.ndarray, wanted: np.ndarray, weights: np.ndarray, ridge: float) -> np.ndarray:
    """Weighted ridge regression, in whichever of its two forms has the smaller system to solve."""
    used = weights > 0
    roots = np.sqrt(weights[used, None])
    rows, wanted = points[used] * roots, wanted[used] * roots
    count, width = rows.shape
    if count <= width:
        solution = rows.T @ np.linalg.solve(rows @ rows.T + ridge * np.eye(count), wanted)
    else:
        solution = np.linalg.solve(rows.T @ rows + ridge * np.eye(width), rows.T @ wanted)
    return solution.astype(np.float32)
