"""Making a workspace from a backup, all or nothing."""

import hashlib
import shutil
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from uuid import uuid4

from sqlalchemy import Connection
from sqlalchemy.exc import DatabaseError, StatementError
from sqlalchemy.orm import Session

from app.config import Config
from app.errors import UserError
from app.storage import atomic, location
from app.storage.backups import staging, writing
from app.storage.backups.archive import DAMAGE, Archive, model_files
from app.terminal import Show
from db import facts, jobs
from db.engine import contents, formats, sqlite
from db.engine.connection import Database
from db.engine.errors import BusyError, DamagedError, trouble

_WAIT_SECONDS = 5


class Restore:
    """One restore. After `run`, `kept` is the path of the copy of what was replaced, if anything was."""

    def __init__(self, config: Config, archive: Archive, replace: bool, show: Show) -> None:
        self._config, self._archive, self._replace, self._show = config, archive, replace, show
        self._home, self._identity = config.home, uuid4().hex
        self.kept: Path | None = None

    def run(self) -> None:
        with closing(Database(location.of(self._config))) as database:
            with _even_if_damaged():
                location.peek(self._config, database)  # refuses a newer format before any lock is made
            if database.shared:
                self._into_postgresql(database)
            else:
                self._into_sqlite()

    def _into_sqlite(self) -> None:
        """The commit is a rename, so that even a file which SQLite cannot read can be replaced."""
        path, draft = self._home / location.FILE, self._home / staging.DRAFT
        logs = [path.with_name(f"{path.name}-{end}") for end in ("wal", "shm")]
        with location.lock(self._home, "open"):
            readable = False
            with _even_if_damaged():
                if not path.exists():
                    self._make_way(None)
                elif sqlite.is_open_elsewhere(path):
                    raise self._in_use()
                else:
                    with sqlite.looking(path) as connection:
                        self._make_way(connection)
                readable = True
            if not readable:
                self._set_aside([file for file in (path, *logs) if file.exists()] + model_files(self._home))
            with self._tidying(), sqlite.building(draft) as connection:
                self._load(connection)
            for log in logs:  # SQLite would apply an old one to the new file
                log.unlink(missing_ok=True)
            atomic.put(draft, path)
            (self._home / location.NOTE).unlink(missing_ok=True)
            staging.settle(self._home, self._identity)

    def _into_postgresql(self, database: Database) -> None:
        from db.engine import postgresql

        # The folder's models and queues are about to be replaced, and may still be a SQLite app's.
        if (path := self._home / location.FILE).exists() and sqlite.is_open_elsewhere(path):
            raise self._in_use(str(self._home))
        self._home.mkdir(parents=True, exist_ok=True)
        try:
            with database.write(_WAIT_SECONDS) as session:
                connection = session.connection()
                if postgresql.is_open_elsewhere(connection):
                    raise self._in_use()
                self._make_way(connection)
                with self._tidying():
                    if postgresql.is_open_elsewhere(connection):  # the backup may have taken minutes
                        raise self._in_use()
                    postgresql.clear(connection, formats.every_table())
                    self._load(connection)
        except BusyError:
            raise self._in_use() from None
        with database.write():
            staging.settle(self._home, self._identity)

    @contextmanager
    def _tidying(self) -> Iterator[None]:
        """A failure before the commit has replaced nothing, and must leave nothing that takes up room."""
        try:
            yield
        except BaseException:
            staging.settle(self._home, None)
            if self.kept:
                shutil.rmtree(self.kept) if self.kept.is_dir() else self.kept.unlink()
            raise

    def _make_way(self, connection: Connection | None) -> None:
        """Back up or set aside whatever the restore would replace. That takes --replace."""
        if connection is None or formats.of(connection) is None:
            staging.settle(self._home, None)
        else:
            staging.settle(self._home, facts.get(Session(connection), "identity"))
            if not contents.is_blank(connection):
                self._check_asked()
                self.kept = writing.keep(connection, self._home, "restore", self._show)
                return
        restored = self._archive.manifest.models
        if others := [path for path in model_files(self._home) if restored.get(path.name) != _digest(path)]:
            self._set_aside(others)

    def _set_aside(self, files: Sequence[Path]) -> None:
        self._check_asked()
        self.kept = writing.kept_path(self._home, "restore")
        self.kept.mkdir()
        for file in files:
            shutil.copy2(file, self.kept)

    def _check_asked(self) -> None:
        if not self._replace:
            raise UserError(
                f"There is a workspace at {location.shown(self._config)} already, or its models are in "
                f"{self._home}. Restore somewhere else, or add --replace, which backs it up first."
            )

    def _in_use(self, place: str = "") -> UserError:
        return UserError(
            f"The workspace {place or location.shown(self._config)} is in use. "
            "Stop the app, every worker and any other command, then restore."
        )

    def _load(self, connection: Connection) -> None:
        """Fill the tables as the backup's own format had them, and then run the later migrations."""
        manifest = self._archive.manifest
        staging.stage(self._home, self._archive, self._identity)
        formats.upgrade(connection, manifest.format)
        tables = contents.tables(connection)
        listed = {name: sorted(columns) for name, columns in manifest.columns.items()}
        if listed != {table.name: sorted(table.columns.keys()) for table in tables}:
            raise self._archive.damaged("its tables are not those of its format")
        done, total = 0, max(sum(manifest.rows.values()), 1)
        try:
            with contents.filling(connection, tables):
                for table in tables:
                    before = done
                    for batch in self._archive.batches(table.name):
                        contents.add(connection, table, manifest.columns[table.name], batch)
                        done += len(batch)
                        self._show("Restoring", done / total)
                    if done - before != manifest.rows[table.name]:
                        raise self._archive.damaged(f"rows of {table.name} are missing")
        except (*DAMAGE, StatementError) as error:
            if trouble(error):
                raise
            raise self._archive.damaged("its rows do not fit its tables") from None
        formats.upgrade(connection)
        with Session(connection) as session:
            # A browser keeps its unsent labels under the old identity: their ids may now mean other texts.
            facts.put(session, "identity", self._identity)
            for job in jobs.active(session):
                jobs.queue(job)
                if job.kind == "ask":  # whoever restores has not agreed to send any text away
                    job.status = "cancelled"
            session.commit()


@contextmanager
def _even_if_damaged() -> Iterator[None]:
    try:
        yield
    except (DamagedError, DatabaseError) as error:
        if trouble(error) != "damaged":
            raise


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
