"""Scores of predicted stances against known ones."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from stance_engine.stances import STANCES


@dataclass(frozen=True)
class Scores:
    """`f3` is the mean F1 of all stances, `favg` of favor and against. `confusion` is `[truth, guess]`."""

    count: int
    accuracy: float
    f3: float
    favg: float
    precision: np.ndarray
    recall: np.ndarray
    f1: np.ndarray
    confusion: np.ndarray


def score(truth: ArrayLike, predicted: ArrayLike) -> Scores:
    """Both are stance indexes. A ratio with nothing beneath it counts as 0."""
    known, guessed = np.asarray(truth, dtype=int), np.asarray(predicted, dtype=int)
    if known.shape != guessed.shape:
        raise ValueError(f"{known.size} stances cannot score {guessed.size} predictions")
    confusion = np.zeros((len(STANCES), len(STANCES)), dtype=int)
    np.add.at(confusion, (known, guessed), 1)
    right, actual, claimed = confusion.diagonal(), confusion.sum(1), confusion.sum(0)
    f1 = 2 * right / np.maximum(actual + claimed, 1)
    return Scores(
        count=known.size,
        accuracy=float(right.sum() / max(known.size, 1)),
        f3=float(f1.mean()),
        favg=float(f1[:2].mean()),
        precision=right / np.maximum(claimed, 1),
        recall=right / np.maximum(actual, 1),
        f1=f1,
        confusion=confusion,
    )
