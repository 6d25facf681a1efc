"""The instant model with no prior, one pair of hypotheses and unweighted labels.

It is the teacher of a student that was distilled before format 0005, and must go on giving the same answers.
"""

from collections.abc import Callable, Sequence

import numpy as np

from app.models import transfer
from app.models.active import question_of
from app.storage.workspace import Workspace
from db.corpus.texts import Item
from db.models import Definition
from stance_engine.backbone.cache import Readings
from stance_engine.models import scores
from stance_engine.models.ridge_head import RidgeHead
from stance_engine.question import STANCES, Example, by_question

_RIDGE, _TRANSFER_RIDGE, _SMOOTHING = 4.0, 6.0, 3


class PlainInstant:
    def __init__(
        self,
        workspace: Workspace,
        definition: Definition,
        labelled: Sequence[Item],
        read: Callable[[Sequence[Example]], Readings],
    ) -> None:
        self._read = lambda items: read([Example(question_of(definition), item.body) for item in items])
        first, *others = transfer.needs(workspace, definition.target_id)
        self._transfer = self._head = RidgeHead(np.zeros(0), np.zeros((0, 3)))
        if sources := transfer.examples(others):
            self._transfer = _transfer(sources, read(sources), self._read(first.items).features)
        if labelled:
            known, trust = self._read(labelled), 1 / scores.SHARPNESS if sources else scores.TRUST
            base = self._transfer.predict_proba(known.features, known.probabilities)
            wanted = scores.of_stances([STANCES.index(str(item.stance)) for item in labelled])
            errors, centre = wanted - scores.of_probabilities(base, trust), known.features.mean(0)
            weights = scores.ridge(
                scores.points(known.features, centre), errors, np.ones(len(errors)), _RIDGE
            )
            self._head = RidgeHead(centre, weights, trust)

    def predict_proba(self, definition: Definition, items: Sequence[Item]) -> np.ndarray:
        read = self._read(items)
        return self._head.predict_proba(
            read.features, self._transfer.predict_proba(read.features, read.probabilities)
        )


def _transfer(sources: Sequence[Example], read: Readings, sample: np.ndarray) -> RidgeHead:
    overall, stances = read.features.mean(0), np.array([example.stance for example in sources])
    centres, weights = np.empty_like(read.features), np.empty(len(sources), np.float32)
    for rows in by_question(sources).values():
        counts = np.bincount(stances[rows], minlength=3) + _SMOOTHING
        centres[rows], weights[rows] = (
            (read.features[rows].mean(0) + overall) / 2,
            counts.mean() / counts[stances[rows]],
        )
    errors = scores.of_stances(stances) - scores.of_probabilities(read.probabilities)
    points = scores.points(read.features, centres)[:, :-1]
    fitted = scores.ridge(points, errors, weights / weights.mean(), _TRANSFER_RIDGE)
    return RidgeHead((sample.mean(0) + overall) / 2, np.pad(fitted, ((0, 1), (0, 0))))
