"""The instant model: a closed-form correction to the scores of the model beneath it."""

from collections.abc import Hashable, Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from stance_engine import scores


class Instant:
    """Ridge regression from a text's features to what the base model gets wrong about it.

    A base that is `informed` has learned from other targets' labels, and is taken at its word.
    """

    def __init__(self, *, informed: bool = False) -> None:
        self._trust = 1 / scores.SHARPNESS if informed else scores.TRUST
        self._centre = np.zeros(0, np.float32)
        self._weights = np.zeros((0, 3), np.float32)
        self._held_out = np.zeros((0, 3), np.float32)

    def fit(
        self,
        features: np.ndarray,
        base_probabilities: np.ndarray,
        stances: ArrayLike,
        groups: Sequence[Hashable] = (),
    ) -> Self:
        """Texts with the same entry in `groups` are left out together."""
        wanted = scores.of_stances(stances)
        if not len(wanted):
            self._weights = self._held_out = np.zeros((0, 3), np.float32)
            return self
        self._centre = np.mean(features, axis=0, dtype=np.float32)
        points = scores.points(features, self._centre)
        # In the dual form, whose inverse also gives every leave-one-out score.
        inverse = np.linalg.inv(points @ points.T + scores.RIDGE * np.eye(len(wanted)))
        dual = inverse @ (wanted - scores.of_probabilities(base_probabilities, self._trust))
        self._weights = points.T @ dual.astype(np.float32)
        errors = dual / inverse.diagonal()[:, None]
        members: dict[Hashable, list[int]] = {}
        for row, group in enumerate(groups):
            members.setdefault(group, []).append(row)
        for rows in (rows for rows in members.values() if len(rows) > 1):
            errors[rows] = np.linalg.solve(inverse[np.ix_(rows, rows)], dual[rows])
        self._held_out = scores.to_probabilities(wanted - errors)
        return self

    def predict_proba(self, features: np.ndarray, base_probabilities: np.ndarray) -> np.ndarray:
        if not len(self._weights) or not len(features):
            return np.array(base_probabilities, np.float32)
        correction = scores.points(features, self._centre) @ self._weights
        return scores.to_probabilities(scores.of_probabilities(base_probabilities, self._trust) + correction)

    def leave_one_out(self) -> np.ndarray:
        """For each labelled text, the probabilities from a fit without its group, about the same centre."""
        return self._held_out
