"""The backbone's own entailment scores, before any label."""

from collections.abc import Sequence

import numpy as np

from app.jobs.methods.base import RunPredictor
from app.jobs.steps import reading
from app.models.active import question_of
from db.corpus.texts import Item
from db.models import Definition


class ZeroShot(RunPredictor):
    def predict_proba(self, definition: Definition, items: Sequence[Item]) -> np.ndarray:
        return self.reader.read(question_of(definition), [item.body for item in items]).probabilities

    def score(self, definition: Definition, items: Sequence[Item], *, keep: bool = False) -> None:
        reading.read(self.work, self.reader, definition, items, keep=keep)
