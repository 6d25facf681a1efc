"""A random order in which some rows tend to come early, and the probability that a row is in a prefix of it.

Each row waits for a random time, exponential at its own rate, and rows are drawn as their times come (Rosén's
successive sampling). The usual rate is 1. A wait has no memory, so the rates may change at any time without
harm to the rows drawn before, and any prefix is a sample in which every row's probability is known.
"""

from collections.abc import Sequence
from itertools import pairwise
from math import inf
from typing import NamedTuple

import numpy as np


class Boost(NamedTuple):
    """From `start` until `end`, a row's rate is higher by `factor` times the row's part in the boost."""

    factor: float
    start: float
    end: float = inf


def even_factor(parts: np.ndarray) -> float:
    """Gives a boost as many draws as all the rows get without it."""
    return float(len(parts) / parts.sum())


def plain_times(count: int, rows: int) -> np.ndarray:
    """The times of the first rows of a simple random order."""
    return -np.log1p(-np.arange(1, count + 1) / (rows + 1))


def _exposure(parts: np.ndarray, boosts: Sequence[Boost], time: float) -> np.ndarray:
    """Each row's rate, summed up to a time. `parts` is `[rows, boosts]`."""
    return time + parts @ np.array([one.factor * max(min(time, one.end) - one.start, 0) for one in boosts])


def probabilities(parts: np.ndarray, boosts: Sequence[Boost], time: float) -> np.ndarray:
    """That each row has been drawn by a time."""
    return -np.expm1(-_exposure(parts, boosts, time))


def times(
    parts: np.ndarray, boosts: Sequence[Boost], since: float, random: np.random.Generator
) -> np.ndarray:
    """When each row is drawn, of rows that had not been by `since`."""
    left, found = random.exponential(size=len(parts)), np.full(len(parts), since, dtype=float)
    changes = {moment for one in boosts for moment in (one.start, one.end) if moment > since}
    for start, end in pairwise(sorted({since, inf, *changes})):
        rates = 1 + parts @ np.array([one.factor * (one.start <= start < one.end) for one in boosts])
        waited = np.minimum(left / rates, end - start)
        found += waited
        left = np.maximum(left - waited * rates, 0)
    return found
