"""Which model's predictions may narrow an audit's intervals.

The correction compares predictions on the audited rows with those on the rest. That is fair only if the model
treats both alike: it has not learned the answers of either, and has read the audited rows and a fair
sample of the rest.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from sqlalchemy.orm import Session

from app import students
from app.lineup import Lineup, instant_version, untrained_key
from app.services import activity, estimates, scoring
from app.services.confidence import Memory, trained_elsewhere
from app.services.read_part import ReadPart, chances_of, sizes_of
from app.workspace import Workspace
from db import portions, predictions, runs, texts, totals
from db.audits import Drawn
from db.models import Job, Run
from db.portions import Portion, Size
from db.totals import Sums, Totals
from stance_engine.shares import Moments

# A run's own training texts are left out of the comparison. Past this part of either side, the run is.
_MOST_SEEN = 0.1


@dataclass(frozen=True)
class Frame:
    """The rows in scope that an audit covers."""

    size: Size
    later: dict[int, Size]  # what it does not cover, by text

    def sizes(self, found: Sequence[Portion]) -> np.ndarray:
        uncovered = np.reshape([self.later.get(one.text_id, (0, 0)) for one in found], (-1, 2)).T
        return (sizes_of(found) - uncovered).round(9).clip(0)


@dataclass(frozen=True)
class Predictor:
    run: Run | None = None  # None: the audit stands alone
    chances: np.ndarray | None = None  # for the audit's rows; NaN for a text that is left out
    frames: Sequence[Moments] = ()  # of all the covered rows that are not left out: per row, and per group
    left_out: set[int] = field(default_factory=set)
    part: ReadPart | None = None  # None: it has read them all
    better: str | None = None  # a model that would serve instead, once it has scored every row

    @property
    def rest(self) -> Moments | None:
        """The rows outside a simple random audit."""
        if self.chances is None:
            return None
        known = self.chances[~np.isnan(self.chances[:, 0])]
        return self.frames[0] if self.part else self.frames[0] - Moments.of(known)


def choose(
    session: Session, models: Lineup, frame: Frame, sample: list[Drawn], every: Mapping[int, Totals]
) -> Predictor:
    """The first of the active model, instant and zero-shot that is fair and has scored every row, or else
    the first that has read enough."""
    target_id, better, partly = models.definition.target_id, None, None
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
        if len(seen & audited.keys()) > _MOST_SEEN * len(sample) or any(
            map(memory.saw_words, audited.values())
        ):
            continue
        known = portions.of_texts(session, run.id, target_id, seen)
        if np.count_nonzero(frame.sizes(known)[0]) > _MOST_SEEN * frame.size.rows:
            continue
        guesses = predictions.get(session, run.id, target_id, audited.keys() - seen)
        chances = np.array([guesses.get(row.text_id, [np.nan] * 3) for row in sample]).reshape(-1, 3)
        if frames := _read_whole(session, run, target_id, frame, every[run.id], known):
            return Predictor(run, chances, frames, seen, None, better)
        better = better or name
        # Half way through a pass, the instant model's predictions may come from two different fits.
        if partly is None and name != "instant" and guesses.keys() == audited.keys() - seen:
            part = ReadPart(session, run, target_id)
            if frames := _read_in_part(part, frame, known):
                partly = Predictor(run, chances, frames, seen, part)
    return replace(partly or Predictor(), better=better)


def _read_whole(
    session: Session, run: Run, target_id: int, frame: Frame, every: Totals, known: list[Portion]
) -> list[Moments]:
    """Empty unless the run has scored every row of the frame."""
    frames = [_moments(one) for one in every.units]
    if frame.later:
        later = totals.uncovered(session, run.id, target_id)
        frames = [one - _moments(other) for one, other in zip(frames, later.units, strict=True)]
    if frames[0].count < frame.size.rows:
        return []
    chances = np.nan_to_num(chances_of(known))
    return [one - Moments.of(chances, sizes) for one, sizes in zip(frames, frame.sizes(known), strict=True)]


def _read_in_part(part: ReadPart, frame: Frame, known: list[Portion]) -> list[Moments]:
    """Empty unless the run has read enough."""
    seen = {one.text_id for one in known}
    sizes = frame.sizes(part.texts) * [one.text_id not in seen for one in part.texts]
    rests = np.subtract(frame.size, frame.sizes(known).sum(1))
    found = [part.counting(sizes[unit], rests[unit], per_group=bool(unit)).moments() for unit in (0, 1)]
    return [one for one in found if one] if all(found) else []


def _moments(found: Sums) -> Moments:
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
        key=scoring.job_key(target_id, speaker, active.corpus, version),
    )


def student_at_work(workspace: Workspace, target_id: int) -> Job | None:
    """The job of a student that is about to score the target's rows, and so spare the full model its pass."""
    with workspace.db.read() as session:
        found = [run.job for run in runs.history(session, target_id) if run.method == students.METHOD]
    return next((job for job in found if job and job.status in activity.ACTIVE), None)
