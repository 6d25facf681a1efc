"""What share of a target's rows holds each stance: counted raw, and corrected by the audit."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial

import numpy as np

from app.lineup import Lineup, lineup
from app.services import activity, commands, predictor, scoring
from app.services.predictor import Predictor
from app.terminal import Show
from app.workspace import Workspace
from db import audits, labels, predictions, targets, totals
from db.audits import Drawn
from db.models import Audit
from db.totals import Totals
from stance_engine import shares as ppi
from stance_engine.shares import Estimate
from stance_engine.stances import STANCES

Tally = Counter[tuple[str | None, str | None]]
SOURCES = ("analyst", "reviewed", "model")


@dataclass(frozen=True)
class Shares:
    models: Lineup
    audit: Audit | None
    sample: list[Drawn]
    later_rows: int  # imported since the audit was drawn, and so not covered by it
    predictor: Predictor
    _count: Callable[[], Tally]

    @cached_property
    def tally(self) -> Tally:
        """Rows by stance and source. Counted only if asked for, which the Label page does not."""
        return self._count()

    @property
    def counts(self) -> list[int]:
        return [sum(self.tally[stance, source] for source in SOURCES) for stance in STANCES]

    @property
    def raw(self) -> list[float] | None:
        """Labels where there are any, and the active model's predictions elsewhere. Not corrected."""
        return [count / sum(self.counts) for count in self.counts] if any(self.counts) else None

    @cached_property
    def answers(self) -> np.ndarray:
        return np.array([_answer(row) for row in self.sample], dtype=int)

    @property
    def off_topic(self) -> int:
        return int(np.sum(self.answers == ppi.OFF_TOPIC))

    def corrected(self, *, on_topic: bool = False) -> Estimate | None:
        return ppi.estimate(self.answers, self.predictor.chances, self.predictor.rest, on_topic=on_topic)

    def narrowing(self) -> float:
        """By what part the model narrows the intervals of the audit alone."""
        helped, alone = self.corrected(), ppi.estimate(self.answers)
        if helped is None or alone is None:
            return 0.0
        return 1 - sum(s.width for s in helped.shares) / sum(s.width for s in alone.shares)


def _answer(row: Drawn) -> int:
    if row.stance is None:
        return ppi.UNKNOWN
    return ppi.OFF_TOPIC if row.off_topic and row.stance == "none" else STANCES.index(row.stance)


def of(workspace: Workspace, target_id: int) -> Shares:
    with workspace.db.read() as session:
        models = lineup(session, target_id, workspace.backbone)
        rows = targets.row_count(session, target_id)
    every = {
        run.id: _totals(workspace, run.id, target_id, rows)
        for run in (models.trained, models.instant, models.zero_shot)
        if run
    }
    with workspace.db.read() as session:
        audit = audits.current(session, target_id)
        sample = audits.sample(session, audit) if audit else []
        chosen = predictor.choose(session, models, audit, sample, every) if audit and sample else Predictor()
        later = audits.later_rows(session, target_id) if audit else 0
        stamp = *every.values(), rows, labels.newest_id(session, target_id)
    count = partial(_tally, workspace, target_id, models.speaker.id if models.speaker else None, stamp)
    return Shares(models, audit, sample, later, chosen, count)


def up_to_date(workspace: Workspace, target_id: int, show: Show) -> Shares:
    """For callers that wait: first score whatever the shares need."""
    commands.predict(workspace, {target_id: ""}, show)
    found = of(workspace, target_id)
    wanted = predictor.stand_in(workspace, found.predictor, scoring.coverage(workspace, target_id))
    if wanted is None:
        return found
    with activity.attending(
        workspace, lambda job: show(activity.status_line(job), job.fraction)
    ) as see_through:
        see_through(scoring.request(workspace, wanted, again=True).id)
    return of(workspace, target_id)


def _totals(workspace: Workspace, run_id: int, target_id: int, rows: int) -> Totals:
    with workspace.db.read() as session:
        found = totals.stored(session, run_id, target_id, rows)
    if found:
        return found
    with workspace.db.write() as session:
        return totals.store(session, run_id, target_id)


@lru_cache(maxsize=16)
def _tally(workspace: Workspace, target_id: int, run_id: int | None, _stamp: object) -> Tally:
    """Kept until the stamp changes, as it reads every labelled row, and a file may label them all."""
    with workspace.db.read() as session:
        return predictions.tally(session, target_id, run_id)


def labels_needed(workspace: Workspace, target_id: int, width: float) -> int:
    """How many more audit labels make every stance's interval at most this wide, from end to end."""
    return ppi.labels_needed(of(workspace, target_id).corrected(), width)
