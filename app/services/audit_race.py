"""The order of an audit that oversamples, as `stance_engine.oversampling` draws it."""

from array import array
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from sqlalchemy.orm import Session

from app.services.audit_weights import EVEN_GROUPS, boosts_of
from db import audits, draws
from db.draws import Timed
from db.models import Audit
from stance_engine import oversampling

# Enough for an interval of one point either way.
MOST_DRAWS = 10_000


def part_in(boost: Mapping[str, Any], row: Any) -> float:
    """`row` has the columns of `db.draws.candidates`."""
    if boost["kind"] == EVEN_GROUPS:
        return float(row.part)
    if boost["kind"] == "column":
        return float(row.extra.get(boost["column"], "").strip() == boost["value"])
    return float({"language": row.language, "campaign": row.group_id}[boost["kind"]] == boost["value"])


class Field:
    """All the rows that an audit covers, each with its parts in some boosts."""

    def __init__(self, session: Session, audit: Audit, boosts: Sequence[Mapping[str, Any]]) -> None:
        kinds, numbers = {boost["kind"] for boost in boosts}, array("d")
        for row in draws.candidates(session, audit, columns="column" in kinds, languages="language" in kinds):
            numbers.extend((row.row_id, row.first_audit_id, row.in_scope, *(part_in(b, row) for b in boosts)))
        table = np.asarray(numbers).reshape(-1, 3 + len(boosts))
        self._ids, self._newest = table[:, 0].astype(int), table[:, 1] == audit.id
        self.in_scope, self.parts = table[:, 2] > 0, table[:, 3:]
        self._session, self._audit = session, audit

    def parts_of(self, row_id: int) -> list[float]:
        return self.parts[np.searchsorted(self._ids, row_id)].tolist()

    def draw_on(self, kept: Sequence[Timed], *, extending: bool = False) -> None:
        """Store an order that goes on from `kept`. Rows that an extension adds are drawn from the start."""
        audit, boosts = self._audit, boosts_of(self._audit)
        random = np.random.default_rng([audit.seed, audit.rows, len(boosts), len(kept)])
        waiting, times = ~np.isin(self._ids, [one.row_id for one in kept]), np.full(len(self._ids), np.inf)
        late = self._newest & extending
        for rows, since in ((waiting & ~late, kept[-1].time if kept else 0.0), (late, 0.0)):
            times[rows] = oversampling.times(self.parts[rows], boosts, since, random)
        order = np.argsort(times)[: waiting.sum()]
        # Excluded rows take their turns too, so that the order still holds if they are brought back.
        order = order[np.cumsum(self.in_scope[order]) <= MOST_DRAWS]
        fresh = map(Timed, times[order].tolist(), self._ids[order].tolist(), self.parts[order].tolist())
        # Where the fresh rows were cut short, the order is not known beyond them.
        end = times[order[-1]] if len(order) < waiting.sum() else np.inf
        draws.replace(self._session, audit, sorted(one for one in (*kept, *fresh) if one.time <= end))


def timed(session: Session, audit: Audit) -> list[Timed]:
    """The audit's order so far. A simple random one is given the times that it would have had."""
    found = draws.stored(session, audit)
    if found and found[0].time is None:
        times = oversampling.plain_times(len(found), audit.rows).tolist()
        return [Timed(time, one.row_id, []) for time, one in zip(times, found, strict=True)]
    return [Timed(*one) for one in found]


def begun(session: Session, audit: Audit) -> int:
    """How many places of the order must stay for the labels so far to count.

    After an extension they lie scattered among open rows. A stray one far down is not worth the wait.
    """
    places, worth, best, seen = 0, 0, 0, set()
    for row in audits.drawn(session, audit):
        if row.text_id not in seen:
            seen.add(row.text_id)
            worth += -1 if row.state == "open" else 10
        if row.state != "open" and worth >= best:
            places, best = row.place + 1, worth
    return places
