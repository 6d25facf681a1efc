"""Whether a command's cost follows its job, in CPU seconds of the command and of all that it starts.

    python -m benchmarks.costs [targets] [rows] [estimate] [tweets] [reading] [--checkout FOLDER]

`targets` imports and exports VAST, `rows` adds ten rows to 100,000, and `estimate` scores small targets.
`tweets` does so with shorter texts, and `reading` is the backbone's part of both. The two sides of a ratio
take turns, so that other work on the machine slows both alike.
"""

import argparse
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from statistics import median

from benchmarks import common, large_workspace
from stance_engine.backbone.cache import Cache
from stance_engine.hypotheses import question_for
from stance_engine.models.zero_shot import Reader

ROWS, MORE, SMALL_TARGETS, SMALL = 100_000, 10, 100, 3
_Figures = Iterator[tuple[str, float]]


def _cost(home: Path, *arguments: str | Path) -> float:
    return common.stancelab(home, *arguments).cpu_seconds


def _copy(home: Path) -> Path:
    shutil.rmtree(copy := home.with_name(f"{home.name}-copy"), ignore_errors=True)
    shutil.copytree(home, copy)
    os.sync()  # or the command would pay for writing the copy out
    return copy


def _compared(name: str, sides: Mapping[str, Callable[[], float]], repeats: int) -> _Figures:
    """The median of each side, and that of the first over the second in each turn."""
    turns = [[run() for run in sides.values()] for _ in range(repeats)]
    for side, costs in zip(sides, zip(*turns, strict=True), strict=True):
        yield f"{name}, {side}", median(costs)
    yield f"{name}, ratio", median(first / second for first, second in turns)


def targets(folder: Path, options: argparse.Namespace) -> _Figures:
    vast, many, one = common.path_of("vast"), folder / "many", folder / "one"

    def imported(home: Path, *flags: str) -> float:
        shutil.rmtree(home, ignore_errors=True)
        return _cost(home, "import", vast, *flags)

    names = "in its own targets", "in one target"
    imports = (lambda: imported(many), lambda: imported(one, "--target", "all", "--target-column", ""))
    exports = [lambda home=home: _cost(home, "export", folder / "out.csv") for home in (many, one)]
    for name, sides in (("import VAST", imports), ("export VAST", exports)):
        yield from _compared(name, dict(zip(names, sides, strict=True)), options.repeats)


def rows(folder: Path, options: argparse.Namespace) -> _Figures:
    table = list(large_workspace.table(ROWS + 10 * MORE))
    held, later = table[:ROWS], table[ROWS:]
    texts = {row[1].removeprefix("RT @news: ") for row in held}
    new = [row for row in later if row[1].removeprefix("RT @news: ") not in texts][:MORE]
    # The first posts are those that are copied most, so these join the largest groups.
    copies = [(row[0], f"RT @{row[0]}: {held[n][1]}", *row[2:]) for n, row in enumerate(new)]
    large, empty, header = folder / "large", folder / "empty", large_workspace.HEADER
    common.write_csv(folder / "held.csv", header, held)
    _cost(large, "import", folder / "held.csv", "--target", "the rule")
    _cost(empty, "target", "the rule", "--guidelines", "")

    def adding(name: str, more: list[tuple[str, ...]], *flags: str) -> _Figures:
        common.write_csv(folder / "more.csv", header, more)
        command: list[str | Path] = ["import", folder / "more.csv", "--target", "the rule", *flags]
        sides = {
            f"into {ROWS:,}": lambda: _cost(_copy(large), *command),
            "into none": lambda: _cost(_copy(empty), *command),
        }
        return _compared(name, sides, options.repeats)

    yield from adding("ten rows", new)
    yield from adding("ten rows with no ids", new, "--id-column", "")
    yield from adding("ten near copies", copies)
    _cost(large, "exclude", "--search", "hillary")
    _cost(large, "exclude", "--column", "region", "--value", "region 3")
    yield from adding("ten rows under two rules", new)
    yield from adding("ten near copies with no ids under two rules", copies, "--id-column", "")


def _small_targets(count: int, *, of_tweets: bool = False) -> list[list[common.Row]]:
    """Those of VAST's targets that have few rows, as nine in ten do. Tweets may stand in for their texts."""
    by_target: dict[str, list[common.Row]] = {}
    for row in common.load("vast"):
        by_target.setdefault(row.target.casefold(), []).append(row)
    small = [own for own in by_target.values() if len(own) <= SMALL][:count]
    if not of_tweets:
        return small
    others = iter(common.tweets(sum(map(len, small))))
    return [[replace(row, text=next(others).text) for row in own] for own in small]


def _estimated(folder: Path, small: list[list[common.Row]]) -> _Figures:
    common.backbone()
    table = [(row.id, row.target, row.text, row.stance) for own in small for row in own]
    common.write_csv(folder / "small.csv", ("id", "target", "text", "stance"), table)
    yield "estimate, targets", len(small)
    yield "estimate, rows", len(table)
    for name, label in (("unlabelled", ""), ("labelled", "stance")):
        _cost(home := folder / name, "import", folder / "small.csv", "--label-column", label)
        yield f"estimate, {name}, a target", _cost(copy := _copy(home), "estimate") / len(small)
        if label:
            shutil.copytree(copy / "cache", home / "cache", dirs_exist_ok=True)
            yield f"estimate, {name}, texts already read, a target", _cost(home, "estimate") / len(small)
            yield f"estimate, {name}, a second time, a target", _cost(home, "estimate") / len(small)


def estimate(folder: Path, options: argparse.Namespace) -> _Figures:
    return _estimated(folder, _small_targets(options.targets))


def tweets(folder: Path, options: argparse.Namespace) -> _Figures:
    return _estimated(folder, _small_targets(options.targets, of_tweets=True))


def reading(folder: Path, options: argparse.Namespace) -> _Figures:
    """The backbone's part of those two, once it is loaded. It is always this checkout's."""
    reader = Reader(common.backbone(), Cache(folder, common.CACHE_BYTES))
    reader.read(question_for("loading"), ["The first reading also prepares the weights."])
    for name in ("comments", "tweets"):
        small = _small_targets(options.targets, of_tweets=name == "tweets")
        started = time.process_time()
        for own in small:
            reader.read(question_for(own[0].target), [row.text for row in own])
        yield f"reading alone, {name}, a target", (time.process_time() - started) / len(small)


def main() -> None:
    parts = {part.__name__: part for part in (targets, rows, estimate, tweets, reading)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; all of them by default")
    parser.add_argument("--checkout", type=Path, help="measure the commands of another checkout")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--targets", type=int, default=SMALL_TARGETS, help="how many to estimate")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"there is no part called {min(unknown)}")
    if options.checkout:
        # Without the second, Python would look in the current folder first.
        os.environ.update(PYTHONPATH=str(options.checkout.resolve()), PYTHONSAFEPATH="1")
    for name in options.parts or parts:
        with tempfile.TemporaryDirectory() as folder:
            figures: dict[str, object] = dict(parts[name](Path(folder), options))
        common.report(f"costs-{name}{'-other' * bool(options.checkout)}", figures)


if __name__ == "__main__":
    main()
