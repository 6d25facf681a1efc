"""The folder that holds an analyst's database, models and caches."""

from functools import cached_property
from pathlib import Path
from uuid import uuid4

from filelock import FileLock, Timeout
from sqlalchemy.exc import DatabaseError

from app.config import Config
from app.errors import UserError
from db import facts
from db.connection import Database, NewerFormatError
from stance_engine.cache import Cache


class Workspace:
    def __init__(self, config: Config, *, create: bool = True) -> None:
        self.config = config
        self.home = config.home
        database = self.home / "stancelab.sqlite"
        self.db = Database(database)
        try:
            if not create and not database.exists():
                raise UserError(
                    f"There is no workspace at {self.home}. Import a file first, or check --home."
                )
            self.home.mkdir(parents=True, exist_ok=True)
            # Switching a new file to write-ahead logging does not wait for SQLite's own lock.
            with self.lock("open"):
                self.db.migrate()
        except NewerFormatError as error:
            raise UserError(f"The workspace {self.home} is from a newer Stancelab. Upgrade.") from error
        except OSError as error:
            raise UserError(f"The workspace {self.home} cannot be opened: {error.strerror}.") from error
        except DatabaseError as error:
            raise UserError(f"The workspace {self.home} cannot be opened: {error.orig}.") from error

    @cached_property
    def identity(self) -> str:
        """Tells this workspace from others that the same browser has seen at the same address."""
        with self.db.read() as session:
            known = facts.get(session, "identity")
        if known is None:
            with self.db.write() as session:
                known = facts.get(session, "identity", uuid4().hex)
                facts.put(session, "identity", known)
        return str(known)

    @property
    def backbone(self) -> str:
        """The one that was chosen in the app, or else the one in the settings."""
        with self.db.read() as session:
            return str(facts.get(session, "backbone") or self.config.backbone)

    @cached_property
    def cache(self) -> Cache:
        return Cache(self.folder("cache"), int(self.config.cache_gb * 1e9))

    def folder(self, name: str) -> Path:
        path = self.home / name
        path.mkdir(exist_ok=True)
        return path

    def model_path(self, run_name: str) -> Path:
        return self.folder("models") / f"{run_name}.safetensors"

    def lock(self, name: str) -> FileLock:
        """A lock that the system releases when its holder dies, however it dies."""
        return FileLock(self.folder("locks") / f"{name}.lock", thread_local=False)

    def is_held(self, name: str) -> bool:
        try:
            with self.lock(name).acquire(blocking=False):
                return False
        except Timeout:
            return True
