"""The order in which an audit takes its rows. Until it oversamples, a prefix is a simple random sample."""

import hashlib
import heapq
import random
from collections.abc import Collection, Iterable, Iterator

from sqlalchemy.orm import Session

from app.services import audit_race
from app.services.audit_race import MOST_DRAWS
from db import audits
from db.models import Audit


def begin(session: Session, target_id: int, analyst: str, seed: int | None = None) -> Audit:
    """Draw from all of the rows in scope. An earlier audit's rows keep their order among the new ones."""
    earlier = audits.current(session, target_id)
    audit = audits.add(session, target_id, _seed(earlier, seed), analyst)
    if earlier and earlier.boosts:
        audit.file, audit.boosts = earlier.file, earlier.boosts
        field = audit_race.Field(session, audit, audit.boosts)
        field.draw_on(audit_race.timed(session, earlier), extending=True)
        return audit
    order = _shuffled(audits.frame(session, audit, only_new=True), audit.seed, MOST_DRAWS)
    if earlier:
        audit.file = earlier.file
        sizes = [earlier.rows, audit.rows - earlier.rows]
        chance = random.Random(f"{audit.seed}:{audit.rows}")
        order = list(_merged([audits.order(session, earlier), order], sizes, chance))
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


def _merged(orders: list[list[int]], sizes: list[int], chance: random.Random) -> Iterator[int]:
    """The start of a random order of two sets' union, from the start of a random order of each."""
    parts, left = [iter(order) for order in orders], list(sizes)
    while sum(left):
        side = chance.randrange(sum(left)) >= left[0]
        if (row_id := next(parts[side], None)) is None:
            return
        left[side] -= 1
        yield row_id
