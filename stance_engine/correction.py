"""A closed-form correction to a trained model's scores, fitted on the labels of all its targets at once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from stance_engine.example import Example, by_question
from stance_engine.question import Question

RIDGE = 1.0
# How much of what one target's labels teach carries over to the others.
SHARED = 0.75
BIAS = 0.1
# The weight of the model's own probabilities.
TRUST = 0.25


@dataclass(frozen=True)
class Correction:
    """For each question, `[d + 1, 4]`: the weights of three stances and the centre, over a row of biases."""

    tables: Mapping[Question, np.ndarray] = field(default_factory=dict)

    @classmethod
    def fit(
        cls, examples: Sequence[Example], features: np.ndarray, probabilities: np.ndarray
    ) -> "Correction":
        groups = by_question(examples)
        centres = {question: features[rows].mean(0) for question, rows in groups.items()}
        known = [index for index, example in enumerate(examples) if example.stance is not None]
        points = _unit(features[known] - np.stack([centres[examples[index].question] for index in known]))
        owners = np.array([list(groups).index(examples[index].question) for index in known])
        same = owners[:, None] == owners
        kernel = (points @ points.T) * (SHARED + (1 - SHARED) * same) + BIAS * same
        wanted = np.eye(3)[[examples[index].stance for index in known]] - _prior(probabilities[known])
        dual = np.linalg.solve(kernel + RIDGE * np.eye(len(known)), wanted)
        tables = {}
        for number, question in enumerate(groups):
            own = dual * (owners == number)[:, None]
            weights = points.T @ (SHARED * dual + (1 - SHARED) * own)
            table = np.block([[weights, centres[question][:, None]], [BIAS * own.sum(0), np.zeros(1)]])
            tables[question] = table.astype(np.float32)
        return cls(tables)

    def apply(self, question: Question, features: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
        if question not in self.tables:
            return probabilities
        table = self.tables[question]
        scores = _prior(probabilities) + _unit(features - table[:-1, 3]) @ table[:-1, :3] + table[-1, :3]
        positive = np.maximum(scores, 1e-3)
        return (positive / positive.sum(1, keepdims=True)).astype(np.float32)


def _prior(probabilities: np.ndarray) -> np.ndarray:
    return TRUST * probabilities + (1 - TRUST) / 3


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-6)
