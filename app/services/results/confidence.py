"""Calibrating a run's confidence on the analysts' labels that it never saw."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sqlalchemy.orm import Session

from app.models.methods import METHODS, Method
from app.services.audits import sampling
from app.storage.workspace import Workspace
from db.corpus import targets, texts
from db.corpus.texts import Item
from db.engine.batches import batches_by_length
from db.labelling import audits
from db.labelling.resolution import GROUP
from db.modelling import predictions, pseudo_labels, runs
from db.models import Run
from stance_engine.evaluation.calibration import INSTANT_SPREAD, SPREAD, Calibration
from stance_engine.question import STANCES

# An audit of this many labels is the evaluation set by itself. A smaller one is joined by the other labels.
AUDIT_ENOUGH = 30
_MOST_LABELS = 2000
_TARGETS_AT_ONCE = 100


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
    return _evaluated(session, [target_id])[target_id]


def _evaluated(session: Session, target_ids: Collection[int]) -> dict[int, EvaluationSet]:
    found = {n: one for n in audits.having(session, target_ids) if (one := _of_audit(session, n))}
    for n, items in texts.labelled_of_all(session, set(target_ids) - set(found), _MOST_LABELS).items():
        # An accepted pseudo-label is the model's own prediction, so it cannot be used to score the model.
        labelled = [item for item in items if item.source == "analyst"]
        # A group's labels are one piece of evidence. A text that the analyst read is preferred for it.
        one_of_each = {item.group: item for item in sorted(labelled, key=lambda item: item.picked != GROUP)}
        found[n] = EvaluationSet([item for item in labelled if one_of_each[item.group] is item], audit=False)
    return found


def _of_audit(session: Session, target_id: int) -> EvaluationSet | None:
    audit = audits.current(session, target_id)
    drawn = audits.sample(session, audit) if audit else []
    sample = [row for row in drawn if row.stance]
    if audit is None or len(sample) < AUDIT_ENOUGH:
        return None
    items, weights = texts.by_id(session, target_id, {row.text_id for row in sample}), None
    if sampling.oversampled(audit, drawn):
        weights = sampling.stands_for(audit, drawn)[[bool(row.stance) for row in drawn]]
    return EvaluationSet([items[row.text_id]._replace(stance=row.stance) for row in sample], True, weights)


def stances_of(items: list[Item]) -> np.ndarray:
    return np.array([STANCES.index(str(item.stance)) for item in items], dtype=int)


class LeakageCheck:
    """The texts whose labels shaped a run's predictions for them."""

    def __init__(
        self, session: Session, run: Run, target_id: int, learned: Sequence[Any] | None = None
    ) -> None:
        """`learned` is what `texts.seen_by_all` gives for them, if that is at hand."""
        if learned is None:
            [learned] = texts.seen_by_all(session, [(run.id, target_id)]).values()
        seen = {text_id: body for text_id, body, _ in learned}
        self._seen, self._bodies = set(seen), Counter(seen.values())
        self._group_of = {text_id: group_id for text_id, _, group_id in learned if group_id}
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
    return _unseen(session, {target_id: run}, {target_id: every})[target_id]


def _unseen(
    session: Session, run_of: Mapping[int, Run], sets: Mapping[int, EvaluationSet]
) -> dict[int, tuple[EvaluationSet, np.ndarray]]:
    """Each mapping is by target."""
    wanted, predicted = {}, {}
    for (run_id, n), learned in texts.seen_by_all(
        session, [(run.id, n) for n, run in run_of.items()]
    ).items():
        leakage = LeakageCheck(session, run_of[n], n, learned)
        ids = {item.text_id for item in sets[n].items if not leakage.saw(item)}
        # Until a run ends, its only predictions are its pseudo-labels.
        if run_of[n].job_id and not run_of[n].trained:
            predicted[run_id, n] = pseudo_labels.get(session, run_id, n, ids)
        else:
            wanted[run_id, n] = ids
    found = {}
    for (_, n), said in (predicted | predictions.get_all(session, wanted)).items():
        fair = sets[n].only([place for place, item in enumerate(sets[n].items) if item.text_id in said])
        found[n] = fair, np.array([said[item.text_id] for item in fair.items]).reshape(-1, 3)
    return found


def spread_of(method: Method) -> float:
    return INSTANT_SPREAD if method.follows_labels else SPREAD


def calibration(workspace: Workspace, target_id: int, run_id: int | None) -> Calibration:
    """With no run, or no label that it never saw, the calibration changes nothing."""
    return calibrations(workspace, {target_id: run_id})[target_id]


def calibrations(workspace: Workspace, run_ids: Mapping[int, int | None]) -> dict[int, Calibration]:
    """The same for the run of each target."""
    found, scoring = (
        dict.fromkeys(run_ids, Calibration()),
        {n: run_id for n, run_id in run_ids.items() if run_id},
    )
    with workspace.db.read() as session:
        sizes = targets.text_counts(session, scoring)
    for batch in batches_by_length(scoring, _TARGETS_AT_ONCE, _MOST_LABELS, sizes.__getitem__):
        with workspace.db.read() as session:
            stored = runs.by_id(session, {scoring[n] for n in batch})
            run_of = {n: stored[scoring[n]] for n in batch if scoring[n] in stored}
            scored = _unseen(session, run_of, _evaluated(session, run_of))
        for n, (fair, probabilities) in scored.items():
            spread = spread_of(METHODS[run_of[n].method])
            found[n] = Calibration.fit(probabilities, stances_of(fair.items), spread, fair.weights)
    return found
