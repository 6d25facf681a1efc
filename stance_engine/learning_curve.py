"""Would more labels help? The instant model, refitted on random parts of the labels that there are."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from stance_engine.instant import Instant
from stance_engine.intervals import Interval, Z, wilson
from stance_engine.weights import as_counts

FEWEST_LABELS = 20
_SMALLEST_PART = 5
# Small parts differ most from draw to draw, and cost least to fit.
_MOST_DRAWS, _LABELS_IN_ALL_DRAWS = 12, 2000


class Point(NamedTuple):
    labels: int
    accuracy: Interval


@dataclass(frozen=True)
class Curve:
    points: list[Point]  # no labels, then doubling up to all of them
    gain: Interval  # the accuracy that the last doubling added


def learning_curve(
    features: np.ndarray,
    base: np.ndarray,
    stances: np.ndarray,
    judges: np.ndarray,
    *,
    informed: bool = False,
    weights: np.ndarray | None = None,
) -> Curve:
    """Accuracy on the texts at the indexes `judges`. One that is among a fit's labels is left out of it."""
    random, total = np.random.default_rng(0), len(stances)
    sizes = [0, *sorted(size for n in range(total.bit_length()) if (size := total >> n) >= _SMALLEST_PART)]
    asked, asked_base, counts = features[judges], base[judges], as_counts(weights, len(judges))

    def right(size: int) -> np.ndarray:
        part = random.permutation(total)[:size]
        model = Instant(informed=informed).fit(features[part], base[part], stances[part])
        chances = np.zeros((total, 3))
        chances[judges] = model.predict_proba(asked, asked_base)
        chances[part] = model.leave_one_out()
        return chances[judges].argmax(1) == stances[judges]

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
