"""The headline measure: each target's own macro-F1, with that target alone in a new workspace.

A workspace imports 300 `train` rows, of which 20 have labels, and may train. It then imports the `test` rows,
predicts and exports. All of this is done by the commands, of this checkout or of the baseline's.
"""

import csv
import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from uuid import uuid4

import numpy as np
from filelock import FileLock

from app.config import Config
from app.jobs.model_process import do_step
from app.services import activity
from app.services.corpus import targets
from app.services.labels import labelling, suggestions
from app.storage.workspace import Workspace
from benchmarks import common, fit_priors, samples
from benchmarks.accuracy import Figures, figures
from benchmarks.common import Row
from benchmarks.plan import BASELINE
from stance_engine.evaluation.metrics import score
from stance_engine.question import STANCES
from stance_engine.settings import ACCURATE_BACKBONE, DEFAULT_BACKBONE

LABELS = 20
# The Label page picks the same texts from the same corpus, so each draw shows it another part of the rows.
SHOWN = 0.8
ROOT = Path(__file__).parents[1]

Command = Callable[..., None]


def run(data: str, model: str, draw: str, seed: int) -> Figures:
    """`model` is quick, accurate or the baseline. `draw` is none, random or picked."""
    train, test = common.by_target(samples.first_train(data)), common.by_target(samples.split(data, "test"))
    guesses: dict[str, dict[str, list[int]]] = {}
    fit_priors.leave_out(data)
    for number, target in enumerate(train):
        random = np.random.default_rng([seed, number])
        shuffled = [train[target][index] for index in random.permutation(len(train[target]))]
        labelled = [] if draw == "none" else shuffled[:LABELS]
        if draw == "picked":
            labelled = _picked(shuffled, common.RESULTS / "picks" / f"{data}-{number}-{seed}.json")
        # Every command loads the backbone again, and a process gives little of that memory back.
        with commands(model) as process:
            for stage in ("instant", "trained")[: 1 + bool(labelled)]:
                with new_workspace(process) as (folder, command):
                    bring(folder, command, train[target], labelled)
                    if stage == "trained":
                        command("train", "--seed", seed)
                    guesses.setdefault(stage, {})[target] = predict(folder, command, test[target])
    truth = {target: [STANCES.index(row.stance) for row in test[target]] for target in train}
    own = {
        stage: {target: 100 * score(truth[target], found[target]).macro_f1 for target in train}
        for stage, found in guesses.items()
    }
    pooled = {
        f"{stage}, pooled": np.eye(3)[np.concatenate([found[target] for target in train])]
        for stage, found in guesses.items()
    }
    return own | figures([row for target in train for row in test[target]], pooled)


def _picked(rows: Sequence[Row], path: Path) -> list[Row]:
    """What the Label page shows one by one, with the quick model. Every model then gets the same labels."""
    path.parent.mkdir(exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        if not path.is_file():
            with commands("quick") as process, new_workspace(process) as (folder, command):
                bring(folder, command, rows[: round(SHOWN * len(rows))], [])
                home, size = folder / "home", common.CACHE_BYTES / 1e9
                workspace = Workspace(Config(home=home, backbone=DEFAULT_BACKBONE, cache_gb=size))
                with closing(workspace.db):
                    by_text = {row.text.strip(): row for row in rows}
                    path.write_text(json.dumps([_label_next(workspace, by_text).id for _ in range(LABELS)]))
    picked = json.loads(path.read_text())
    return [row for row in rows if row.id in picked]


def _label_next(workspace: Workspace, rows: dict[str, Row]) -> Row:
    [target_id] = targets.names(workspace)
    while suggestions.read_ahead(workspace, target_id) and (waiting := activity.active(workspace)):
        do_step(workspace, waiting[0].id, waiting[0].ticket)
    [card] = suggestions.next_cards(workspace, target_id, 1)
    row, definition = rows[card.item.body.strip()], targets.definition(workspace, target_id)
    press = {"key": uuid4().hex, "definition": definition.id, "text": card.item.text_id, "action": "label"}
    labelling.save(workspace, [press | {"stance": row.stance, "analyst": "analyst", "picked": card.picked}])
    return row


def bring(folder: Path, command: Command, rows: Sequence[Row], labelled: Sequence[Row]) -> None:
    path = folder / f"{rows[0].split}.csv"
    table = [(row.id, row.target, row.text, row.stance if row in labelled else "") for row in rows]
    common.write_csv(path, ("id", "target", "text", "stance"), table)
    command("import", path)


def predict(folder: Path, command: Command, test: Sequence[Row]) -> list[int]:
    bring(folder, command, test, [])
    command("predict")
    command("export", folder / "exported.csv")
    with (folder / "exported.csv").open(encoding="utf-8-sig", newline="") as file:
        exported = {row["id"]: row["stance"] for row in csv.DictReader(file)}
    return [STANCES.index(exported[row.id]) for row in test]


@contextmanager
def new_workspace(process: subprocess.Popen[str]) -> Iterator[tuple[Path, Command]]:
    """A folder for a new workspace, which shares the benchmarks' cache, and a way to give it commands."""
    common.CACHE.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as name:
        home = Path(name, "home")

        def command(*arguments: object) -> None:
            assert process.stdin
            assert process.stdout
            print(json.dumps(["--home", str(home), *map(str, arguments)]), file=process.stdin, flush=True)
            if not process.stdout.readline():
                sys.exit(f"Failed: stancelab {' '.join(map(str, arguments))}")
            if not (home / "cache").exists():
                (home / "cache").symlink_to(common.CACHE, target_is_directory=True)

        yield Path(name), command


def commands(model: str) -> subprocess.Popen[str]:
    """The process ends when its input is closed."""
    settings = {
        "PYTHONPATH": str(_baseline() if model == BASELINE else ROOT),
        "STANCELAB_BACKBONE": ACCURATE_BACKBONE if model == "accurate" else DEFAULT_BACKBONE,
        "STANCELAB_CACHE_GB": str(common.CACHE_BYTES / 1e9),
    }
    script, pipe = [sys.executable, "-P", Path(__file__).with_name("commands.py")], subprocess.PIPE
    return subprocess.Popen(script, stdin=pipe, stdout=pipe, text=True, env=os.environ | settings)


def _baseline() -> Path:
    folder = common.RESULTS / BASELINE
    with FileLock(folder.with_suffix(".lock")):
        if not folder.is_dir():
            archive = subprocess.run(["git", "archive", BASELINE], cwd=ROOT, capture_output=True, check=True)
            with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
                files.extractall(folder, filter="data")
    return folder
