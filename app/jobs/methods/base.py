"""Loading a run's predictor, and what all predictors have in common."""

import pkgutil
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from app.jobs.context import Work
from app.jobs.sizes import CHUNK
from app.models.active import question_of
from app.models.methods import METHODS, Predictor
from db.corpus.texts import Item
from db.models import Definition, Run
from stance_engine.models.zero_shot import Reader

if TYPE_CHECKING:
    from stance_engine.models.stance_model import StanceModel


class RunPredictor(Predictor):
    """A run during one step of a job. A method defines `predict_proba` and, if it trains, `train`."""

    chunk_size = CHUNK

    def __init__(self, work: Work, run: Run) -> None:
        self.work, self.run = work, run
        self.path = work.workspace.model_path(run.name)

    @cached_property
    def reader(self) -> Reader:
        return self.work.reader(self.run.backbone, self.run.revision)

    def train(self) -> None:
        """One step of training. It is called again, from the checkpoint, until the run is `trained`."""
        raise NotImplementedError

    def prepare(self, definition: Definition) -> None:
        """Slow work before scoring, which must not be done while the job holds a chunk of texts."""

    def score(self, definition: Definition, items: Sequence[Item], *, keep: bool = False) -> None:
        """Predict and store. Doing so twice does no harm. `keep` says that training may need these texts."""
        ids = [item.text_id for item in items]
        self.work.predicted(self.run.id, definition.target_id, ids, self.predict_proba(definition, items))


class NetworkPredictor(RunPredictor):
    @cached_property
    def network(self) -> "StanceModel":
        from stance_engine.models.stance_model import StanceModel

        return StanceModel.load(self.path, self.reader)

    def predict_proba(self, definition: Definition, items: Sequence[Item]) -> np.ndarray:
        return self.network.predict(question_of(definition), [item.body for item in items]).probabilities


def load_predictor(work: Work, run: Run) -> RunPredictor:
    """A run's weights are loaded once in a step, however many targets it scores."""
    if run.key not in work.predictors:
        work.predictors[run.key] = pkgutil.resolve_name(METHODS[run.method].predictor)(work, run)
    return work.predictors[run.key]
