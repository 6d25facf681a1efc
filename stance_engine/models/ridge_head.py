"""The ridge head: what one target's labels add to a base model, in closed form. It needs NumPy only."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from stance_engine.backbone.cache import Readings
from stance_engine.models import scores
from stance_engine.models.ridge import PSEUDO_WEIGHT, Transfer

# The penalty is the first of these, plus the second divided by the number of labels.
PENALTY = (1.5, 10.0)
# Before any label, the odds of leaving out the transfer, and of leaving out the head.
ODDS_WITHOUT = 0.2
# The log-odds that a model gains from its correlation with the labels, times the root of their number.
EVIDENCE = 2.7
# A stance is predicted at least this often, as a part of the lesser of the base's and the labels' share.
FLOOR = 0.5


@dataclass(frozen=True)
class RidgeHead:
    """A text's scores are its base logits times `trust`, plus its point times `weights`, `[d + 1, 3]`.

    `held_out` has each labelled text's scores from a fit without its group, about the same centre.
    """

    centre: np.ndarray
    weights: np.ndarray
    trust: float = scores.TRUST
    held_out: np.ndarray = field(default_factory=lambda: np.zeros((0, 3)))

    @classmethod
    def fit(
        cls,
        features: np.ndarray,
        base_probabilities: np.ndarray,
        stances: ArrayLike,
        groups: Sequence[Hashable] = (),
        *,
        transfer: Transfer | None = None,
        sample: Readings | None = None,
        informed: bool = False,
        answered: Sequence[bool] = (),
    ) -> "RidgeHead":
        """The average of the base with and without the transfer, each with and without a regression on its
        errors, weighed by leave-one-out evidence.

        `sample` is a fair sample of the target's texts. Texts with the same entry in `groups` are left out
        together. A base that is `informed` has learned from labels, and is taken at its word. Stances that
        another model has `answered` count as pseudo-labels do, if there are labels beside them.
        """
        stances, trust = np.asarray(stances, dtype=int), 1 / scores.SHARPNESS if informed else scores.TRUST
        if sample is not None and not sample.found.any():
            sample = None
        typical = features if sample is None else sample.features[sample.found]
        if transfer:
            start = cls(scores.centre(typical, transfer.centre, transfer.own), transfer.weights, trust)
        elif len(stances):
            start = cls(typical.mean(0), np.zeros((typical.shape[1] + 1, 3), np.float32), trust)
        else:
            return cls(np.zeros(0), np.zeros((0, 3)), trust)
        if not len(stances):
            return start
        head = start._learn(features, base_probabilities, stances, groups, answered)
        return head if sample is None else head._with_floor(start, sample, stances)

    def scores(self, features: np.ndarray, base_probabilities: np.ndarray) -> np.ndarray:
        base = scores.of_probabilities(base_probabilities, self.trust)
        if not len(self.weights) or not len(features):
            return base
        return base + scores.points(features, self.centre) @ self.weights

    def predict_proba(self, features: np.ndarray, base_probabilities: np.ndarray) -> np.ndarray:
        if not len(self.weights):
            return np.array(base_probabilities, np.float32)
        return scores.to_probabilities(self.scores(features, base_probabilities))

    def leave_one_out(self) -> np.ndarray:
        return scores.to_probabilities(self.held_out)

    def _learn(
        self,
        features: np.ndarray,
        probabilities: np.ndarray,
        stances: np.ndarray,
        groups: Sequence[Hashable],
        answered: Sequence[bool],
    ) -> "RidgeHead":
        points, wanted = scores.points(features, self.centre), scores.of_stances(stances)
        penalty = PENALTY[0] + PENALTY[1] / len(stances)
        counts = scores.balance(stances) * (1 if all(answered) else np.where(answered, PSEUDO_WEIGHT, 1))
        # In the dual form, whose inverse also gives every leave-one-out score.
        inverse = np.linalg.inv(points @ points.T + np.diag(penalty / counts))
        weights, held_out, odds = [], [], []
        for moved, chance in ((self.weights, 1.0), (0 * self.weights, ODDS_WITHOUT)):
            base = scores.of_probabilities(probabilities, self.trust) + points @ moved
            dual = inverse @ (wanted - base)
            weights += [moved + points.T @ dual.astype(np.float32), moved]
            held_out += [wanted - _held_out_errors(inverse, dual, groups), base]
            odds += [chance, chance * ODDS_WITHOUT]
        *without_each, shares = weigh(np.array(held_out), stances, odds)
        return replace(
            self,
            weights=np.tensordot(shares, weights, 1).astype(np.float32),
            held_out=np.einsum("nk,kns->ns", np.array(without_each), np.array(held_out)),
        )

    def _with_floor(self, start: "RidgeHead", sample: Readings, stances: np.ndarray) -> "RidgeHead":
        """Raises a stance that would all but vanish, as after a few labels of only the others."""
        texts = sample.features[sample.found], sample.probabilities[sample.found]
        before, after = np.eye(3)[start.scores(*texts).argmax(1)].mean(0), self.scores(*texts)
        least = FLOOR * np.minimum(before, (np.bincount(stances, minlength=3) + 1) / (len(stances) + 3))
        behind = [np.delete(after, stance, 1).max(1) - after[:, stance] for stance in range(3)]
        lift = np.array([max(np.quantile(behind[s], least[s]), 0) if least[s] else 0 for s in range(3)])
        weights = self.weights.copy()
        weights[-1] += lift / scores.BIAS**0.5
        return replace(self, weights=weights, held_out=self.held_out + lift)


def _held_out_errors(inverse: np.ndarray, dual: np.ndarray, groups: Sequence[Hashable]) -> np.ndarray:
    errors = dual / inverse.diagonal()[:, None]
    members: dict[Hashable, list[int]] = {}
    for row, group in enumerate(groups):
        members.setdefault(group, []).append(row)
    for rows in (rows for rows in members.values() if len(rows) > 1):
        errors[rows] = np.linalg.solve(inverse[np.ix_(rows, rows)], dual[rows])
    return errors


def weigh(held_out: np.ndarray, stances: np.ndarray, odds: ArrayLike) -> np.ndarray:
    """Weights for `k` models from their `[k, n, 3]` held-out scores: without each label, and last with all.

    The evidence is a model's correlation with the labels. A likelihood would favour the least confident.
    """
    counts = scores.balance(stances)
    terms = counts * np.array(
        [(held_out * scores.of_stances(stances)).sum(2), (held_out**2).sum(2), np.ones(held_out.shape[:2])]
    )
    products, squares, total = terms.sum(2, keepdims=True) - np.pad(terms, ((0, 0), (0, 0), (0, 1)))
    correlation = products / np.sqrt(np.maximum(squares * total * 2 / 3, 1e-12))
    logits = np.log(odds) + EVIDENCE * len(stances) ** 0.5 * correlation.T
    return scores.to_probabilities(logits, 1.0)
