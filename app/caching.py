"""Where a workspace's cache is: in its folder or, for a team, partly in the database."""

import re
import shutil
import socket
import time
from contextlib import suppress
from pathlib import Path

from db.connection import Database
from db.shared_store import SharedStore
from stance_engine.cache import Cache

_UNUSED_SECONDS = 7 * 24 * 3600


def open_cache(database: Database, folder: Path, budget_bytes: int) -> Cache:
    """Pages need the readings, whichever machine made them. Only training needs the bulky activations."""
    if not database.shared:
        return Cache(folder, budget_bytes)
    # The folder may be on a network, where SQLite's locks do not keep two machines apart.
    own = folder / "machines" / re.sub(r"[^\w-]", "_", socket.gethostname())
    _forget_machines(own)
    return Cache(own, budget_bytes, SharedStore(database.engine, budget_bytes))


def _forget_machines(own: Path) -> None:
    """Containers get a new name at each start, and would leave a cache under each."""
    for other in set(own.parent.glob("*")) - {own}:
        with suppress(OSError):
            if time.time() - other.stat().st_mtime > _UNUSED_SECONDS:
                shutil.rmtree(other)
