"""Which model's predictions may narrow an audit's intervals.

The correction compares predictions on the audited rows with those on the rest. That is fair only if the model
treats both alike: it has scored every row, and it has not learned the answers of either.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from sqlalchemy.orm import Session

from app.lineup import Lineup, instant_version, untrained_key
from app.services import estimates, scoring
from app.services.confidence import Memory, trained_elsewhere
from app.workspace import Workspace
from db import audits, predictions, texts, totals
from db.audits import Drawn
from db.batches import batches
from db.models import Audit, Run, TargetRow
from db.totals import Totals
from stance_engine.shares import Moments

# A run's own training texts are left out of the comparison. Past this part of the rows, the run is.
_MOST_SEEN = 0.1


@dataclass(frozen=True)
class Predictor:
    run: Run | None = None  # None: the audit stands alone
    chances: np.ndarray | None = None  # for the audit's rows; NaN for a text that is left out
    rest: Moments | None = None
    left_out: set[int] = field(default_factory=set)
    better: str | None = None  # a model that would serve instead, once it has scored every row


def choose(
    session: Session, models: Lineup, audit: Audit, sample: list[Drawn], every: Mapping[int, Totals]
) -> Predictor:
    """The active model, or else the first of instant and zero-shot that is fair and has scored every row."""
    target_id, better = audit.target_id, None
    audited = texts.by_id(session, target_id, {row.text_id for row in sample})
    candidates = (
        [(models.trained.name, models.trained)]
        if models.trained and not trained_elsewhere(models.trained)
        else []
    )
    untrained = [("instant", models.instant), ("zero-shot", models.zero_shot)]
    for name, run in candidates + untrained[models.method == "zero-shot" :]:
        if run is None:
            better = better or name
            continue
        memory = Memory(session, run, target_id)
        seen = memory.text_ids
        seen_rows = sum(row.text_id in seen for row in sample)
        if seen_rows > _MOST_SEEN * len(sample) or any(map(memory.saw_twin, audited.values())):
            continue
        known = Moments()
        for batch in batches(seen):
            known += _moments(
                totals.over(session, run.id, target_id, audits.covers(audit), TargetRow.text_id.in_(batch))
            )
        if known.count > _MOST_SEEN * audit.rows:
            continue
        later = totals.over(session, run.id, target_id, TargetRow.first_audit_id.is_(None))
        frame = _moments(every[run.id]) - _moments(later)
        if frame.count < audit.rows:
            better = better or name
            continue
        guesses = predictions.get(session, run.id, target_id, audited.keys() - seen)
        chances = np.array([guesses.get(row.text_id, [np.nan] * 3) for row in sample]).reshape(-1, 3)
        rest = frame - known - Moments.of(chances[~np.isnan(chances[:, 0])])
        return Predictor(run, chances, rest, seen, better)
    return Predictor(better=better)


def _moments(found: Totals) -> Moments:
    return Moments(sum(found.guesses), np.array(found.sums), np.reshape(found.products, (3, 3)))


def stand_in(workspace: Workspace, chosen: Predictor, active: scoring.Coverage) -> scoring.Coverage | None:
    """The scoring that lets the instant model serve, where the active run cannot. None: none is needed."""
    if not active.models.trained or chosen.better not in ("instant", "zero-shot"):
        return None
    models, backbone = replace(active.models, trained=None, method="instant"), workspace.backbone
    target_id = models.definition.target_id
    with workspace.db.read() as session:
        unread, mean = estimates.unread(session, target_id, backbone)
        version = instant_version(session, models, backbone)
    speaker = untrained_key("instant", models.definition, backbone)
    return replace(
        active,
        models=models,
        estimate=estimates.for_reading(workspace, unread, unread * mean),
        key=scoring.job_key(target_id, speaker, active.texts, version),
    )
