"""Scores of predicted stances against known ones."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from stance_engine.prevalence.intervals import Interval, as_counts, wilson
from stance_engine.question import STANCES

_DRAWS = 2000


@dataclass(frozen=True)
class Scores:
    """`macro_f1` is the mean F1 of all stances, `favg` of favor and against. `confusion` is `[truth, guess]`.

    With weights, `confusion` adds up to their effective size, and `squares` holds the sums of their squares.
    """

    count: int
    accuracy: float
    macro_f1: float
    favg: float
    precision: np.ndarray
    recall: np.ndarray
    f1: np.ndarray
    confusion: np.ndarray
    squares: np.ndarray


def score(truth: ArrayLike, predicted: ArrayLike, weights: ArrayLike | None = None) -> Scores:
    """Both are stance indexes. A ratio whose denominator is 0 counts as 0."""
    known, guessed = np.asarray(truth, dtype=int), np.asarray(predicted, dtype=int)
    if known.shape != guessed.shape:
        raise ValueError(f"{known.size} stances cannot score {guessed.size} predictions")
    counts = np.ones(known.size, dtype=int) if weights is None else as_counts(weights, known.size)
    confusion, squares = np.zeros((2, len(STANCES), len(STANCES)), dtype=counts.dtype)
    np.add.at(confusion, (known, guessed), counts)
    np.add.at(squares, (known, guessed), counts**2)
    right, actual, claimed = confusion.diagonal(), confusion.sum(1), confusion.sum(0)
    f1 = _f1(confusion)
    return Scores(
        count=known.size,
        accuracy=float(_ratio(right.sum(), confusion.sum())),
        macro_f1=float(f1.mean()),
        favg=float(f1[:2].mean()),
        precision=_ratio(right, claimed),
        recall=_ratio(right, actual),
        f1=f1,
        confusion=confusion,
        squares=squares,
    )


def _ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    return above / np.where(below > 0, below, 1)


@dataclass(frozen=True)
class Margins:
    """Scores with 95% intervals. By stance, None where the denominator is 0."""

    accuracy: Interval
    macro_f1: Interval
    favg: Interval
    precision: list[Interval | None]
    recall: list[Interval | None]


def margins(scores: Scores) -> Margins:
    """Wilson's interval for a proportion. For an F1, a Bayesian bootstrap of the confusion matrix."""
    # A little weight in every cell, or a model with no error in a small sample would get no width.
    cells = np.random.default_rng(0).gamma(scores.confusion + 0.25, size=(_DRAWS, *scores.confusion.shape))
    f1 = _f1(cells)

    def drawn(value: float, draws: np.ndarray) -> Interval:
        low, high = np.quantile(draws, [0.025, 0.975]).tolist()
        return Interval(value, min(low, value), max(high, value))

    def by_stance(ratios: np.ndarray, axis: int) -> list[Interval | None]:
        sizes = _ratio(scores.confusion.sum(axis) ** 2, scores.squares.sum(axis))
        return [wilson(p, n) if n else None for p, n in zip(ratios.tolist(), sizes.tolist(), strict=True)]

    return Margins(
        accuracy=wilson(min(scores.accuracy, 1), float(scores.confusion.sum())),
        macro_f1=drawn(scores.macro_f1, f1.mean(1)),
        favg=drawn(scores.favg, f1[:, :2].mean(1)),
        precision=by_stance(scores.precision, 0),
        recall=by_stance(scores.recall, 1),
    )


def macro_f1_gain(
    truth: ArrayLike, before: ArrayLike, after: ArrayLike, weights: ArrayLike | None = None
) -> Interval:
    """From one model's stances to another's on the same texts, by a paired Bayesian bootstrap."""
    known, cells = np.asarray(truth, dtype=int), np.zeros((len(STANCES),) * 3)
    counts = 1 if weights is None else as_counts(weights, known.size)
    np.add.at(cells, (known, np.asarray(before, dtype=int), np.asarray(after, dtype=int)), counts)
    drawn = np.random.default_rng(0).gamma(cells + 0.25 / len(STANCES), size=(_DRAWS, *cells.shape))
    low, high = np.quantile((_f1(drawn.sum(2)) - _f1(drawn.sum(3))).mean(1), [0.025, 0.975]).tolist()
    gain = score(truth, after, weights).macro_f1 - score(truth, before, weights).macro_f1
    return Interval(gain, min(low, gain), max(high, gain))


def _f1(confusions: np.ndarray) -> np.ndarray:
    return _ratio(2 * confusions.diagonal(axis1=-2, axis2=-1), confusions.sum(-2) + confusions.sum(-1))
