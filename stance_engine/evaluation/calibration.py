"""Making a model's confidence mean what it says, from labels that it never saw.

This is temperature scaling with one temperature for each predicted stance, as a model is often right when it
says "against" and wrong when it says "favor". A temperature keeps the order of a text's probabilities.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from stance_engine.prevalence.intervals import Interval, as_counts, effective_size, wilson

# How far a model may be expected to be off: the spread of two normal priors on the log of the sharpness, one
# for what the stances share and one for what each adds. The instant model is close to begin with.
SPREAD, INSTANT_SPREAD = 0.6, 0.2
# With fewer labels, a confidence is still largely the model's own opinion.
FEWEST_LABELS = 30
_GRID = np.linspace(-3, 2, 101)
_FLOOR = 1e-12
# No temperature moves a probability of 0 or 1, so a bare answer starts with this much on each other stance.
_BARE = 0.08


@dataclass(frozen=True)
class Calibration:
    """Probabilities are raised to the power `sharpness[predicted stance]`. The default changes nothing."""

    sharpness: tuple[float, ...] = (1.0, 1.0, 1.0)
    labels: int = 0

    @classmethod
    def fit(
        cls,
        probabilities: ArrayLike,
        stances: ArrayLike,
        spread: float = SPREAD,
        weights: ArrayLike | None = None,
    ) -> Self:
        """The posterior mean, summed on a grid, so that a few labels move the model only a little."""
        probabilities, truth = _softened(np.reshape(probabilities, (-1, 3))), np.asarray(stances, int)
        if not len(truth):
            return cls()
        counts, by_stance = as_counts(weights, len(truth)), probabilities.argmax(1) == np.arange(3)[:, None]
        likelihoods = np.stack(
            [_likelihood(probabilities[said], truth[said], counts[said]) for said in by_stance]
        )
        # `joint[stance, shared, own]`: given the shared value, the stances are independent.
        joint = likelihoods[:, None, :] * _prior(spread)
        evidence = joint.sum(2) + 1e-300
        shared = _normalised(np.log(evidence).sum(0) - 0.5 * (_GRID / spread) ** 2)
        return cls(tuple(np.exp((joint @ _GRID / evidence) @ shared).tolist()), len(truth))

    @property
    def is_firm(self) -> bool:
        """Whether it rests on enough labels for a confidence to be shown."""
        return self.labels >= FEWEST_LABELS

    def apply(self, probabilities: ArrayLike) -> np.ndarray:
        """For `[n, 3]` or one row `[3]`."""
        probabilities = np.asarray(probabilities, float)
        if not self.labels or not probabilities.size:
            return probabilities
        probabilities = _softened(probabilities)
        powered = (probabilities / probabilities.max(-1, keepdims=True)) ** np.take(
            self.sharpness, probabilities.argmax(-1)
        )[..., None]
        return powered / powered.sum(-1, keepdims=True)


@lru_cache(maxsize=4)
def _prior(spread: float) -> np.ndarray:
    """Of a stance's own value, given the shared one. Kept, as an export may fit thousands of targets."""
    return np.exp(-0.5 * ((_GRID - _GRID[:, None]) / spread) ** 2)


def _softened(probabilities: np.ndarray) -> np.ndarray:
    bare = np.count_nonzero(probabilities, axis=-1, keepdims=True) == 1
    return np.where(bare, probabilities * (1 - 3 * _BARE) + _BARE, probabilities).astype(float)


def _likelihood(probabilities: np.ndarray, truth: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """At each sharpness on the grid, of which predictions were right: all that a confidence claims."""
    right = probabilities.argmax(1) == truth
    relative = probabilities / probabilities.max(1, keepdims=True)
    confidence = (1 / (relative ** np.exp(_GRID)[:, None, None]).sum(2)).clip(_FLOOR, 1 - 1e-4)
    return _normalised(np.log(np.where(right, confidence, 1 - confidence)) @ counts)


def _normalised(logs: np.ndarray) -> np.ndarray:
    weights = np.exp(logs - logs.max())
    return weights / weights.sum()


def cross_fitted(
    probabilities: np.ndarray,
    stances: np.ndarray,
    spread: float,
    folds: int = 5,
    weights: np.ndarray | None = None,
) -> np.ndarray:
    """Each row calibrated on other rows' labels, which shows what a calibration does for unseen texts."""
    calibrated, fold_of = np.zeros(probabilities.shape), np.arange(len(stances)) % folds
    counts = as_counts(weights, len(stances))
    for held in (fold_of == fold for fold in range(folds)):
        fitted = Calibration.fit(probabilities[~held], stances[~held], spread, counts[~held])
        calibrated[held] = fitted.apply(probabilities[held])
    return calibrated


class Bin(NamedTuple):
    """Predictions of about the same confidence, and how often they were right."""

    size: int
    confidence: float
    accuracy: Interval


def reliability(
    probabilities: ArrayLike, stances: ArrayLike, bins: int = 10, weights: ArrayLike | None = None
) -> list[Bin]:
    """Bins of equal width over 0 to 1. Empty ones are left out."""
    probabilities = np.asarray(probabilities, float).reshape(-1, 3)
    confidence, right = probabilities.max(1), probabilities.argmax(1) == np.asarray(stances, int)
    places = np.minimum((confidence * bins).astype(int), bins - 1)
    members, counts = [places == place for place in np.unique(places)], as_counts(weights, len(probabilities))
    return [
        Bin(
            int(rows.sum()),
            float(np.average(confidence[rows], weights=counts[rows])),
            wilson(float(np.average(right[rows], weights=counts[rows])), effective_size(counts[rows])),
        )
        for rows in members
    ]


def calibration_error(probabilities: ArrayLike, stances: ArrayLike) -> float:
    """Expected calibration error: the mean gap between confidence and accuracy, over ten bins."""
    bins = reliability(probabilities, stances)
    gaps = sum(one.size * abs(one.confidence - one.accuracy.value) for one in bins)
    return gaps / max(sum(one.size for one in bins), 1)
