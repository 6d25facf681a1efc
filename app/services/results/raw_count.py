"""The raw count: labels where there are any, and the active model's predictions elsewhere. Not corrected."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from app.models.methods import METHODS
from app.services.results.ppi_model import ReadPart, sizes_of
from app.storage.workspace import Workspace
from db.corpus import targets, texts
from db.modelling import answers, tallies, text_weights, totals
from db.modelling.tallies import Outcome
from db.models import Run
from stance_engine.prevalence.intervals import Interval
from stance_engine.question import STANCES

SOURCES = ("analyst", "reviewed", "model")


@dataclass(frozen=True)
class RawCount:
    tally: dict[Outcome, float]  # what has a stance so far, by stance and source
    read: float  # the part of the texts that the model has read
    expected: list[Interval] | None = None  # while some are unread: what the count will come to

    def of(self, *sources: str) -> np.ndarray:
        """By stance."""
        return np.array([sum(self.tally.get((stance, one), 0) for one in sources) for stance in STANCES])

    @property
    def shares(self) -> list[float] | None:
        if self.expected:
            return [one.value for one in self.expected]
        counts = self.of(*SOURCES)
        return (counts / counts.sum()).tolist() if counts.any() else None


@lru_cache(maxsize=16)
def count(workspace: Workspace, target_id: int, run_id: int | None, _stamp: object) -> list[RawCount]:
    """Per row and per group. Kept until the stamp changes, as it reads every label."""
    with workspace.db.read() as session:
        whole, (distinct, _) = text_weights.whole(session, target_id), texts.size(session, target_id)
        every = totals.current(session, run_id, target_id) if run_id else None
        changes = list(tallies.changes(session, target_id, run_id))
        part = None
        if run_id and every and 0 < every.texts < distinct:
            run = session.get_one(Run, run_id)
            # The rows of a file's answers need be no random sample.
            in_order = METHODS[run.method].is_asked or not METHODS[run.method].is_external
            if in_order and every.texts + len(answers.unusable(session, run_id, target_id)) < distinct:
                part = ReadPart(session, run, target_id)
        sizes = targets.row_count(session, target_id), whole.groups
    found = []
    read = every.texts / distinct if every and distinct else 0
    for unit, size in enumerate(sizes):
        predicted = every.units[unit].counts if every else (0, 0, 0)
        tally: defaultdict[Outcome, float] = defaultdict(float, {(None, None): size - sum(predicted)})
        tally.update({(stance, "model"): n for stance, n in zip(STANCES, predicted, strict=True)})
        for before, after, moved in changes:
            tally[before] -= moved[unit]
            tally[after] += moved[unit]
        so_far = RawCount({outcome: n for outcome, n in tally.items() if n > 1e-6}, read)
        labelled = so_far.of("analyst", "reviewed")
        total = whole[unit] - labelled.sum()
        if part and so_far.shares and total > so_far.of("model").sum() + 1e-6:
            unlabelled = sizes_of(part.texts)[unit] * [not one.labelled for one in part.texts]
            partly = part.counting(unlabelled, total, per_group=bool(unit))
            so_far = replace(so_far, expected=partly.count(labelled, so_far.of("model")))
        found.append(so_far)
    return found
