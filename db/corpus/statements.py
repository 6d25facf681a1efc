"""Statements over more values than the database takes as the parameters of one."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from sqlalchemy import bindparam, insert, update
from sqlalchemy.orm import Session

from db.engine.batches import batches
from db.engine.connection import Query

Pair = tuple[int, int]  # a target's id, and that of one of its texts or rows
_LOOKUPS = 2000


def select_in(session: Session, query: Query, column: Any, values: Iterable[Any]) -> Iterator[Any]:
    """The query's rows whose `column` holds one of the values. An order or limit holds within each batch."""
    for batch in batches(values):
        yield from session.execute(query.where(column.in_(batch)))


def select_pairs(session: Session, query: Query, pairs: Iterable[Pair]) -> Iterator[Any]:
    """The query's rows whose first two columns hold one of the distinct pairs. One statement serves many
    small targets. An order holds within each batch."""
    first, second = query.selected_columns[:2]
    query = query.where(first.in_(bindparam("firsts")), second.in_(bindparam("seconds")))
    for batch in _crossed(sorted(pairs)):
        firsts, seconds = (sorted(set(column)) for column in zip(*batch, strict=True))
        found = session.execute(query, {"firsts": firsts, "seconds": seconds}).all()
        yield from (row for row in found if row[:2] in batch)


def _crossed(pairs: Iterable[Pair]) -> Iterator[set[Pair]]:
    """The database looks up each first value with each second one, so their product limits a batch.

    Asked for the pairs themselves, SQLite would scan the table, and PostgreSQL would plan for each.
    """
    batch, firsts, seconds = set[Pair](), set[int](), set[int]()
    for pair in pairs:
        if (len(firsts) + (pair[0] not in firsts)) * (len(seconds) + 1) > _LOOKUPS:
            yield batch
            batch, firsts, seconds = set(), set(), set()
        batch.add(pair)
        firsts.add(pair[0])
        seconds.add(pair[1])
    if batch:
        yield batch


def insert_all(session: Session, table: Any, rows: Iterable[dict[str, Any]]) -> None:
    for batch in batches(rows, 10_000):
        session.connection().execute(insert(table), batch)


def update_all(session: Session, table: Any, names: Sequence[str], values: Iterable[Sequence[Any]]) -> None:
    """Each of `values` has a row's primary key, and then its new cells in the named columns."""
    keys = [column.name for column in table.__table__.primary_key]
    bound = [f"new_{name}" for name in (*keys, *names)]
    statement = (
        update(table)
        .where(*(getattr(table, key) == bindparam(f"new_{key}") for key in keys))
        .values({name: bindparam(f"new_{name}") for name in names})
    )
    for batch in batches(values, 10_000):
        session.connection().execute(statement, [dict(zip(bound, one, strict=True)) for one in batch])
