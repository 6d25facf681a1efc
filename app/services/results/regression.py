"""What an export adds for a regression that the audit corrects: whether each row is in the audit, the
probability of that, and a prediction that never saw the row's label."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy.orm import Session

from app.files.cells import Value
from app.models.active import TargetModels, trained_elsewhere
from app.services.audits import sampling
from app.services.results.confidence import LeakageCheck
from app.services.results.shares import Shares
from app.terminal import many
from db.corpus import texts
from db.modelling import predictions
from db.models import Run
from stance_engine.question import STANCES


class _Candidate(NamedTuple):
    """A row as `sampling.part_in` takes it."""

    part: float
    extra: dict[str, str]
    language: str
    group_id: int | None


def _fair_runs(session: Session, models: TargetModels, shares: Shares | None) -> list[Run]:
    """The model that corrects the shares, and then those that stand in where it saw a text or lacks it."""
    target_id, spare = models.definition.target_id, [run for _, run in models.untrained if run]
    every = texts.size(session, target_id)[0] if spare else 0
    whole = [run for run in spare if predictions.count(session, run.id, target_id) >= every]
    if not (shares and shares.sample):
        first = None if models.trained and trained_elsewhere(models.trained) else models.trained
    else:
        # A model that is part way has read the audited rows first, and only they would have its predictions.
        first = None if shares.predictor.part and whole else shares.predictor.run
    return list({run.id: run for run in (first, *whole, *spare) if run}.values())


class Regression:
    """For one target. Its rows are those of `predictions.outcomes`."""

    def __init__(
        self,
        session: Session,
        models: TargetModels,
        shares: Shares | None,
        groups: dict[int, tuple[str, int]],
    ) -> None:
        """A target with no audit needs no `shares`. `groups` has each group's name and size."""
        self._session, self._shares, self._groups = session, shares, groups
        self._target_id = models.definition.target_id
        fair = _fair_runs(session, models, shares)
        self._runs = [(run, LeakageCheck(session, run, self._target_id)) for run in fair]
        self._audit, self._sample = (shares.audit, shares.sample) if shares else (None, [])
        self._oversampled = bool(shares and shares.oversampled)
        self._counts: Counter[str] = Counter()
        self.drawn = {row.row_id: row for row in self._sample}
        self._answered = sum(row.stance is not None for row in self._sample)

    def cells(self, rows: Sequence[Any]) -> list[list[Value]]:
        """For each row, those of `own_columns.REGRESSION`."""
        covered = [row for row in rows if self._is_covered(row)]
        chances = dict(zip((row.row_id for row in covered), self._probabilities(covered), strict=True))
        scoped = [row for row in rows if row.body and not row.exclusion_id]
        predicted = self._predictions(scoped)
        self._counts["later"] += len(scoped) - len(covered)
        self._counts["unpredicted"] += sum(row.row_id not in predicted for row in covered)
        return [
            [
                int(row.row_id in self.drawn and self.drawn[row.row_id].stance is not None),
                chances.get(row.row_id),
                *predicted.get(row.row_id, [None] * (len(STANCES) + 2)),
            ]
            for row in rows
        ]

    def _is_covered(self, row: Any) -> bool:
        audit, first = self._audit, row.first_audit_id
        return bool(audit and self._answered and first and first <= audit.id and not row.exclusion_id)

    def _probabilities(self, rows: Sequence[Any]) -> list[float]:
        """Of being drawn and answered, as if every drawn row were as likely to be skipped."""
        audit, sample = self._audit, self._sample
        if not rows or audit is None or self._shares is None:
            return []
        if not self._oversampled:
            return [self._answered / self._shares.frame.size.rows] * len(rows)
        weights = sampling.stands_for(audit, sample, np.array([self._parts(row) for row in rows]))
        return (self._answered / len(sample) / weights).tolist()

    def _parts(self, row: Any) -> list[float] | None:
        """A drawn row keeps those that it was drawn with, as in the shares."""
        assert self._audit
        if row.row_id in self.drawn:
            return self.drawn[row.row_id].parts
        _, size = self._groups.get(row.group_id, ("", 1))
        candidate = _Candidate(1 / size, row.extra, row.language, row.group_id)
        return [sampling.part_in(boost, candidate) for boost in self._audit.boosts]

    def _predictions(self, rows: Sequence[Any]) -> dict[int, list[Value]]:
        found: dict[int, list[Value]] = {}
        for run, leakage in self._runs:
            wanted = [row for row in rows if row.row_id not in found and not self._saw(leakage, row)]
            stored = predictions.get(self._session, run.id, self._target_id, {row.text_id for row in wanted})
            for row in wanted:
                if said := stored.get(row.text_id):
                    rounded = (round(one, 6) for one in said)
                    found[row.row_id] = [STANCES[said.index(max(said))], *rounded, run.name]
        return found

    def _saw(self, leakage: LeakageCheck, row: Any) -> bool:
        has_label = row.source in ("analyst", "reviewed") or row.row_id in self.drawn
        return row.text_id in leakage.text_ids or (has_label and leakage.saw_words(row))

    @property
    def cautions(self) -> list[str]:
        """Once every row has had its cells. Without an audit there is no regression to warn of."""
        if not (self._answered and self._shares):
            return []
        said, predictor, models = [], self._shares.predictor, self._shares.models
        if lacking := self._counts["unpredicted"]:
            said.append(f"No prediction that never saw the row's label: {many(lacking, 'row')}.")
            if is_whole := predictor.run and not predictor.part:
                said.append("A corrected regression can give those rows the mean prediction.")
            else:
                said.append("A corrected regression would be biased until they have one.")
            if models.trained and (is_whole or models.method.is_external or models.method.has_teacher):
                said.append("To predict them, make the instant model the active one, and score the texts.")
            else:
                said.append("To predict them, score the texts on Results.")
        if unanswered := len(self.drawn) - self._answered:
            said.append(
                f"Drawn but skipped or disputed, and so not in the audit: {many(unanswered, 'row')}. A "
                "corrected regression assumes that they are like the other drawn rows."
            )
        if later := self._counts["later"]:
            said.append(
                f"With no sampling probability, as the audit was not drawn from them: {many(later, 'row')}."
            )
        return said
