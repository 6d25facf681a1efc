"""The folder that holds an analyst's database, models and caches."""

import re
import shutil
import socket
import time
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from uuid import uuid4

from filelock import FileLock, Timeout

from app import machine
from app.config import Config
from app.storage import corpus, location
from app.storage.backups import staging
from app.terminal import progress, say
from db import facts
from db.engine import formats
from db.engine.connection import FORMAT, Database
from db.engine.shared_store import SharedStore
from stance_engine.backbone.cache import Cache
from stance_engine.settings import ACCURATE_BACKBONE

_UNUSED_SECONDS = 7 * 24 * 3600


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
                raise location.missing(self.config)
        # Switching a new file to write-ahead logging does not wait for SQLite's own lock.
        with location.holding_still(self.home) if found == FORMAT else self.lock("open"):
            if found != FORMAT:
                self._upgrade()
            if staging.left(self.home):
                with self.db.write() as session:  # waits for a restore that another machine is doing
                    staging.settle(self.home, facts.get(session, "identity"))
            if self.db.shared:  # on SQLite, these tables are made with their own file
                formats.make_live_tables(self.db)
            location.note(self.config)
            # This read also leaves a connection open, by which a restore knows that the workspace is in use.
            with self.db.read() as session:
                # Tells this workspace from others that the same browser has seen at the same address.
                self.identity = str(facts.get(session, "identity"))
        corpus.catch_up(self.db)

    def _upgrade(self) -> None:
        from app.storage.backups import writing

        with self.db.write() as session:
            found = formats.of(session.connection())  # again, as another process may have come first
            if found == FORMAT:
                return
            with progress() as show:
                backup = found and writing.keep(session.connection(), self.home, f"upgrade-{found}", show)
            try:
                formats.renew_live_tables(self.db)
                formats.upgrade(session.connection())
                facts.put(session, "identity", facts.get(session, "identity", uuid4().hex))
                if not found and not self.config.names_backbone and machine.has_cuda():
                    facts.put(session, "default backbone", ACCURATE_BACKBONE)
                session.flush()
            except BaseException:
                if backup:  # or each attempt on a full disk would leave less room for the next
                    backup.unlink()
                raise
        if backup:
            say(f"Upgraded the workspace from format {found} to {FORMAT}. Its backup is {backup}.")

    def check_writable(self) -> None:
        """For the app and the workers. A workspace opens without this, so that it can still be read."""
        with location.opening(self.config, "written to"), self.lock("open"), self.db.live.write():
            pass

    @property
    def backbone(self) -> str:
        """The one that was chosen in the app, or else the default."""
        with self.db.read() as session:
            chosen = facts.get(session, "backbone")
        return str(chosen or self.default_backbone)

    @property
    def default_backbone(self) -> str:
        """The one in the settings. If they name none: Accurate for a workspace made on CUDA, else Quick."""
        if self.config.names_backbone:
            return self.config.backbone
        with self.db.read() as session:
            return str(facts.get(session, "default backbone", self.config.backbone))

    @cached_property
    def cache(self) -> Cache:
        """Pages need the readings, whichever machine made them. Only training needs the bulky activations."""
        folder, budget = self.home / "cache", int(self.config.cache_gb * 1e9)
        if not self.db.shared:
            return Cache(folder, budget)
        # The folder may be on a network, where SQLite's locks do not keep two machines apart.
        own = folder / "machines" / re.sub(r"[^\w-]", "_", socket.gethostname())
        _forget_machines(own)
        return Cache(own, budget, SharedStore(self.db.engine, budget))

    def folder(self, name: str) -> Path:
        path = self.home / name
        path.mkdir(exist_ok=True)
        return path

    def model_path(self, run_name: str) -> Path:
        return self.folder("models") / f"{run_name}.safetensors"

    def lock(self, name: str) -> FileLock:
        return location.lock(self.home, name)

    def is_held(self, name: str) -> bool:
        try:
            with self.lock(name).acquire(blocking=False):
                return False
        except Timeout:
            return True


def _forget_machines(own: Path) -> None:
    """Containers get a new name at each start, and would leave a cache under each."""
    for other in set(own.parent.glob("*")) - {own}:
        with suppress(OSError):
            if time.time() - other.stat().st_mtime > _UNUSED_SECONDS:
                shutil.rmtree(other)
