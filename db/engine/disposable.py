"""A SQLite file that holds nothing worth keeping, and is made again if it is damaged or deleted."""

import sqlite3
from contextlib import suppress
from pathlib import Path
from typing import Any

from filelock import FileLock
from sqlalchemy import URL, Engine, MetaData, NullPool, create_engine, event, select
from sqlalchemy.exc import DBAPIError, DisconnectionError
from sqlalchemy.pool import ConnectionPoolEntry

from db.engine import sqlite
from db.engine.errors import trouble


class Disposable:
    """Several processes have it open. By its inode, each knows when to let go of the old file."""

    def __init__(self, path: Path, tables: MetaData) -> None:
        self.path, self._tables = path, tables
        # Never pooled, as a connection's own copy of a page would hide the damage on the disk.
        query = {"mode": "rw", "uri": "true"}
        self._checker = create_engine(
            URL.create("sqlite", database=sqlite.uri(path), query=query), poolclass=NullPool
        )

    def inode(self) -> int | None:
        with suppress(FileNotFoundError):
            return self.path.stat().st_ino
        return None

    def mend(self) -> int | None:
        """Make the file again, unless it is sound. Returns its inode."""
        if not self._is_sound():
            locks = self.path.with_name("locks")
            locks.mkdir(exist_ok=True)
            with FileLock(locks / f"{self.path.stem}.lock"):
                if not self._is_sound():  # again, as another process may have come first
                    self._rebuild()
        return self.inode()

    def engine(self) -> Engine:
        """Each of its connections is to a file that was sound when it opened, and is still in place."""
        made = sqlite.pool(self.path)

        @event.listens_for(made, "do_connect")
        def connect(_dialect: object, entry: ConnectionPoolEntry, *_: object) -> sqlite3.Connection:
            entry.info["inode"] = self.mend()
            return sqlite.connect(self.path, durable=False)

        @event.listens_for(made, "checkout")
        def check(_connection: object, entry: ConnectionPoolEntry, _proxy: Any) -> None:
            if entry.info["inode"] != self.inode():
                raise DisconnectionError

        return made

    def _is_sound(self) -> bool:
        try:
            with self._checker.connect() as connection:
                # SQLite checks its own pages, but not that a cell still holds JSON or a date.
                for table in self._tables.tables.values():
                    connection.execute(select(table)).all()
                # A file that was cut to nothing is a sound database, but has no write-ahead log.
                pragmas = ("journal_mode", "integrity_check")
                return [connection.exec_driver_sql(f"PRAGMA {p}").scalar() for p in pragmas] == ["wal", "ok"]
        except (DBAPIError, TypeError, ValueError) as error:
            if trouble(error) in ("busy", "full"):
                raise
            return False

    def _rebuild(self) -> None:
        draft = self.path.with_name(f".{self.path.name}")
        with sqlite.building(draft) as connection:
            self._tables.create_all(connection)
        for suffix in ("", "-wal", "-shm"):
            self.path.with_name(self.path.name + suffix).unlink(missing_ok=True)
        draft.replace(self.path)
