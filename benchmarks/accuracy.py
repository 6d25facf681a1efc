"""F3 and Favg of the zero-shot model, the instant model, and STCC's first teacher and last student.

    python -m benchmarks.accuracy covid19 semeval2016

All of a data set's targets train together, with the default sentences and settings. Each seed draws its own
labels from `train`, and the rest of `train` is the pool. Scores are pooled over targets.
A finished seed is kept in results/ and is not run again until the engine or the options change.
"""

import argparse
import hashlib
import json
import statistics
import sys
from pathlib import Path

import numpy as np

import stance_engine
from benchmarks import common
from benchmarks.common import Row
from stance_engine import stcc
from stance_engine.cache import Cache
from stance_engine.device import has_gpu
from stance_engine.example import Example, by_question
from stance_engine.instant import Instant
from stance_engine.metrics import score
from stance_engine.question import Question
from stance_engine.reader import Reader
from stance_engine.settings import StccSettings, preset
from stance_engine.stances import STANCES

CACHE_BYTES = 20_000_000_000

# For each model, its F3 and Favg.
Measured = dict[str, tuple[float, float]]


def measure(reader: Reader, rows: list[Row], settings: StccSettings, labels: int, split: str) -> Measured:
    drawn = common.draw_labels(rows, labels, settings.seed)
    taken = {(row.target, row.text) for row in drawn}
    unlabelled = []
    for train in common.by_target(row for row in rows if row.split == "train").values():
        # The same order for every seed, so that a subsampled pool is read only once.
        shuffled = [train[index] for index in np.random.default_rng(0).permutation(len(train))]
        unlabelled += [row for row in shuffled if (row.target, row.text) not in taken][: settings.pool_size]
    held = [row for row in rows if row.split == split] + (unlabelled if split == "dev" else [])
    labelled, scored = examples(drawn), examples(held)
    pool = [Example(Question(row.target), row.text) for row in unlabelled]

    found = {name: np.zeros((len(scored), 3)) for name in ("zero-shot", "instant")}
    for question, indexes in by_question(scored).items():
        own = [example for example in labelled if example.question == question]
        known = reader.read(question, [example.text for example in own], keep=True)
        asked = reader.read(question, [scored[index].text for index in indexes], keep=True)
        instant = Instant().fit(known.features, known.probabilities, np.array([e.stance for e in own]))
        found["zero-shot"][indexes] = asked.probabilities
        found["instant"][indexes] = instant.predict_proba(asked.features, asked.probabilities)
    for number, model in enumerate(stcc.train(reader, settings, labelled, pool)):
        if number in (0, settings.student_rounds):
            found["student" if number else "teacher"] = model.predict_examples(scored)
    truth = [STANCES.index(row.stance) for row in held]
    scores = {name: score(truth, probabilities.argmax(1)) for name, probabilities in found.items()}
    return {name: (100 * scores[name].f3, 100 * scores[name].favg) for name in scores}


def examples(rows: list[Row]) -> list[Example]:
    return [Example(Question(row.target), row.text, STANCES.index(row.stance)) for row in rows]


def result_path(name: str, *options: object) -> Path:
    sources = [
        *sorted(Path(stance_engine.__file__).parent.glob("*.py")),
        Path(common.__file__),
        Path(__file__),
    ]
    digest = hashlib.sha256(repr([*options, *(source.read_bytes() for source in sources)]).encode())
    return common.RESULTS / "accuracy" / f"{name}-{digest.hexdigest()[:16]}.json"


def print_table(runs: list[Measured]) -> None:
    def spread(values: tuple[float, ...]) -> str:
        return f"{statistics.mean(values):.1f}" + (f" ± {statistics.stdev(values):.1f}" if values[1:] else "")

    print("| Model | F3 (mean ± sd) | Favg | F3 by seed |\n|---|---|---|---|")
    for model in runs[0]:
        f3, favg = zip(*(run[model] for run in runs), strict=True)
        print(f"| {model} | {spread(f3)} | {spread(favg)} | {', '.join(f'{value:.1f}' for value in f3)} |")


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", nargs="*", default=["covid19", "semeval2016"])
    parser.add_argument("--labels", type=int, default=20, help="per target")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument(
        "--split",
        choices=["test", "dev"],
        default="test",
        help="dev, for tuning, also scores the pool's texts",
    )
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE", help="changes a setting")
    parser.add_argument("--cache", type=Path, default=common.RESULTS / "cache")
    return parser.parse_args()


def main() -> None:
    options = parse()
    chosen = preset("auto", has_gpu()).model_dump() | dict(change.split("=", 1) for change in options.set)
    reader, hardware = Reader(common.backbone(), Cache(options.cache, CACHE_BYTES)), common.hardware()
    print(f"{reader.backbone.name} on {hardware}")
    for name in options.data:
        rows, runs = common.load(name), []
        for seed in range(options.seeds):
            settings = StccSettings(**chosen | {"seed": seed})
            path = result_path(
                name, settings, options.labels, options.split, reader.backbone.revision, hardware
            )
            if not path.is_file():
                print(f"{name}: seed {seed}", file=sys.stderr, flush=True)
                path.parent.mkdir(parents=True, exist_ok=True)
                partial = path.with_suffix(".partial")
                partial.write_text(json.dumps(measure(reader, rows, settings, options.labels, options.split)))
                partial.replace(path)
            runs.append(json.loads(path.read_text()))
        print(f"\n{name}, {options.split}, {options.labels} labels a target", *options.set, end="\n\n")
        print_table(runs)


if __name__ == "__main__":
    main()
