"""Statements over more values than the database takes as the parameters of one."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from sqlalchemy import bindparam, insert, update
from sqlalchemy.orm import Session

from db.engine.batches import batches
from db.engine.connection import Query


def select_in(session: Session, query: Query, column: Any, values: Iterable[Any]) -> Iterator[Any]:
    """The query's rows whose `column` holds one of the values. An order or limit holds within each batch."""
    for batch in batches(values):
        yield from session.execute(query.where(column.in_(batch)))


def insert_all(session: Session, table: Any, rows: Iterable[dict[str, Any]]) -> None:
    for batch in batches(rows, 10_000):
        session.connection().execute(insert(table), batch)


def update_all(
    session: Session, table: Any, target_id: int, names: Sequence[str], values: Iterable[Sequence[Any]]
) -> None:
    """Update many of a target's rows or texts. The first of the named columns identifies each one."""
    bound = [f"new_{name}" for name in names]
    statement = (
        update(table)
        .where(table.target_id == target_id, getattr(table, names[0]) == bindparam(bound[0]))
        .values({name: bindparam(new) for name, new in zip(names[1:], bound[1:], strict=True)})
    )
    for batch in batches(values, 10_000):
        session.connection().execute(statement, [dict(zip(bound, one, strict=True)) for one in batch])
