"""The processor time of the figures that Results opens with, on 50,000 rows and on ten times as many.

    python -m benchmarks.results_page

A third of the rows are reposts of 200 texts, a sixth are near copies of 50, and the rest are lone texts. An
audit of 100 texts oversamples the lone ones. The predictions are random numbers, stored as a scoring job
stores them. They cover half of the texts, and then all. Each opening follows a new label, so that nothing
that was worked out before still holds. `--folder` keeps the imported workspaces for another run.
"""

import argparse
import shutil
import statistics
import tempfile
import time
from collections import defaultdict
from itertools import count
from pathlib import Path

import numpy as np

from app.config import load_config
from app.jobs.steps.scoring import due_first
from app.services.audits import auditing, sampling
from app.services.labels import bulk, labelling
from app.services.models import scoring
from app.services.results import findings, shares
from app.storage.workspace import Workspace
from benchmarks import common
from db.corpus import texts
from db.labelling import audits
from db.modelling import predictions
from db.models import Target
from stance_engine.question import STANCES

AUDITED, OPENINGS = 100, 11


def imported(folder: Path, size: int) -> Path:
    random = np.random.default_rng(0)
    words = np.array(
        sorted({word for row in common.tweets(1000) for word in row.text.split() if word.isalpha()})
    )
    lone = [" ".join(one) for one in random.choice(words, (size // 2, 12)).tolist()]
    ranks = (200 ** random.random(size // 3)).astype(int)
    bodies = lone + [lone[rank] for rank in ranks]
    bodies += [f"{lone[200 + n % 50]} {lone[300 + n % 50]} {n}" for n in range(size - len(bodies))]
    common.write_csv(
        folder / "rows.csv", ("text", "region"), [(body, f"region {n % 8}") for n, body in enumerate(bodies)]
    )
    common.stancelab(folder / "draft", "import", folder / "rows.csv", "--target", common.TIMED_TARGET)
    return (folder / "draft").rename(folder / "imported")


def audited(folder: Path, size: int) -> Workspace:
    folder.mkdir(parents=True, exist_ok=True)
    source = folder / "imported" if (folder / "imported").exists() else imported(folder, size)
    shutil.rmtree(folder / "home", ignore_errors=True)
    workspace = Workspace(load_config(shutil.copytree(source, folder / "home")))
    scoring.choose(workspace, 1, "zero-shot")
    with workspace.db.write() as session:
        sampling.begin(session, 1, "analyst", seed=0)
    auditing.oversample(workspace, 1, auditing.LONE_TEXTS)
    with workspace.db.read() as session:
        order = dict.fromkeys(row.text_id for row in audits.places(session, audits.current(session, 1), -1))
    label(workspace, list(order)[:AUDITED], "audit")
    return workspace


def read(workspace: Workspace, part: float) -> None:
    with workspace.db.write() as session:
        run_id, total = session.get_one(Target, 1).active_run_id, texts.size(session, 1)[0]
        wanted = int(part * total) - predictions.count(session, run_id, 1)
        items = due_first(session, 1, run_id, total) + texts.sample(session, 1, wanted, unscored_by=run_id)
        ids = sorted({item.text_id for item in items})
        predictions.put(session, run_id, 1, ids, np.random.default_rng(0).dirichlet([1, 1, 1], len(ids)))


def label(workspace: Workspace, text_ids: list[int], picked: str) -> None:
    entries = [{"text_id": n, "action": "label", "stance": STANCES[n % 3]} for n in text_ids]
    bulk.record(workspace, 1, "analyst", picked, entries, labelling.look_up(workspace, 1, text_ids).values())


def processor_seconds(workspace: Workspace) -> float:
    started = time.process_time()
    scoring.coverage(workspace, 1)
    found = shares.of(workspace, 1)
    assert findings.basis(found) and findings.basis(found.by_group) and found.raw and found.predictor.run
    return time.process_time() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--folder", type=Path)
    parser.add_argument("--rows", type=int, default=50_000, help="the smaller size")
    options = parser.parse_args()
    figures, labelled, sizes = {}, count(1000), (options.rows, 10 * options.rows)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        folder = options.folder or Path(scratch)
        workspaces = [audited(folder / str(size), size) for size in sizes]
        for state, part in (("half read", 0.5), ("all read", 1)):
            times = defaultdict(list)
            for workspace in workspaces:
                read(workspace, part)
            # The sizes take turns, so that whatever else the machine does slows both alike.
            for size, workspace in list(zip(sizes, workspaces, strict=True)) * OPENINGS:
                label(workspace, [next(labelled)], "search")
                times[size].append(processor_seconds(workspace))
            small, large = (statistics.median(times[size]) for size in sizes)
            figures[state] = f"{small:.3f} s, {large:.3f} s, ratio {large / small:.2f}"
    common.report("results_page", figures)


if __name__ == "__main__":
    main()
