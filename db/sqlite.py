"""SQLite: a file with a write-ahead log, which itself lets in one writer at a time."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sqlalchemy import URL, Connection, Engine, NullPool, create_engine, event

from db.errors import trouble

_READ_WAIT_SECONDS = 60  # a reader waits only while another process recovers the log after a crash
_CACHE = "cache_size=-65536"
_PRAGMAS = (
    "journal_mode=WAL",
    "foreign_keys=ON",
    _CACHE,
    "journal_size_limit=67108864",  # or the log stays as large as the largest import
)


def engine(path: Path, *, durable: bool = True) -> Engine:
    made = create_engine(URL.create("sqlite", database=str(path)), max_overflow=-1)

    @event.listens_for(made, "connect")
    def configure(connection: sqlite3.Connection, _record: object) -> None:
        connection.isolation_level = None  # `_begin` opens transactions, not the driver
        connection.execute(f"PRAGMA busy_timeout={_READ_WAIT_SECONDS * 1000}")
        for pragma in (*_PRAGMAS, f"synchronous={'FULL' if durable else 'NORMAL'}"):
            connection.execute(f"PRAGMA {pragma}")
        # SQLite's own lower() knows ASCII only, and a search for "é" should find "É".
        connection.create_function("lower", 1, lambda value: value and value.lower(), deterministic=True)

    event.listen(made, "begin", _begin)
    return made


@contextmanager
def looking(path: Path) -> Iterator[Connection]:
    """A connection that leaves the file as it is, to the byte."""
    # The last writable connection to close would empty a log into the file. A read-only one would make a log.
    mode = "ro" if path.with_name(f"{path.name}-wal").exists() else "rw"

    def connect() -> sqlite3.Connection:
        return sqlite3.connect(f"{path.as_uri()}?mode={mode}", uri=True, timeout=_READ_WAIT_SECONDS)

    with create_engine("sqlite://", creator=connect, poolclass=NullPool).connect() as connection:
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
