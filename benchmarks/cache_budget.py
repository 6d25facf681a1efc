"""The most disk that a cache ever takes, while two threads write and read ten times its budget.

    python -m benchmarks.cache_budget

The size is looked at all the while: of every file in the folder, write-ahead log included, or of the shared
table with its indexes on PostgreSQL, which writes no log for it.
"""

import os
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path
from random import Random

from sqlalchemy import func, select

from app.config import load_config
from app.storage.workspace import Workspace
from benchmarks import common
from db.engine.shared_store import SharedStore
from db.models.jobs import Cached
from stance_engine.backbone.store import Shelf, Store
from tests.support.cluster import Cluster

BUDGET = 20_000_000
# About a text's reading, and its activations.
READING, ACTIVATIONS = 3000, 150_000


def peak(store: Shelf, sizes: tuple[int, int], size: Callable[[], int]) -> float:
    """In per cent of the budget."""

    def write(seed: int, length: int) -> None:
        random, earlier = Random(seed), []
        for _ in range(5 * BUDGET // (64 * length)):
            values = {random.randbytes(16): random.randbytes(length) for _ in range(64)}
            store.put(values, worth=int(length == READING))
            store.get(earlier)
            earlier = list(values)

    most = 0
    with ThreadPoolExecutor() as pool:
        writers = [pool.submit(write, *given) for given in enumerate(sizes)]
        while not all(writer.done() for writer in writers):
            with suppress(FileNotFoundError):
                most = max(most, size())
            time.sleep(0.002)
        for writer in writers:
            writer.result()
    return 100 * most / BUDGET


def main() -> None:
    with tempfile.TemporaryDirectory() as name, Cluster() as cluster:
        folder = Path(name, "cache")
        own = peak(
            Store(folder / "cache.sqlite", BUDGET),
            (READING, ACTIVATIONS),
            lambda: sum(path.stat().st_size for path in folder.iterdir()),
        )
        os.environ["STANCELAB_DATABASE_URL"] = cluster.create()
        with closing(Workspace(load_config(Path(name))).db) as database:

            def size() -> int:
                with database.read() as session:
                    return session.scalar(select(func.pg_total_relation_size(Cached.__tablename__)))

            shared = peak(SharedStore(database.engine, BUDGET), (READING, READING), size)
    common.report(
        "cache_budget", {"In the folder, % of the budget": own, "On PostgreSQL, % of the budget": shared}
    )


if __name__ == "__main__":
    main()
