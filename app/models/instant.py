"""The instant model: a ridge head that a target's labels fit over a base model.

The base is a trained run's stored predictions where it is given one and has them. Otherwise it is the
zero-shot model, moved by the linear transfer if other targets have labels.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np

from app.models import revisions, transfer
from app.models.active import fecl_beneath, question_of
from app.storage.workspace import Workspace
from db.corpus.texts import Item
from db.modelling import predictions
from db.models import Definition, Run
from stance_engine.backbone.cache import Readings
from stance_engine.models.ridge import RidgeHead
from stance_engine.question import STANCES


@dataclass(frozen=True)
class Encoded:
    """Those of some texts that the backbone has read, with their features and the base's probabilities."""

    items: list[Item]
    features: np.ndarray
    base: np.ndarray

    @property
    def stances(self) -> list[int]:
        return [STANCES.index(str(item.stance)) for item in self.items]


@dataclass(frozen=True)
class InstantModel:
    read: Callable[[Sequence[Item]], Readings]
    with_base: Callable[[Sequence[Item], Readings], Encoded]
    labelled: Encoded
    by_group: bool  # the head's leave-one-out probabilities leave out a text's near copies with it
    informed: bool  # the base has learned from labels
    source_labels: int  # how many labels of other targets the transfer was fitted on

    @cached_property
    def head(self) -> RidgeHead:
        known = self.labelled
        groups = [item.group for item in known.items] if self.by_group else []
        return RidgeHead(informed=self.informed).fit(known.features, known.base, known.stances, groups)

    def encode(self, items: Sequence[Item]) -> Encoded:
        return self.with_base(items, self.read(items))

    def predict_proba(self, definition: Definition, items: Sequence[Item]) -> np.ndarray:
        return self.predict_encoded(self.encode(items))

    def predict_encoded(self, texts: Encoded) -> np.ndarray:
        return self.head.predict_proba(texts.features, texts.base)


def fit_ridge_head(
    workspace: Workspace,
    definition: Definition,
    revision: str,
    labelled: Sequence[Item],
    read: Callable[[Sequence[Item]], Readings],
    *,
    base_run_id: int | None = None,
    by_group: bool = False,
) -> InstantModel:
    linear = transfer.fit(workspace, definition, revision)

    def with_base(items: Sequence[Item], readings: Readings) -> Encoded:
        found = list(compress(items, readings.found))
        features, base = readings.features[readings.found], readings.probabilities[readings.found]
        if linear and found:
            base = linear.weights.predict_proba(features, base, linear.sample)
        if base_run_id:
            with workspace.db.read() as session:
                ids = [item.text_id for item in found]
                stored = predictions.get(session, base_run_id, definition.target_id, ids)
            for row, text_id in enumerate(ids):
                base[row] = stored.get(text_id, base[row])
        return Encoded(found, features, base)

    known, informed = with_base(labelled, read(labelled)), bool(linear or base_run_id)
    return InstantModel(read, with_base, known, by_group, informed, linear.labels if linear else 0)


def from_cache(
    workspace: Workspace, definition: Definition, labelled: Sequence[Item], over: Run | None = None
) -> InstantModel:
    """For pages, which load no backbone. It passes over the texts that have not been read yet."""
    revision, question = revisions.current(workspace) or "", question_of(definition)
    with workspace.db.read() as session:
        base = over or fecl_beneath(session, definition.target_id, workspace.backbone)
    return fit_ridge_head(
        workspace,
        definition,
        revision,
        labelled,
        lambda items: workspace.cache.readings(revision, question, [item.body for item in items]),
        base_run_id=base.id if base else None,
        by_group=True,
    )
