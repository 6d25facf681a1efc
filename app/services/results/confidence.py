"""Calibrating a run's confidence on the analysts' labels that it never saw."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sqlalchemy.orm import Session

from app.models.methods import METHODS, Method
from app.services.audits import sampling
from app.storage.workspace import Workspace
from db.corpus import texts
from db.corpus.texts import Item
from db.labelling import audits
from db.labelling.resolution import GROUP
from db.modelling import predictions, pseudo_labels, text_weights
from db.models import Run
from stance_engine.evaluation.calibration import INSTANT_SPREAD, SPREAD, Calibration
from stance_engine.question import STANCES

# An audit of this many labels is the evaluation set by itself. A smaller one is joined by the other labels.
AUDIT_ENOUGH = 30
_MOST_LABELS = 2000


@dataclass(frozen=True)
class EvaluationSet:
    """The analysts' labels that a model is measured against."""

    items: list[Item]
    audit: bool  # they are the audit's rows, each with its own label, so that a text may come twice
    weights: np.ndarray | None = None  # of an audit that oversamples

    def only(self, places: Sequence[int]) -> "EvaluationSet":
        weights = None if self.weights is None else self.weights[list(places)]
        return EvaluationSet([self.items[place] for place in places], self.audit, weights)


def evaluated(session: Session, target_id: int) -> EvaluationSet:
    audit = audits.current(session, target_id)
    drawn = audits.sample(session, audit) if audit else []
    sample = [row for row in drawn if row.stance]
    if audit is None or len(sample) < AUDIT_ENOUGH:
        # An accepted pseudo-label is the model's own prediction, so it cannot be used to score the model.
        labelled = [i for i in texts.labelled(session, target_id, _MOST_LABELS) if i.source == "analyst"]
        # A group's labels are one piece of evidence. A text that the analyst read is preferred for it.
        one_of_each = {item.group: item for item in sorted(labelled, key=lambda item: item.picked != GROUP)}
        return EvaluationSet([item for item in labelled if one_of_each[item.group] is item], audit=False)
    items, weights = texts.by_id(session, target_id, {row.text_id for row in sample}), None
    if sampling.oversampled(audit, drawn):
        weights = sampling.stands_for(audit, drawn)[[bool(row.stance) for row in drawn]]
    return EvaluationSet([items[row.text_id]._replace(stance=row.stance) for row in sample], True, weights)


def stances_of(items: list[Item]) -> np.ndarray:
    return np.array([STANCES.index(str(item.stance)) for item in items], dtype=int)


class LeakageCheck:
    """The texts whose labels shaped a run's predictions for them."""

    def __init__(self, session: Session, run: Run, target_id: int) -> None:
        seen = {text_id: body for text_id, body, _ in texts.seen_by(session, run.id, target_id)}
        self._seen, self._bodies = set(seen), Counter(seen.values())
        self._group_of = text_weights.learned_groups(session, run.id, target_id)
        self._groups = Counter(self._group_of.values())
        # The instant model stores, for each labelled text, what a fit without that label said.
        self.text_ids = set() if METHODS[run.method].follows_labels else self._seen

    def saw_words(self, item: Item) -> bool:
        """Whether the run saw a label on the same words under another context."""
        return self._bodies[item.body] > (item.text_id in self._seen)

    def saw(self, item: Item) -> bool:
        """Whether the run saw a label on the text or on a twin, such as a near copy."""
        in_group = self._groups[item.group] > (item.text_id in self._group_of)
        return item.text_id in self.text_ids or self.saw_words(item) or in_group


def unseen(
    session: Session, run: Run, target_id: int, every: EvaluationSet
) -> tuple[EvaluationSet, np.ndarray]:
    """Those of the labelled texts that the run has scored without their labels, and its probabilities."""
    leakage = LeakageCheck(session, run, target_id)
    ids = {item.text_id for item in every.items if not leakage.saw(item)}
    # Until a run ends, its only predictions are its pseudo-labels.
    store = pseudo_labels if run.job_id and not run.trained else predictions
    predicted = store.get(session, run.id, target_id, ids)
    fair = every.only([place for place, item in enumerate(every.items) if item.text_id in predicted])
    return fair, np.array([predicted[item.text_id] for item in fair.items]).reshape(-1, 3)


def spread_of(method: Method) -> float:
    return INSTANT_SPREAD if method.follows_labels else SPREAD


def calibration(workspace: Workspace, target_id: int, run_id: int | None) -> Calibration:
    """With no run, or no label that it never saw, the calibration changes nothing."""
    if run_id is None:
        return Calibration()
    with workspace.db.read() as session:
        run = session.get_one(Run, run_id)
        fair, probabilities = unseen(session, run, target_id, evaluated(session, target_id))
    spread = spread_of(METHODS[run.method])
    return Calibration.fit(probabilities, stances_of(fair.items), spread, fair.weights)
