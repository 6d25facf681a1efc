"""Which texts to label next."""

import numpy as np
from numpy.typing import ArrayLike

# Distances survive a random projection to this many dimensions well enough to tell alike from unlike.
SKETCH = 128
# Each pick is the best of this many draws.
DRAWS = 4


def pick_next(
    features: np.ndarray,
    probabilities: np.ndarray,
    labelled_features: np.ndarray,
    labelled_stances: ArrayLike,
    count: int,
    seed: int,
) -> np.ndarray:
    """Indexes of up to `count` candidates, in the order in which to show them.

    Each pick aims at the stance with the fewest labels so far, counting earlier picks by their probabilities.
    Among texts likely to hold it, this is greedy k-means++: draw a few that lie far from all that is labelled
    or picked, and keep the one that brings the most texts nearer to a label. That shuns both repeats and
    oddities.
    """
    count = min(count, len(features))
    if count <= 0:
        return np.zeros(0, dtype=int)
    random = np.random.default_rng(seed)
    stances = np.asarray(labelled_stances, dtype=int)
    sketch = random.standard_normal((features.shape[1], SKETCH), dtype=np.float32)
    points = np.asarray(features, np.float32) @ sketch
    centre = points.mean(0)
    points = _unit(points - centre)
    distance = np.full(len(points), 2.0, np.float32)
    if len(stances):
        known = _unit(np.asarray(labelled_features, np.float32) @ sketch - centre)
        distance = (1 - points @ known.T).min(1)

    tally = np.bincount(stances, minlength=3).astype(float)
    available = np.ones(len(points), dtype=bool)
    picks = []
    for _ in range(count):
        wanted = int(tally.argmin())
        odds = (
            probabilities[:, wanted].astype(float) ** 3 * np.maximum(distance, 0) ** 2 + 1e-15
        ) * available
        drawn = random.choice(len(points), DRAWS, p=odds / odds.sum())
        nearer = np.minimum(distance, 1 - points[drawn] @ points.T)
        best = int(nearer.sum(1).argmin())
        pick, distance = drawn[best], nearer[best]
        available[pick] = False
        picks.append(pick)
        # The try counts too, or a stance that no text holds would be sought for ever.
        tally += probabilities[pick] / 2
        tally[wanted] += 1 / 2
    return np.array(picks, dtype=int)


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)
