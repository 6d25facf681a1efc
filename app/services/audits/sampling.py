"""The order in which an audit takes its rows, and how many rows each of them stands for.

Any prefix of the order is a simple random sample, until the audit oversamples. From then on the order is
drawn by `stance_engine.prevalence.oversampling`, and the rows that were drawn before still count.
"""

import hashlib
import heapq
import random
from array import array
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from math import inf
from typing import Any

import numpy as np
from sqlalchemy.orm import Session

from db.labelling import audits
from db.labelling.audits import Drawn, Timed
from db.modelling.text_weights import Size
from db.models import Audit
from stance_engine.prevalence import oversampling
from stance_engine.prevalence.intervals import Weights
from stance_engine.prevalence.oversampling import Boost

# Enough for an interval of one point either way.
MOST_DRAWS = 10_000

# The kind of oversampling that gives a lone text as many draws as a whole campaign.
EVEN_GROUPS = "groups"


def begin(session: Session, target_id: int, analyst: str, seed: int | None = None) -> Audit:
    """Draw from all of the rows in scope. An earlier audit's rows keep their order among the new ones."""
    earlier = audits.current(session, target_id)
    audit = audits.add(session, target_id, _seed(earlier, seed), analyst)
    if earlier and earlier.boosts:
        audit.file, audit.boosts = earlier.file, earlier.boosts
        Field(session, audit, audit.boosts).draw_on(timed(session, earlier), extending=True)
        return audit
    order = _shuffled(audits.frame(session, audit, only_new=True), audit.seed, MOST_DRAWS)
    if earlier:
        audit.file = earlier.file
        sizes = [earlier.rows, audit.rows - earlier.rows]
        generator = random.Random(f"{audit.seed}:{audit.rows}")
        order = list(_merged([audits.order(session, earlier), order], sizes, generator))
    audits.draw(session, audit, order)
    return audit


def adopt(
    session: Session,
    target_id: int,
    analyst: str,
    file: str,
    row_ids: Collection[int],
    without: Collection[int] = (),
) -> Audit:
    """Begin with rows that were drawn elsewhere, and go on with a draw from the rest."""
    audit = audits.add(session, target_id, _seed(audits.current(session, target_id)), analyst, without)
    audit.file = file
    audits.uncover_excluded(session, audit)
    # Shuffled too, as a file may be sorted by stance.
    given = (row for row in audits.frame(session, audit) if row[0] in row_ids)
    order = _shuffled(given, audit.seed, len(row_ids))
    rest = (row for row in audits.frame(session, audit) if row[0] not in row_ids)
    audits.draw(session, audit, order + _shuffled(rest, audit.seed, MOST_DRAWS))
    return audit


def _seed(earlier: Audit | None, wanted: int | None = None) -> int:
    """A target keeps its seed, so that nobody can draw until the figure pleases."""
    return earlier.seed if earlier else random.randrange(1_000_000) if wanted is None else wanted


def _shuffled(rows: Iterable[tuple[int, str]], seed: int, limit: int) -> list[int]:
    keyed = (
        (hashlib.blake2b(f"{seed}:{row_id}:{stem}".encode(), digest_size=8).digest(), row_id)
        for row_id, stem in rows
    )
    return [row_id for _, row_id in heapq.nsmallest(limit, keyed)]


def _merged(orders: list[list[int]], sizes: list[int], generator: random.Random) -> Iterator[int]:
    """The start of a random order of two sets' union, from the start of a random order of each."""
    parts, left = [iter(order) for order in orders], list(sizes)
    while sum(left):
        side = generator.randrange(sum(left)) >= left[0]
        if (row_id := next(parts[side], None)) is None:
            return
        left[side] -= 1
        yield row_id


def part_in(boost: Mapping[str, Any], row: Any) -> float:
    """How much the row belongs to an oversampled group. It is a row of `audits.draw_candidates`."""
    if boost["kind"] == EVEN_GROUPS:
        return float(row.part)
    if boost["kind"] == "column":
        return float(row.extra.get(boost["column"], "").strip() == boost["value"])
    return float({"language": row.language, "campaign": row.group_id}[boost["kind"]] == boost["value"])


