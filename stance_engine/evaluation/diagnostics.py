"""Two checks on the labels: whether more of them would help, and which are likely errors."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from stance_engine.models.ridge_head import RidgeHead
from stance_engine.prevalence.intervals import Interval, Z, as_counts, wilson

FEWEST_LABELS = 20
_SMALLEST_PART = 5
# Small parts differ most from draw to draw, and cost least to fit.
_MOST_DRAWS, _LABELS_IN_ALL_DRAWS = 12, 2000

# How much more probable another stance must be than the label, for the label to be listed.
MARGIN = 0.3


class Point(NamedTuple):
    labels: int
    accuracy: Interval


@dataclass(frozen=True)
class Curve:
    points: list[Point]  # no labels, then doubling up to all of them
    gain: Interval  # the accuracy that the last doubling added

    def forecast(self, factor: float) -> float:
        """The accuracy that this many times the labels would add, at the rate of the last two doublings."""
        earlier, last = self.points[-3], self.points[-1]
        rate = (last.accuracy.value - earlier.accuracy.value) / np.log(last.labels / earlier.labels)
        return float(np.clip(rate * np.log(factor), 0, 1 - last.accuracy.value))


def learning_curve(
    features: np.ndarray,
    base: np.ndarray,
    stances: np.ndarray,
    evaluated: np.ndarray,
    *,
    fit: Callable[[np.ndarray, np.ndarray, np.ndarray], RidgeHead] = RidgeHead.fit,
    weights: np.ndarray | None = None,
) -> Curve:
    """Accuracy on the texts at the indexes `evaluated`. One among a fit's labels is left out of it."""
    random, total = np.random.default_rng(0), len(stances)
    sizes = [0, *sorted(size for n in range(total.bit_length()) if (size := total >> n) >= _SMALLEST_PART)]
    asked, asked_base, counts = features[evaluated], base[evaluated], as_counts(weights, len(evaluated))

    def right(size: int) -> np.ndarray:
        part = random.permutation(total)[:size]
        model = fit(features[part], base[part], stances[part])
        probabilities = np.zeros((total, 3))
        probabilities[evaluated] = model.predict_proba(asked, asked_base)
        probabilities[part] = model.leave_one_out()
        return probabilities[evaluated].argmax(1) == stances[evaluated]

    def draws(size: int) -> int:
        return 1 if size in (0, total) else int(np.clip(_LABELS_IN_ALL_DRAWS // size, 2, _MOST_DRAWS))

    hits = [np.mean([right(size) for _ in range(draws(size))], axis=0) for size in sizes]
    # The same texts judge both sizes, so their difference is far surer than either.
    gains = hits[-1] - hits[-2]
    gain, worth = float(np.average(gains, weights=counts)), float(counts.sum())
    error = float(np.sqrt((np.average((gains - gain) ** 2, weights=counts) + 1 / worth) / worth))
    return Curve(
        [
            Point(size, wilson(float(np.average(hit, weights=counts)), worth))
            for size, hit in zip(sizes, hits, strict=True)
        ],
        Interval(gain, gain - Z * error, gain + Z * error),
    )


def label_errors(held_out: np.ndarray, stances: ArrayLike) -> np.ndarray:
    """Indexes of the doubtful labels, the most doubtful first. Row i of `held_out` never saw label i."""
    given = held_out[np.arange(len(held_out)), np.asarray(stances, dtype=int)]
    doubt = held_out.max(1, initial=0) - given
    return np.argsort(-doubt, kind="stable")[: np.count_nonzero(doubt >= MARGIN)]
