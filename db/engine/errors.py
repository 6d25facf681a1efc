"""What can go wrong with a database, in the same terms for SQLite and PostgreSQL."""

import errno
import sqlite3
from typing import Literal

from sqlalchemy import exc

Trouble = Literal["busy", "full", "away", "crowded", "changed", "damaged", "rebuilt", "gone"]

SQLITE_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_SQLITE: dict[int, Trouble] = {
    sqlite3.SQLITE_BUSY: "busy",
    sqlite3.SQLITE_FULL: "full",
    # What a full disk gives when it is the write-ahead log or its index that cannot grow.
    sqlite3.SQLITE_IOERR_SHMSIZE: "full",
    sqlite3.SQLITE_IOERR_WRITE: "full",
    sqlite3.SQLITE_READONLY: "full",
    # In the file that holds the labels, these become a `DamagedError`. Any other file is disposable.
    **dict.fromkeys(SQLITE_DAMAGE, "rebuilt"),
}
# By the start of the SQLSTATE: appendix A of PostgreSQL's manual.
_POSTGRESQL: dict[str, Trouble] = {
    "55P03": "busy",
    "40P01": "busy",
    "53100": "full",
    "53300": "crowded",
    "08": "away",
    "57P0": "away",
    "25P03": "away",  # the server ended a transaction whose process had frozen
    "XX001": "damaged",
    "XX002": "damaged",
}


class BusyError(Exception):
    """Another writer did not finish in time. Nothing was stored."""


class ChangedError(Exception):
    """The file changed while it was read without a lock, so what was read may not be one moment."""


class DamagedError(Exception):
    """The SQLite file that holds the labels cannot be read. Its argument is the path."""


class RebuiltError(Exception):
    """A disposable file was damaged, and has been made again. Nothing was stored."""


class NewerFormatError(Exception):
    """The database was written by a later release."""


class UnfitError(Exception):
    """The database cannot hold a workspace. The message says why."""


_CLASSES: dict[type, Trouble] = {
    BusyError: "busy",
    ChangedError: "changed",
    DamagedError: "damaged",
    RebuiltError: "rebuilt",
    exc.TimeoutError: "crowded",
    exc.NoResultFound: "gone",
}


def trouble(error: BaseException) -> Trouble | None:
    cause = getattr(error, "orig", None) or error
    if type(cause) in _CLASSES:
        return _CLASSES[type(cause)]
    if isinstance(cause, OSError):
        return "full" if cause.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) else None
    if code := getattr(cause, "sqlite_errorcode", None):
        return _SQLITE.get(code) or _SQLITE.get(code & 0xFF)
    if state := getattr(cause, "sqlstate", None):
        return next((kind for start, kind in _POSTGRESQL.items() if state.startswith(start)), None)
    # A connection that failed or broke has no SQLSTATE, as no answer came from the server.
    if type(cause).__module__.startswith("psycopg") and isinstance(error, exc.OperationalError):
        return "crowded" if "too many" in str(cause) or "slots are reserved" in str(cause) else "away"
    return None


def is_passing(error: BaseException) -> bool:
    """Whether the same work may succeed later."""
    return trouble(error) not in (None, "damaged", "gone")
