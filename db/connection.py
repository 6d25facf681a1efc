"""Opening the database, and its transactions."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

from sqlalchemy import URL, Connection, Select, create_engine, event, inspect, text
from sqlalchemy.orm import Session

# The newest migration. Knowing it spares each command the import of Alembic.
FORMAT = "0003"
# Long, because an import holds the write lock until its last row.
_LOCK_WAIT_SECONDS = 900

Query: TypeAlias = "Select[*tuple[Any, ...]]"


class NewerFormatError(Exception):
    """The database was written by a later release."""


class Database:
    def __init__(self, path: Path) -> None:
        self.engine = create_engine(
            URL.create("sqlite", database=str(path)),
            connect_args={"timeout": _LOCK_WAIT_SECONDS},
            max_overflow=-1,
        )
        event.listen(self.engine, "connect", _configure)
        event.listen(self.engine, "begin", _begin)

    @contextmanager
    def read(self) -> Iterator[Session]:
        """One consistent view, which blocks no writer."""
        with Session(self.engine, expire_on_commit=False) as session:
            yield session

    @contextmanager
    def write(self) -> Iterator[Session]:
        """All or nothing, one writer at a time, and on the disk once the block ends."""
        with Session(self.engine.execution_options(writing=True), expire_on_commit=False) as session:
            yield session
            session.commit()

    def migrate(self) -> None:
        with self.engine.connect() as connection:
            found = _format(connection)
        if found == FORMAT:
            return
        if found is not None and found > FORMAT:
            raise NewerFormatError(found)

        from alembic import command
        from alembic.config import Config

        config = Config()
        config.set_main_option("script_location", "db:migrations")
        with self.write() as session:
            config.attributes["connection"] = session.connection()
            command.upgrade(config, "head")


def _format(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.scalar(text("SELECT version_num FROM alembic_version"))


def _configure(connection: sqlite3.Connection, _record: object) -> None:
    connection.isolation_level = None  # `_begin` opens transactions, not the driver
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "cache_size=-65536"):
        connection.execute(f"PRAGMA {pragma}")
    # SQLite's own lower() knows ASCII only, and a search for "é" should find "É".
    connection.create_function("lower", 1, lambda value: value and value.lower(), deterministic=True)


def _begin(connection: Connection) -> None:
    # A deferred transaction that later writes fails at once if another writer came between.
    writing = connection.get_execution_options().get("writing")
    connection.exec_driver_sql("BEGIN IMMEDIATE" if writing else "BEGIN")
