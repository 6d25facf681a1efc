"""SQLite: a file with a write-ahead log, which itself lets in one writer at a time."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path, PurePath
from typing import Any
from urllib.parse import quote
from weakref import WeakSet

from sqlalchemy import URL, Connection, Engine, NullPool, create_engine, event
from sqlalchemy.engine import ExceptionContext
from sqlalchemy.pool import ConnectionPoolEntry

from db.engine.errors import SQLITE_DAMAGE, ChangedError, DamagedError, UnfitError, trouble

OLDEST = (3, 35)  # the first with RETURNING, which DBOS needs
_READ_WAIT_SECONDS = 60  # a reader waits only while another process recovers the log after a crash
_CACHE = "cache_size=-65536"
_PRAGMAS = (
    "journal_mode=WAL",
    "foreign_keys=ON",
    _CACHE,
    "journal_size_limit=67108864",  # or the log stays as large as the largest import
)


class _ReadOnly(sqlite3.Connection):
    """For a disk that takes no writes."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.modified: int | None = None  # the file's time, if no lock keeps a writer from changing it
        self._cursors: WeakSet[sqlite3.Cursor] = WeakSet()

    def cursor(self, *arguments: Any, **options: Any) -> Any:
        self._cursors.add(made := super().cursor(*arguments, **options))
        return made

    def close(self) -> None:
        # A cursor would keep it open, and with it the log's index read-only for the whole process.
        for cursor in self._cursors:
            cursor.close()
        self._cursors.clear()
        super().close()


def check_version() -> None:
    """Also for a workspace on PostgreSQL, as a command keeps its queue in SQLite."""
    if sqlite3.sqlite_version_info < OLDEST:
        raise UnfitError(
            f"this Python has SQLite {sqlite3.sqlite_version}, and Stancelab needs {OLDEST[0]}.{OLDEST[1]} "
            "or later. Install Stancelab with a Python that brings its own, such as uv's or conda-forge's"
        )


def uri(path: PurePath) -> str:
    """Not `as_uri`, which makes a network share's server the URI's host. SQLite refuses any host."""
    return f"file:{quote(os.fsencode(path), safe='')}"


def engine(path: Path) -> Engine:
    """For the file that holds the labels."""
    made = _guarded(pool(path), path)
    event.listen(made, "do_connect", lambda *_: _or_read_only(path, lambda: connect(path)))

    @event.listens_for(made, "checkin")
    def forget(connection: object, entry: ConnectionPoolEntry) -> None:
        if isinstance(connection, _ReadOnly):  # the next transaction may find room
            entry.invalidate()

    return made


def pool(path: Path) -> Engine:
    """The caller says how it connects."""
    made = create_engine(URL.create("sqlite", database=str(path)), max_overflow=-1)
    event.listen(made, "begin", _begin)
    return made


def connect(path: Path, *, durable: bool = True) -> sqlite3.Connection:
    return _open(path, "mode=rwc", *_PRAGMAS, f"synchronous={'FULL' if durable else 'NORMAL'}")


def _open(
    path: Path, options: str, *pragmas: str, kind: type[sqlite3.Connection] = sqlite3.Connection
) -> sqlite3.Connection:
    connection = sqlite3.connect(
        f"{uri(path)}?{options}",
        uri=True,
        timeout=_READ_WAIT_SECONDS,
        isolation_level=None,  # `_begin` opens transactions, not the driver
        check_same_thread=False,
        factory=kind,
    )
    try:
        for pragma in pragmas:
            connection.execute(f"PRAGMA {pragma}")
    except BaseException:
        connection.close()
        raise
    # SQLite's own lower() knows ASCII only, and a search for "é" should find "É".
    connection.create_function("lower", 1, lambda value: value and value.lower(), deterministic=True)
    return connection


