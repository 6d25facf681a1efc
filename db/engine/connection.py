"""Opening the database, and its transactions."""

import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, TypeAlias

from sqlalchemy import URL, Engine, Select
from sqlalchemy.exc import DBAPIError, OperationalError
from sqlalchemy.orm import Session

from db.engine import sqlite
from db.engine.disposable import Disposable
from db.engine.errors import BusyError, RebuiltError, trouble
from db.models.base import Live

# The newest migration. Knowing it spares each command the import of Alembic.
FORMAT = "0008"
LIVE_FILE = "live.sqlite"
# Long, because an import holds the write lock until its last row.
_WAIT_SECONDS = 3600.0
_LIVE_WAIT_SECONDS = 60.0

Query: TypeAlias = "Select[*tuple[Any, ...]]"


class _Transactions:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.shared = engine.dialect.name == "postgresql"
        self._turn = threading.Lock()

    @contextmanager
    def read(self) -> Iterator[Session]:
        """One consistent view, which blocks no writer."""
        with Session(self.engine, expire_on_commit=False) as session:
            yield session

    @contextmanager
    def _write(self, turn: threading.Lock, locks: tuple[str, ...], wait: float) -> Iterator[Session]:
        # This process's writers queue here, so that they hold no connection while they wait.
        deadline = time.monotonic() + wait
        if not turn.acquire(timeout=wait):
            raise BusyError
        try:
            left = max(deadline - time.monotonic(), 0.05)
            # A writer must see what was committed while it waited, which a snapshot would hide.
            options = {"isolation_level": "READ COMMITTED"} if self.shared else {"write_wait": left}
            with Session(self.engine, expire_on_commit=False) as session:
                connection = session.connection(execution_options=options)
                if self.shared:
                    from db.engine import postgresql

                    postgresql.begin_writing(connection, locks, left)
                    session.info["lacks_labels"] = "labels" not in locks
                yield session
                session.commit()
        except OperationalError as error:
            if trouble(error) == "busy":
                raise BusyError from error
            raise
        finally:
            turn.release()


class LiveDatabase(_Transactions):
    """Heartbeats, claims and sign-ins, which must not wait for an import."""

    def write(self, wait: float = _LIVE_WAIT_SECONDS) -> AbstractContextManager[Session]:
        return self._write(self._turn, ("live",), wait)


class _LiveFile(LiveDatabase):
    """On SQLite. A transaction that meets damage fails, and the next one finds a new file."""

    def __init__(self, path: Path) -> None:
        self._file = Disposable(path, Live.metadata)
        super().__init__(self._file.engine())

    @contextmanager
    def read(self) -> Iterator[Session]:
        with self._mending(), super().read() as session:
            yield session

    @contextmanager
    def write(self, wait: float = _LIVE_WAIT_SECONDS) -> Iterator[Session]:
        with self._mending(), super().write(wait) as session:
            yield session

    @contextmanager
    def _mending(self) -> Iterator[None]:
        before = self._file.inode()
        try:
            yield
        except (DBAPIError, TypeError, ValueError) as error:
            if trouble(error) in ("busy", "full"):
                raise
            self.engine.dispose()  # a connection may keep a garbled page of a file that is sound
            if self._file.mend() != before and before:
                raise RebuiltError from error
            raise


class Database(_Transactions):
    """A SQLite file, or a PostgreSQL database, which other machines can share."""

    def __init__(self, place: Path | URL) -> None:
        if isinstance(place, URL):
            from db.engine import postgresql

            super().__init__(postgresql.engine(place))
            self.url = place
            self.live = LiveDatabase(self.engine)
            self._labels_turn = threading.Lock()
        else:
            super().__init__(sqlite.engine(place))
            self.url = self.engine.url
            self.live = _LiveFile(place.with_name(LIVE_FILE))
            self._labels_turn = self._turn

    def write(self, wait: float = _WAIT_SECONDS) -> AbstractContextManager[Session]:
        """All or nothing, one writer at a time, and on the disk once the block ends.

        Raises `BusyError` if its turn has not come after `wait` seconds.
        """
        return self._write(self._turn, ("rows", "labels"), wait)

    def write_rows(self, wait: float = _WAIT_SECONDS) -> AbstractContextManager[Session]:
        """For an import. On PostgreSQL, `write_labels` goes on beside it until it calls `hold_labels`."""
        return self._write(self._turn, ("rows",), wait)

    def write_labels(self, wait: float = _WAIT_SECONDS) -> AbstractContextManager[Session]:
        """For recording labels, and nothing else."""
        return self._write(self._labels_turn, ("labels",), wait)

    def compact(self) -> bool:
        """Leave nothing that was deleted in SQLite's files. PostgreSQL's own vacuum sees to that."""
        return self.shared or sqlite.compact(self.engine)

    def close(self) -> None:
        self.live.engine.dispose()
        self.engine.dispose()


def hold_labels(session: Session) -> None:
    """From here to its end, this transaction is the only writer."""
    if session.info.pop("lacks_labels", False):
        from db.engine import postgresql

        postgresql.hold(session.connection(), "labels")
