"""SQLite: a file with a write-ahead log, which itself lets in one writer at a time."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sqlalchemy import URL, Connection, Engine, NullPool, create_engine, event
from sqlalchemy.engine import ExceptionContext

from db.errors import SQLITE_DAMAGE, DamagedError, trouble

_READ_WAIT_SECONDS = 60  # a reader waits only while another process recovers the log after a crash
_CACHE = "cache_size=-65536"
_PRAGMAS = (
    "journal_mode=WAL",
    "foreign_keys=ON",
    _CACHE,
    "journal_size_limit=67108864",  # or the log stays as large as the largest import
)


def engine(path: Path) -> Engine:
    """For the file that holds the labels."""
    made = _naming_damage(pool(path), path)
    event.listen(made, "do_connect", lambda *_: connect(path))
    return made


def pool(path: Path) -> Engine:
    """The caller says how it connects."""
    made = create_engine(URL.create("sqlite", database=str(path)), max_overflow=-1)
    event.listen(made, "begin", _begin)
    return made


def connect(path: Path, *, durable: bool = True) -> sqlite3.Connection:
    return _open(path, "mode=rwc", *_PRAGMAS, f"synchronous={'FULL' if durable else 'NORMAL'}")


def _open(path: Path, options: str, *pragmas: str) -> sqlite3.Connection:
    connection = sqlite3.connect(
        f"{path.absolute().as_uri()}?{options}",
        uri=True,
        timeout=_READ_WAIT_SECONDS,
        isolation_level=None,  # `_begin` opens transactions, not the driver
        check_same_thread=False,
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


def _naming_damage(made: Engine, path: Path) -> Engine:
    """SQLite's own error does not say which file it means, and only this one calls for a backup."""

    @event.listens_for(made, "handle_error")
    def name(context: ExceptionContext) -> None:
        if getattr(context.original_exception, "sqlite_errorcode", 0) & 0xFF in SQLITE_DAMAGE:
            raise DamagedError(path)

    return made


@contextmanager
def looking(path: Path) -> Iterator[Connection]:
    """A connection that leaves the file as it is, to the byte."""
    # The last writable connection to close would empty a log into the file. A read-only one would make a log.
    mode = "ro" if path.with_name(f"{path.name}-wal").exists() else "rw"
    made = create_engine("sqlite://", creator=lambda: _open(path, f"mode={mode}"), poolclass=NullPool)
    with _naming_damage(made, path).connect() as connection:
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