def _or_read_only(path: Path, usual: Callable[[], sqlite3.Connection]) -> sqlite3.Connection:
    """Even to read, SQLite makes a log and its index beside the file: see sqlite.org/wal.html."""
    try:
        return usual()
    except sqlite3.OperationalError as error:
        if not path.exists() or not (trouble(error) == "full" or _code(error) == sqlite3.SQLITE_CANTOPEN):
            raise
    modified, log = path.stat().st_mtime_ns, path.with_name(f"{path.name}-wal")
    logged = log.exists() and log.stat().st_size > 0
    # An immutable file needs neither, but is read without the labels that are still in its log.
    options = "mode=ro&readonly_shm=1" if logged else "immutable=1"
    connection = _open(path, options, _CACHE, "temp_store=MEMORY", kind=_ReadOnly)
    assert isinstance(connection, _ReadOnly)
    connection.modified = None if logged else modified
    return connection


def _guarded(made: Engine, path: Path) -> Engine:
    @event.listens_for(made, "handle_error")
    def explain(context: ExceptionContext) -> None:
        # SQLite's own error does not say which file it means, and only this one calls for a backup.
        if _code(context.original_exception) in SQLITE_DAMAGE:
            raise DamagedError(path)
        if _code(context.original_exception) == sqlite3.SQLITE_READONLY:
            context.is_disconnect = True  # the connection would stay so after the disk has recovered

    @event.listens_for(made, "rollback")
    def check_unchanged(connection: Connection) -> None:
        own = None if connection.invalidated else connection.connection.dbapi_connection
        if isinstance(own, _ReadOnly) and own.modified not in (None, path.stat().st_mtime_ns):
            connection.invalidate()
            raise ChangedError

    return made


def _code(error: BaseException) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


@contextmanager
def looking(path: Path) -> Iterator[Connection]:
    """A connection that leaves the file as it is, to the byte."""
    # The last writable connection to close would empty a log into the file. A read-only one would make a log.
    mode = "ro" if path.with_name(f"{path.name}-wal").exists() else "rw"
    creator = partial(_or_read_only, path, lambda: _open(path, f"mode={mode}", "schema_version"))
    with _guarded(
        create_engine("sqlite://", creator=creator, poolclass=NullPool), path
    ).connect() as connection:
        connection.exec_driver_sql("BEGIN")
        yield connection


@contextmanager
def building(path: Path) -> Iterator[Connection]:
    """A new file that nobody else sees, and that is thrown away on a failure. So it needs no log."""
    path.unlink(missing_ok=True)
    with create_engine(URL.create("sqlite", database=str(path)), poolclass=NullPool).connect() as connection:
        for pragma in ("journal_mode=OFF", "synchronous=OFF", _CACHE):
            connection.exec_driver_sql(f"PRAGMA {pragma}")
        yield connection
        connection.commit()
        connection.exec_driver_sql("PRAGMA journal_mode=WAL")


def compact(made: Engine) -> bool:
    """Rewrite the file, and empty its log. False if the disk is too full, or others keep the file busy."""
    with closing(made.raw_connection()) as connection:
        cursor = connection.cursor()
        try:
            cursor.execute(f"PRAGMA busy_timeout={_READ_WAIT_SECONDS * 1000}")
            cursor.execute("VACUUM")
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        except sqlite3.OperationalError:
            return False
        [(busy, *_)] = cursor.fetchall()
    return not busy


def is_open_elsewhere(path: Path) -> bool:
    """With a write-ahead log, even an idle connection holds a lock that keeps out an exclusive one."""
    with closing(sqlite3.connect(path, timeout=2, isolation_level=None)) as connection:
        try:
            connection.executescript("PRAGMA locking_mode=EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")
        except sqlite3.DatabaseError as error:
            return trouble(error) == "busy"
    return False


def _begin(connection: Connection) -> None:
    wait = connection.get_execution_options().get("write_wait")
    connection.exec_driver_sql(f"PRAGMA busy_timeout={1000 * (wait or _READ_WAIT_SECONDS):.0f}")
    # A deferred transaction that later writes fails at once if another writer came between.
    connection.exec_driver_sql("BEGIN IMMEDIATE" if wait else "BEGIN")
