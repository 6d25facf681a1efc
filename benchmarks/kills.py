"""`kill -9` at seeded moments during labelling, import and training, on SQLite and on PostgreSQL.

    python -m benchmarks.kills

It can be stopped and started again: each trial's outcome is kept in benchmarks/results/kills.jsonl.
`--kills 0` prints the totals so far.
"""

import argparse
import json
import os
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cache
from itertools import count
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from app.config import load_config
from app.services import activity
from app.storage.workspace import Workspace
from benchmarks import common
from tests.support import tiny
from tests.support.cluster import Cluster
from tests.support.rig import Rig, until
from tests.support.trials import MissedError, Trial, write_texts

VICTIMS = ("server", "worker", "model")
CASES = [(during, victim) for victim in VICTIMS for during in ("labelling", "import", "training")]
CASES += [("import", "command")]
DATABASES = ("sqlite", "postgresql")
OUTCOMES = common.RESULTS / "kills.jsonl"


@contextmanager
def rigged(database: str, folder: Path) -> Iterator[Rig]:
    with ExitStack() as stack:
        url = stack.enter_context(Cluster(durable=True)).create() if database == "postgresql" else ""
        os.environ.update(STANCELAB_DATABASE_URL=url, STANCELAB_BACKBONE=str(tiny.backbone(folder / "tiny")))
        workspace = Workspace(load_config(folder / "home"))
        stack.callback(workspace.db.close)
        rig = stack.enter_context(closing(Rig(workspace, folder)))
        for seed, (name, labelled) in enumerate((("trained", 18), ("labelled", 0))):
            path = write_texts(folder / "texts.csv", 300, labelled, seed)
            assert rig.command("import", path, "--target", name).wait() == 0
        yield rig


def make_ready(rig: Rig) -> None:
    """A server with its own worker, a second worker, and nothing to do."""
    rig.serve()
    if not rig.workers("worker"):
        rig.joined(rig.command("worker"))
    until(lambda: rig.workers("server"), "the server's worker comes back")
    for job in activity.active(rig.workspace):
        activity.cancel(rig.workspace, job.id)


def trials(database: str, numbers: list[int]) -> Iterator[dict[str, object]]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        rig = stack.enter_context(rigged(database, folder))

        @cache
        def page() -> Page:
            playwright = stack.enter_context(sync_playwright())
            opened = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            opened.set_default_timeout(300_000)
            return opened

        for number in numbers:
            during, victim = CASES[number // 2 % len(CASES)]
            for seed in count(number, 10_000):
                make_ready(rig)
                trial, fault = Trial(rig, victim, seed), None
                try:
                    trial.importing(folder, page) if during == "import" else getattr(trial, during)()
                except MissedError:
                    continue
                except AssertionError as error:
                    fault = str(error) or "A check failed."
                    shutil.copytree(folder, common.RESULTS / f"kill-{number}", dirs_exist_ok=True)
                case = {"number": number, "seed": seed, "database": database, "during": during}
                yield case | {"victim": victim, "fault": fault, "seen": trial.seen}
                break


def outcomes() -> list[dict]:
    return [json.loads(line) for line in OUTCOMES.read_text().splitlines()] if OUTCOMES.exists() else []


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument(
        "--part", type=int, nargs=2, default=(0, 1), help="I N: every Nth trial, from the Ith"
    )
    options = parser.parse_args()
    common.RESULTS.mkdir(exist_ok=True)
    share = set(range(options.kills)[options.part[0] :: options.part[1]])
    for index, database in enumerate(DATABASES):
        numbers = sorted(n for n in share - {one["number"] for one in outcomes()} if n % 2 == index)
        for outcome in trials(database, numbers) if numbers else ():
            with OUTCOMES.open("a") as file:
                print(json.dumps(outcome), file=file)
            print(outcome, file=sys.stderr, flush=True)
    found = outcomes()
    faults = [f"{one['number']}: {one['fault']}" for one in found if one["fault"]]
    figures = {"kills": len(found), "faults": faults} | sum(
        (Counter(one["seen"]) for one in found), Counter()
    )
    figures |= Counter(one["database"] for one in found)
    common.report("kills", figures | Counter(f"{one['victim']}, during {one['during']}" for one in found))
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