class Field:
    """The sampling frame: all the rows that an audit covers, each with its part in each oversampled group."""

    def __init__(self, session: Session, audit: Audit, boosts: Sequence[Mapping[str, Any]]) -> None:
        kinds, numbers = {boost["kind"] for boost in boosts}, array("d")
        columns, languages = "column" in kinds, "language" in kinds
        for row in audits.draw_candidates(session, audit, columns=columns, languages=languages):
            numbers.extend((row.row_id, row.first_audit_id, row.in_scope, *(part_in(b, row) for b in boosts)))
        table = np.asarray(numbers).reshape(-1, 3 + len(boosts))
        self._ids, self._newest = table[:, 0].astype(int), table[:, 1] == audit.id
        self.in_scope, self.parts = table[:, 2] > 0, table[:, 3:]
        self._session, self._audit = session, audit

    def parts_of(self, row_id: int) -> list[float]:
        return self.parts[np.searchsorted(self._ids, row_id)].tolist()

    def draw_on(self, kept: Sequence[Timed], *, extending: bool = False) -> None:
        """Store an order that goes on from `kept`. Rows that an extension adds are drawn from the start."""
        audit, boosts = self._audit, _boosts_of(self._audit)
        generator = np.random.default_rng([audit.seed, audit.rows, len(boosts), len(kept)])
        waiting, times = ~np.isin(self._ids, [one.row_id for one in kept]), np.full(len(self._ids), np.inf)
        late = self._newest & extending
        for rows, since in ((waiting & ~late, last_time(kept)), (late, 0.0)):
            times[rows] = oversampling.times(self.parts[rows], boosts, since, generator)
        order = np.argsort(times)[: waiting.sum()]
        # Excluded rows take their turns too, so that the order still holds if they are brought back.
        order = order[np.cumsum(self.in_scope[order]) <= MOST_DRAWS]
        fresh = map(Timed, times[order].tolist(), self._ids[order].tolist(), self.parts[order].tolist())
        # Where the fresh rows were cut short, the order is not known beyond them.
        end = times[order[-1]] if len(order) < waiting.sum() else np.inf
        audits.replace_draws(self._session, audit, sorted(one for one in (*kept, *fresh) if one.time <= end))


def timed(session: Session, audit: Audit) -> list[Timed]:
    """The audit's order so far. A simple random one is given the times that it would have had."""
    found = audits.stored_draws(session, audit)
    if found and found[0].time is None:
        times = oversampling.plain_times(len(found), audit.rows).tolist()
        return [Timed(time, one.row_id, []) for time, one in zip(times, found, strict=True)]
    return [Timed(*one) for one in found]


def begun(session: Session, audit: Audit) -> list[Timed]:
    """The beginning of the order, as far as it must be kept for the labels so far to count.

    After an extension they lie scattered among open rows. A stray one far down is not worth the wait.
    """
    places, worth, best, seen = 0, 0, 0, set()
    for row in audits.drawn(session, audit):
        if row.text_id not in seen:
            seen.add(row.text_id)
            worth += -1 if row.state == "open" else 10
        if row.state != "open" and worth >= best:
            places, best = row.place + 1, worth
    return timed(session, audit)[:places]


def last_time(order: Sequence[Timed]) -> float:
    return order[-1].time if order else 0.0


def _boosts_of(audit: Audit) -> list[Boost]:
    return [
        Boost(one["factor"], one["start"], inf if one["end"] is None else one["end"]) for one in audit.boosts
    ]


def oversampled(audit: Audit, sample: Sequence[Drawn]) -> list[str]:
    """In words, what was oversampled while these rows were drawn."""
    time = (sample[-1].time or 0) if sample else 0
    spans = zip(audit.boosts, _boosts_of(audit), strict=True)
    return list(dict.fromkeys(one["words"] for one, span in spans if span.start < min(time, span.end)))


def stands_for(audit: Audit, sample: Sequence[Drawn], parts: np.ndarray | None = None) -> np.ndarray:
    """The inverse probability of being in an oversampled sample, for its rows or any with these parts."""
    asked = np.array([row.parts for row in sample]) if parts is None else parts
    return 1 / oversampling.probabilities(asked, _boosts_of(audit), sample[-1].time or 0)


def weights(audit: Audit, sample: Sequence[Drawn], covered: Size, *, per_group: bool) -> Weights | None:
    """The weights of the sample's rows, or None if every row counts the same."""
    counts = np.array([row.part if per_group else 1.0 for row in sample])
    total = covered.groups if per_group else covered.rows
    if not oversampled(audit, sample):
        each = covered.rows / max(len(sample), 1)
        return Weights(counts * each, total, each) if per_group else None
    # Per row, the least likely draw is a row that nothing oversamples. Per group, it is a lone text.
    least_likely = np.array([[per_group and one["kind"] == EVEN_GROUPS for one in audit.boosts]], float)
    return Weights(counts * stands_for(audit, sample), total, stands_for(audit, sample, least_likely)[0])
