"""What a sample is worth when its members stand for unequal parts of the whole."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike


def effective_size(weights: ArrayLike) -> float:
    """Kish's: the size of an unweighted sample that would be as precise."""
    values = np.asarray(weights, dtype=float)
    return float(values.sum() ** 2 / (values @ values)) if values.any() else 0.0


def as_counts(weights: ArrayLike | None, size: int) -> np.ndarray:
    """Scaled to add up to their effective size, so that a formula for counts may take them."""
    if weights is None or not size:
        return np.ones(size)
    values = np.asarray(weights, dtype=float)
    return values * effective_size(values) / values.sum()


def design_effect(weights: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each column, how far Kish's size is too hopeful, as the heavy members vary more than the others."""
    parts = weights / weights.sum()
    squares = (values - parts @ values) ** 2
    plain = (parts @ squares) * (parts @ parts)
    return np.divide(parts**2 @ squares, plain, out=np.ones(len(plain)), where=plain > 1e-15).clip(1)


@dataclass(frozen=True)
class Weights:
    """How much of a whole of known size each member of a sample stands for."""

    values: np.ndarray
    total: float
    heaviest: float  # the most that any member of the whole would stand for, had it been drawn

    @property
    def effective(self) -> float:
        """A sample that holds none of the heavy members looks even, but its weights fall short of the whole.
        What is missing is charged as if the heaviest held it, or one member held it all."""
        missing = self.total - self.values.sum()
        if missing <= 0:
            return effective_size(self.values)
        charged = self.total**2 / (self.values @ self.values + missing * min(self.heaviest, missing))
        return min(effective_size(self.values), float(charged))
