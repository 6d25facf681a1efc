"""The folder that holds an analyst's database, models and caches."""

from functools import cached_property
from pathlib import Path
from uuid import uuid4

from filelock import FileLock, Timeout

from app import corpus, location
from app.caching import open_cache
from app.config import Config
from app.errors import UserError
from db import facts, formats
from db.connection import FORMAT, Database
from stance_engine.cache import Cache


class Workspace:
    def __init__(self, config: Config, *, create: bool = True) -> None:
        self.config = config
        self.home = config.home
        self.db = Database(location.of(config))
        try:
            with location.opening(config):
                self._open(create)
        except BaseException:
            self.db.close()
            raise

    def _open(self, create: bool) -> None:
        found = location.peek(self.config, self.db)
        if found is None:
            location.check_vacant(self.config)
            if not create:
                raise UserError(
                    f"There is no workspace at {location.shown(self.config)}. Import a file first, "
                    f"or check {'STANCELAB_DATABASE_URL' if self.db.shared else '--home'}."
                )
        self.home.mkdir(parents=True, exist_ok=True)
        # Switching a new file to write-ahead logging does not wait for SQLite's own lock.
        with self.lock("open"):
            if found != FORMAT:
                with self.db.write() as session:
                    formats.upgrade(session.connection())
            formats.make_live_tables(self.db)
            location.note(self.config)
        corpus.catch_up(self.db)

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
        return open_cache(self.db, self.folder("cache"), int(self.config.cache_gb * 1e9))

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
