"""The scale on which closed-form models work. They regress on scores: one-hot stances, less a third."""

import numpy as np
from numpy.typing import ArrayLike

RIDGE = 4.0
# The square of a constant feature, which lets a target's labels shift its stances' shares.
BIAS = 0.1
# From a base model's logits to scores. Small, since a few labels say more than a confident base model does.
TRUST = 0.07
# From scores to logits: the factor that gives unseen texts about the best likelihood.
SHARPNESS = 5.0


def of_stances(stances: ArrayLike) -> np.ndarray:
    return np.eye(3)[np.asarray(stances, dtype=int)] - 1 / 3


def of_probabilities(probabilities: np.ndarray, trust: float = TRUST) -> np.ndarray:
    logits = np.log(np.maximum(probabilities, 1e-4), dtype=np.float64)
    return trust * (logits - logits.mean(1, keepdims=True))


def to_probabilities(scores: np.ndarray, sharpness: float = SHARPNESS) -> np.ndarray:
    odds = np.exp(sharpness * (scores - scores.max(1, keepdims=True)))
    return (odds / odds.sum(1, keepdims=True)).astype(np.float32)


def margins(probabilities: np.ndarray) -> np.ndarray:
    """How far each text's likeliest stance leads the next."""
    ordered = np.sort(probabilities, axis=-1)
    return ordered[..., -1] - ordered[..., -2]


def balance(stances: np.ndarray) -> np.ndarray:
    """Weights under which the stances count about alike, however the labels were picked.

    The counts are smoothed, so that one label of a rare stance does not outweigh the rest.
    """
    counts = np.bincount(stances, minlength=3) + 2 + len(stances) / 20
    return counts.mean() / counts[stances]


def centre(features: np.ndarray, overall: np.ndarray, own: float = 0.5) -> np.ndarray:
    """A target's own mean also holds which stance prevails there, so it counts for only a part."""
    return own * features.mean(0) + (1 - own) * overall if len(features) else overall


def points(features: np.ndarray, centre: np.ndarray) -> np.ndarray:
    """What is regressed on: the direction from the centre, and the constant feature.

    Most of a feature vector is the same for all of a target's texts, and would act as a large bias.
    """
    away = np.asarray(features, np.float32) - centre
    # The floor keeps rounding noise from becoming a direction, where all the texts are alike.
    away /= np.maximum(np.linalg.norm(away, axis=1, keepdims=True), 1e-2)
    return np.pad(away, ((0, 0), (0, 1)), constant_values=BIAS**0.5)


def ridge(points: np.ndarray, wanted: np.ndarray, weights: np.ndarray, penalty: float) -> np.ndarray:
    """Weighted ridge regression, in whichever of its two forms has the smaller system to solve."""
    used = weights > 0
    roots = np.sqrt(weights[used, None])
    rows, wanted = points[used] * roots, wanted[used] * roots
    count, width = rows.shape
    if count <= width:
        solution = rows.T @ np.linalg.solve(rows @ rows.T + penalty * np.eye(count), wanted)
    else:
        solution = np.linalg.solve(rows.T @ rows + penalty * np.eye(width), rows.T @ wanted)
    return solution.astype(np.float32)
