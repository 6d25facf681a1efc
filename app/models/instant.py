"""The instant model: ridge heads that a target's labels fit over a base model.

The base is a trained run's stored predictions where it is given one and has them. Otherwise it is the
zero-shot model with the prior and the linear transfer, with a head for each pair of hypotheses in use.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import compress

import numpy as np

from app.models import pairs, revisions, transfer
from app.models.active import fecl_beneath, question_of
from app.models.pairs import Read
from app.storage.workspace import Workspace
from db.corpus import texts
from db.corpus.texts import Item
from db.modelling import predictions
from db.models import Definition, Run
from stance_engine.backbone.cache import Readings
from stance_engine.models import scores
from stance_engine.models.ridge import CENTRE_TEXTS
from stance_engine.models.ridge_head import RidgeHead
from stance_engine.question import STANCES, Question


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
class Pair:
    """The model of one pair of hypotheses. `fit` is `RidgeHead.fit`, waiting for the labelled texts."""

    encode: Callable[[Sequence[Item]], Encoded]
    fit: Callable[..., RidgeHead]
    labelled: Encoded
    by_group: bool  # the head's leave-one-out scores leave out a text's near copies with it

    @cached_property
    def head(self) -> RidgeHead:
        known = self.labelled
        groups = [item.group for item in known.items] if self.by_group else []
        answered = [item.source == "model" for item in known.items]
        return self.fit(known.features, known.base, known.stances, groups, answered=answered)


@dataclass(frozen=True)
class InstantModel:
    """The `main` pair answers alone for the texts that the `others` have not read."""

    main: Pair
    others: dict[Question, Pair]
    weights: dict[Question, float]  # of the pairs that take part
    source_labels: int  # how many labels of other targets the transfer was fitted on

    @property
    def labelled(self) -> Encoded:
        return self.main.labelled

    def predict_proba(self, definition: Definition, items: Sequence[Item]) -> np.ndarray:
        return self.predict_encoded(self.main.encode(items))

    def predict_encoded(self, encoded: Encoded) -> np.ndarray:
        """For texts that the main pair has encoded."""
        if not self.others:
            return self.main.head.predict_proba(encoded.features, encoded.base)
        said = []
        for pair in self.others.values():
            own = pair.encode(encoded.items)
            said.append((own.items, pair.head.scores(own.features, own.base)))
        return self._weighed(encoded.items, self.main.head.scores(encoded.features, encoded.base), said)

    def leave_one_out(self) -> np.ndarray:
        said = [(pair.labelled.items, pair.head.held_out) for pair in self.others.values()]
        return self._weighed(self.labelled.items, self.main.head.held_out, said)

    def _weighed(
        self, items: list[Item], main: np.ndarray, others: Sequence[tuple[list[Item], np.ndarray]]
    ) -> np.ndarray:
        total, places = main.copy(), {item.text_id: row for row, item in enumerate(items)}
        for question, (read, said) in zip(self.others, others, strict=True):
            rows = [places[item.text_id] for item in read]
            total[rows] += self.weights[question] * (said - main[rows])
        return scores.to_probabilities(total)


def fit_ridge_head(
    workspace: Workspace,
    definition: Definition,
    backbone: str,
    revision: str,
    labelled: Sequence[Item],
    read: Read,
    *,
    base_run_id: int | None = None,
    by_group: bool = False,
) -> InstantModel:
    """`revision` is what the cache keeps the backbone's readings under."""
    target_id, main = definition.target_id, question_of(definition)
    with workspace.db.read() as session:
        first = texts.sample(session, target_id, CENTRE_TEXTS)

    def pair_of(question: Question, known: Sequence[Item]) -> tuple[Pair, int]:
        linear, sample = (
            transfer.fit(workspace, target_id, question, backbone, revision),
            read(question, first),
        )
        fit = partial(RidgeHead.fit, transfer=linear.weights, sample=sample)
        start = fit(sample.features[:0], sample.probabilities[:0], []) if base_run_id else None

        def encode(items: Sequence[Item]) -> Encoded:
            readings = read(question, items)
            found = list(compress(items, readings.found))
            features, base = readings.features[readings.found], readings.probabilities[readings.found]
            if start and base_run_id:
                base = _stored(workspace, base_run_id, target_id, found, start.predict_proba(features, base))
            return Encoded(found, features, base)

        if base_run_id:
            some = encode(first)
            over_run = Readings(np.ones(len(some.items), bool), some.base, some.features)
            fit = partial(RidgeHead.fit, sample=over_run, informed=True)
        return Pair(encode, fit, encode(known), by_group), linear.labels

    own, source_labels = pair_of(main, labelled)
    weights = {main: 1.0} if base_run_id else pairs.weights(definition, backbone, labelled, read)
    others = {question: pair_of(question, own.labelled.items)[0] for question in weights if question != main}
    return InstantModel(own, others, weights, source_labels)


def _stored(
    workspace: Workspace, run_id: int, target_id: int, items: list[Item], otherwise: np.ndarray
) -> np.ndarray:
    with workspace.db.read() as session:
        stored = predictions.get(session, run_id, target_id, [item.text_id for item in items])
    return np.reshape([stored.get(i.text_id, row) for i, row in zip(items, otherwise, strict=True)], (-1, 3))


def from_cache(
    workspace: Workspace, definition: Definition, labelled: Sequence[Item], over: Run | None = None
) -> InstantModel:
    """For pages, which load no backbone. It passes over the texts that have not been read yet."""
    backbone, revision = workspace.backbone, revisions.current(workspace) or ""
    with workspace.db.read() as session:
        base = over or fecl_beneath(session, definition.target_id, backbone)
    return fit_ridge_head(
        workspace,
        definition,
        backbone,
        revision,
        labelled,
        pairs.cached(workspace, revision),
        base_run_id=base.id if base else None,
        by_group=True,
    )
