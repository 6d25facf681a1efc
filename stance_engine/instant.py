"""The instant model: a closed-form correction to the scores of the model beneath it."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

RIDGE = 1.0


class Instant:
    """Kernel ridge regression from a text's features to what the base model gets wrong about it."""

    def __init__(self) -> None:
        self._features = np.zeros((0, 0), np.float32)
        self._weights = self._held_out = np.zeros((0, 3))

    def fit(self, features: np.ndarray, base_probabilities: np.ndarray, stances: ArrayLike) -> Self:
        wanted = np.eye(3)[np.asarray(stances, dtype=int)]
        if not len(wanted):
            self._weights = self._held_out = wanted
            return self
        self._features = np.asarray(features, np.float32)
        inverse = np.linalg.inv(self._kernel(self._features) + RIDGE * np.eye(len(wanted)))
        self._weights = inverse @ (wanted - base_probabilities)
        self._held_out = _probabilities(wanted - self._weights / inverse.diagonal()[:, None])
        return self

    def predict_proba(self, features: np.ndarray, base_probabilities: np.ndarray) -> np.ndarray:
        if not len(self._weights) or not len(features):
            return np.array(base_probabilities, np.float32)
        return _probabilities(base_probabilities + self._kernel(features) @ self._weights)

    def leave_one_out(self) -> np.ndarray:
        """For each label, the probabilities from a model fitted on all the others."""
        return self._held_out

    def _kernel(self, features: np.ndarray) -> np.ndarray:
        return (np.asarray(features, np.float32) @ self._features.T).astype(np.float64)


def _probabilities(scores: np.ndarray) -> np.ndarray:
    positive = np.maximum(scores, 1e-3)
    return (positive / positive.sum(1, keepdims=True)).astype(np.float32)
