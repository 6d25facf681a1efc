"""Where a workspace's database is, and what to say when it cannot be opened. No message holds a password."""

import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path

from filelock import FileLock
from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError

from app.config import Config
from app.errors import NoWorkspaceError, UserError, describe
from app.terminal import say
from db.engine import formats, sqlite
from db.engine.connection import Database
from db.engine.errors import DamagedError, NewerFormatError, UnfitError, trouble

FILE = "stancelab.sqlite"
NOTE = "postgresql.txt"
_SCHEMES = ("postgres", "postgresql", "postgresql+psycopg", "postgresql+psycopg2")
# Patterns of libpq's message, which is not shown: a mistyped URL can put the password in the host's place.
_REFUSALS = {
    "authentication failed|no password supplied": "the server refused the user name or the password",
    'role ".*" (does not exist|is not permitted)': "the server refused the user name",
    'database ".*" does not exist': "the server has no such database. Create it first, with createdb",
    "permission denied": "this user may not connect to it",
    "pg_hba.conf": "the server's pg_hba.conf does not let this user in from this machine",
    "too many|slots are reserved": "the server has no connection to spare",
    "system is (starting|shutting|in recovery|not yet)": "the server is starting or stopping. Try again",
    "resolve host|translate host": "there is no host of that name",
    "SSL|certificate": "no encrypted connection could be agreed. Check sslmode in the URL",
    "invalid .*(option|value)": "the URL has a parameter that PostgreSQL does not know",
}


def of(config: Config) -> Path | URL:
    if config.database_url is None:
        return config.home / FILE
    written = config.database_url.get_secret_value().strip()
    try:
        url = make_url(written)
    except (ArgumentError, ValueError):
        url = None
    # A second "@", or one after the host, is a password's, and part of that would be taken for the host.
    if not url or url.drivername not in _SCHEMES or not url.database or "@" in f"{url.host}{url.database}":
        raise UserError(
            "STANCELAB_DATABASE_URL must look like postgresql://user:password@host:5432/database, "
            "with any @ or % in the password written as %40 or %25. Unset it to use SQLite."
        )
    return url.set(drivername="postgresql+psycopg")


def shown(config: Config) -> str:
    place = of(config)
    if isinstance(place, Path):
        return str(config.home)
    return URL.create(
        "postgresql", host=place.host, port=place.port, database=place.database
    ).render_as_string()


def peek(config: Config, database: Database) -> str | None:
    """The workspace's format, found without writing to it. None: there is no workspace yet."""
    if database.shared:
        with database.engine.connect() as connection:
            # A snapshot would hide the rows of a restore that it had waited for.
            return formats.of(connection.execution_options(isolation_level="READ COMMITTED"))
    if not (config.home / FILE).exists():
        return None
    # Where there are no locks, no process is making or replacing the file.
    guard = holding_still(config.home) if (config.home / "locks").is_dir() else nullcontext()
    with guard, sqlite.looking(config.home / FILE) as connection:
        return formats.of(connection)


def lock(home: Path, name: str) -> FileLock:
    """A lock that the system releases when its holder dies, however it dies."""
    (home / "locks").mkdir(parents=True, exist_ok=True)
    # Windows would delete the file on release, and a dead worker is known by its file that nobody holds.
    return FileLock(home / "locks" / f"{name}.lock", thread_local=False, preserve_lock_file=os.name == "nt")


@contextmanager
def holding_still(home: Path) -> Iterator[None]:
    """Keeps other processes from making or replacing the database. Where no lock can be made, none can."""
    with ExitStack() as held:
        with suppress(OSError):
            held.enter_context(lock(home, "open"))
        yield


def missing(config: Config) -> NoWorkspaceError:
    setting = "STANCELAB_DATABASE_URL" if config.database_url else "--home"
    return NoWorkspaceError(
        f"There is no workspace at {shown(config)}. Import a file first, or check {setting}."
    )


def check_vacant(config: Config) -> None:
    """A new workspace in another's folder would look as if all was lost, and overwrite the other's models."""
    if config.database_url and (config.home / FILE).exists():
        raise UserError(
            f"{shown(config)} is empty, and the data of {config.home} is in SQLite. To move it, run "
            "`stancelab backup FILE` without STANCELAB_DATABASE_URL, then `stancelab restore FILE` with it. "
            "To start afresh, give another --home."
        )
    if not config.database_url and (config.home / NOTE).exists():
        raise UserError(
            f"The data of {config.home} is in {(config.home / NOTE).read_text('utf-8').strip()}. "
            "Set STANCELAB_DATABASE_URL, or give another --home."
        )


def note(config: Config) -> None:
    """Record in the folder that its data is in PostgreSQL, or warn if that is recorded and SQLite is used."""
    warn_if_moved(config)
    if config.database_url and not (config.home / NOTE).exists():
        with suppress(OSError):  # a command that only reads must not fail for this
            (config.home / NOTE).write_text(f"{shown(config)}\n", "utf-8")


def warn_if_moved(config: Config) -> None:
    """Only a warning, because a laptop's own folder may once have been pointed at a team's server."""
    if not config.database_url and (config.home / NOTE).exists():
        say(
            f"STANCELAB_DATABASE_URL is not set, so this is the SQLite file in {config.home}, and not "
            f"{(config.home / NOTE).read_text('utf-8').strip()}. If that is meant, delete {NOTE} there."
        )


@contextmanager
def opening(config: Config, verb: str = "opened") -> Iterator[None]:
    name = f"The workspace {shown(config)}"
    try:
        sqlite.check_version()
        yield
    except NewerFormatError as error:
        raise UserError(f"{name} is from a newer Stancelab, and was left as it is. Upgrade.") from error
    except UnfitError as error:
        raise UserError(f"{name} cannot be {verb}: {error}.") from error
    except (OSError, DBAPIError, DamagedError) as error:
        raise UserError(f"{name} cannot be {verb}{_reason(error, config)}") from None


def _reason(error: Exception, config: Config) -> str:
    if isinstance(error, DBAPIError) and config.database_url and not getattr(error.orig, "sqlstate", None):
        known = (reason for words, reason in _REFUSALS.items() if re.search(words, str(error.orig)))
        return f": {next(known, 'the server does not answer. Check that it runs, and the URL')}."
    if trouble(error):
        return f". {describe(error)}"
    cause = getattr(error, "orig", error)
    return f": {cause.strerror if isinstance(cause, OSError) else str(cause).splitlines()[0]}."
