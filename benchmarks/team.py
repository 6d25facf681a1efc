"""Twenty analysts label at once, on each database, during a training and an import into their target.

    python -m benchmarks.team

A fifth of the texts go to two analysts. The stances are random, as only what becomes of them is measured.
"""

import argparse
import os
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from app.config import load_config
from app.jobs import supervisor
from app.services import activity
from app.services.labels import teams
from app.services.models import training
from app.storage.workspace import Workspace
from benchmarks import common
from tests.support.cluster import Cluster
from tests.support.crowd import Crowd

SMALL_BACKBONE = "MoritzLaurer/deberta-v3-xsmall-zeroshot-v1.1-all-33"
TEXTS = 4000


def measure(folder: Path, options: argparse.Namespace) -> dict[str, object]:
    rows = common.tweets(TEXTS + options.rows)
    common.write_csv(folder / "more.csv", ["text"], [[row.text] for row in rows[TEXTS:]])
    home = common.new_workspace(folder, rows[:TEXTS], rows[:20])
    workspace = Workspace(load_config(home))
    teams.set_double_coding(workspace, 1, 20)
    crowd, importing = Crowd(workspace, 1, options.analysts, options.pause), []

    def train_and_import() -> None:
        changes = {"rounds": 1, "pool_size": 100, "teacher_epochs": 10}
        run = training.start(workspace, training.Request([1], "cpu", changes))
        while not training.losses(workspace, run.id):
            _wait_for(workspace, run.job_id)
        importing.append(time.perf_counter())
        common.stancelab(home, "import", folder / "more.csv", "--target", common.TIMED_TARGET)
        importing.append(time.perf_counter())
        while not training.history(workspace, 1)[0].run.trained:
            _wait_for(workspace, run.job_id)

    started, used = time.perf_counter(), time.process_time()
    with supervisor.Process("app.jobs.worker", workspace.config):
        crowd.work(train_and_import)
    seconds, used = time.perf_counter() - started, time.process_time() - used
    figures: dict[str, object] = {
        "seconds": seconds,
        "import, seconds": importing[1] - importing[0],
        "rows imported": len(rows) - TEXTS,
        "labels": len(crowd.presses),
        "fewest labels of an analyst": min(Counter(press["analyst"] for press in crowd.presses).values()),
        "texts that two analysts labelled": len(crowd.presses) - len({p["text"] for p in crowd.presses}),
        **crowd.faults(),
        "CPU for a press, ms": 1000 * used / len(crowd.presses),
    }
    workspace.db.close()
    saves: dict[bool, list[float]] = {True: [], False: []}
    for press in crowd.presses:
        during = importing[0] <= press["pressed_at"] <= importing[1]
        saves[during].append(press["saved_at"] - press["pressed_at"])
    for name, times in {"save": saves[False], "save in the import": saves[True], "deal": crowd.deals}.items():
        for words, place in (("median", 50), ("95th percentile", 95), ("longest", 100)):
            figures[f"{name}, {words}, ms"] = 1000 * float(np.percentile(times, place, method="higher"))
    return figures


def _wait_for(workspace: Workspace, job_id: int) -> None:
    job = activity.get(workspace, job_id)
    assert job.status in (*activity.ACTIVE, "done"), job.message
    time.sleep(0.5)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--analysts", type=int, default=20)
    parser.add_argument("--pause", type=float, default=4, help="mean seconds that an analyst reads a text")
    parser.add_argument("--rows", type=int, default=20_000, help="how many to import")
    parser.add_argument("--only", choices=["sqlite", "postgresql"])
    options = parser.parse_args()
    os.environ.setdefault("STANCELAB_BACKBONE", SMALL_BACKBONE)
    common.backbone()
    for database in [options.only] if options.only else ["sqlite", "postgresql"]:
        with ExitStack() as stack:
            folder = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
            url = stack.enter_context(Cluster(durable=True)).create() if database == "postgresql" else ""
            os.environ["STANCELAB_DATABASE_URL"] = url
            common.report(f"team-{database}", measure(Path(folder), options))


if __name__ == "__main__":
    main()
