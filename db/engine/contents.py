"""A workspace's tables as plain rows, which mean the same on either database and in any format."""

from base64 import b64decode, b64encode
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from sqlalchemy import JSON, Column, Connection, MetaData, Table, func, insert, literal, select
from sqlalchemy.schema import AddConstraint, DropConstraint

from db.models import Base, Run

_WRITTEN: dict[type, Callable[[Any], str]] = {
    datetime: datetime.isoformat,
    bytes: lambda value: b64encode(value).decode(),
}
_READ: dict[type, Callable[[Any], Any]] = {
    datetime: datetime.fromisoformat,
    bytes: lambda value: b64decode(value, validate=True),
    float: float,
}
_ROWS_AT_ONCE = 250  # a row can hold megabytes


def tables(connection: Connection) -> list[Table]:
    """As the database has them now, each after those that it refers to."""
    found = MetaData()
    found.reflect(connection, only=lambda name, _: name in Base.metadata.tables)
    for table in found.tables.values():
        for column in table.columns:
            if isinstance(column.type, JSON):
                column.type.none_as_null = bool(column.nullable)
    return found.sorted_tables


def is_blank(connection: Connection) -> bool:
    """Whether nobody has put anything in the workspace."""
    kept = (table for table in tables(connection) if table.name != "facts")
    return not any(connection.scalar(select(literal(1)).select_from(table).limit(1)) for table in kept)


def trained_runs(connection: Connection) -> list[str]:
    """The names of those that should have a model file."""
    return list(connection.scalars(select(Run.name).where(Run.trained, Run.backbone != "").order_by(Run.id)))


def rows(connection: Connection, table: Table) -> Iterator[list[Any]]:
    """In the order of the table's key, with only such values as JSON has."""
    changes = [(n, _WRITTEN[kind]) for n, kind in enumerate(map(_kind, table.columns)) if kind in _WRITTEN]
    query = select(table).order_by(*table.primary_key).execution_options(yield_per=_ROWS_AT_ONCE)
    for row in connection.execute(query):
        values = list(row)
        for place, change in changes:
            if values[place] is not None:
                values[place] = change(values[place])
        yield values


@contextmanager
def filling(connection: Connection, empty: Sequence[Table]) -> Iterator[None]:
    """Around `add`. What the rows refer to is checked at the end, and new ids then follow theirs."""
    if connection.dialect.name == "sqlite":
        yield
        if connection.exec_driver_sql("PRAGMA foreign_key_check").first():
            raise ValueError("a row refers to one that is missing")
        return
    from db.engine import postgresql

    references = [key for table in empty for key in table.foreign_key_constraints]
    for key in references:
        connection.execute(DropConstraint(key))
    yield
    for table in empty:
        postgresql.analyse(connection, table.name)
        if (counter := table.autoincrement_column) is not None:
            sequence = func.pg_get_serial_sequence(table.name, counter.name)
            connection.execute(select(func.setval(sequence, func.max(counter))))
    for key in references:
        connection.execute(AddConstraint(key))


def add(connection: Connection, table: Table, names: Sequence[str], batch: Sequence[list[Any]]) -> None:
    """Store what `rows` gave. Raises ValueError or TypeError for anything else."""
    columns = list(zip(names, zip(*batch, strict=True), strict=True))
    read = [_read(table.columns[name], values) for name, values in columns]
    connection.execute(insert(table), [dict(zip(names, row, strict=True)) for row in zip(*read, strict=True)])


def _read(column: Column[Any], values: Sequence[Any]) -> Sequence[Any]:
    kind = _kind(column)
    if kind in _READ:
        return [None if value is None else _READ[kind](value) for value in values]
    # SQLite would store a word in a column of numbers.
    if kind and not set(map(type, values)) <= {kind, type(None)}:
        raise TypeError(column.name)
    return values


def _kind(column: Column[Any]) -> type | None:
    """None: any JSON."""
    return None if isinstance(column.type, JSON) else column.type.python_type
