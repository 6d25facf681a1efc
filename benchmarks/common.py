"""What the benchmarks share: the public data, the draw of labels, the hardware, and timed commands."""

import csv
import json
import os
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from stance_engine.backbone import hub
from stance_engine.backbone.cache import Cache
from stance_engine.models.zero_shot import Reader
from stance_engine.question import STANCES
from stance_engine.settings import DEFAULT_BACKBONE

RESULTS = Path(__file__).parent / "results"
CACHE, CACHE_BYTES = RESULTS / "cache", 40_000_000_000
# The target of the timing benchmarks: the one with the most tweets in SemEval-2016.
TIMED_TARGET = "Hillary Clinton"


@dataclass(frozen=True)
class Row:
    id: str
    target: str
    text: str
    stance: str
    split: str
    seen: bool = False  # in VAST: the target also occurs in `train`


@dataclass(frozen=True)
class Usage:
    seconds: float
    peak_bytes: int
    cpu_seconds: float


def path_of(name: str) -> Path:
    """`$STANCELAB_TEST_DATA/benchmarks/NAME.csv`."""
    path = Path(os.environ.get("STANCELAB_TEST_DATA", "."), "benchmarks", f"{name}.csv")
    if not path.is_file():
        sys.exit(
            f"{path} is missing. Set STANCELAB_TEST_DATA to the folder that holds benchmarks/{name}.csv."
        )
    return path


def load(name: str) -> list[Row]:
    with path_of(name).open(encoding="utf-8", newline="") as file:
        return [
            Row(r["id"], r["target"], r["text"], r["stance"], r["split"], r.get("seen") == "1")
            for r in csv.DictReader(file)
        ]


def by_target(rows: Iterable[Row]) -> dict[str, list[Row]]:
    groups: dict[str, list[Row]] = {}
    for row in rows:
        groups.setdefault(row.target, []).append(row)
    return dict(sorted(groups.items()))


def draw_labels(rows: Iterable[Row], per_target: int, seed: int) -> list[Row]:
    """From each target's `train`: favor, against and none as 2:2:1, as in the STCC paper: 8, 8, 4 of 20."""
    random, each = np.random.default_rng(seed), round(per_target * 2 / 5)
    drawn = []
    for train in by_target(row for row in rows if row.split == "train").values():
        for stance, count in zip(STANCES, (each, each, per_target - 2 * each), strict=True):
            candidates = [row for row in train if row.stance == stance]
            drawn += [candidates[index] for index in random.permutation(len(candidates))[:count]]
    return drawn


def tweets(count: int) -> list[Row]:
    """Distinct tweets: those on `TIMED_TARGET`, then SemEval's others, then WT-WT's."""
    rows = sorted(load("semeval2016"), key=lambda row: row.target != TIMED_TARGET)
    rows += load("wtwt") if count > len(rows) else []
    return list({row.text: row for row in rows}.values())[:count]


def backbone() -> hub.Backbone:
    """The model that the app would use, downloaded now so that no timing includes that."""
    return hub.download(os.environ.get("STANCELAB_BACKBONE") or DEFAULT_BACKBONE, lambda done, total: None)


@cache
def reader(name: str | None = None) -> Reader:
    found = hub.download(name, lambda done, total: None) if name else backbone()
    return Reader(found, Cache(CACHE, CACHE_BYTES))


def hardware() -> str:
    from stance_engine.backbone.device import best_device, device_name, has_bfloat16

    return f"{device_name()}, {'bfloat16' if has_bfloat16(best_device()) else 'float32'}"


def timed(*arguments: str | Path) -> Usage:
    """Runs Python with these arguments. The memory is that of its largest process; CPU time is of all."""
    started = time.perf_counter()
    with subprocess.Popen([sys.executable, *arguments], stdout=sys.stderr) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"Failed: python {' '.join(map(str, arguments))}")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Usage(time.perf_counter() - started, peak_bytes, usage.ru_utime + usage.ru_stime)


def stancelab(home: Path, *arguments: str | Path) -> Usage:
    return timed("-m", "app", "--home", home, *arguments)


def write_csv(path: Path, header: Sequence[str], table: Iterable[Sequence[str]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *table])


def new_workspace(folder: Path, rows: Sequence[Row], labelled: Sequence[Row] = ()) -> Path:
    """A workspace that asks `TIMED_TARGET` about the rows, and has read none of them."""
    table = [(row.text, row.stance if row in labelled else "") for row in rows]
    write_csv(folder / "tweets.csv", ("text", "stance"), table)
    stancelab(folder / "home", "import", folder / "tweets.csv", "--target", TIMED_TARGET)
    return folder / "home"


def report(name: str, figures: dict[str, object]) -> None:
    """Prints the figures with the hardware, and keeps them in `results/NAME.json`."""
    figures = {"hardware": hardware(), **figures}
    RESULTS.mkdir(exist_ok=True)
    (RESULTS / f"{name}.json").write_text(json.dumps(figures, indent=2) + "\n")
    for key, value in figures.items():
        print(f"{key}: {rounded(value)}")


def rounded(value: object) -> str:
    return (f"{value:.3g}" if value < 100 else f"{value:,.0f}") if isinstance(value, float) else str(value)
