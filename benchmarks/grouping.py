"""How well and how fast near copies are grouped, on generated comments.

python -m benchmarks.grouping          precision, recall and time
python -m benchmarks.grouping tune     the thresholds' grid, on another seed
python -m benchmarks.grouping import   time and memory of importing 50,000 and 500,000 posts
"""

import os
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from random import Random

import numpy as np

from benchmarks import common
from db.engine.batches import batches
from stance_engine.text import duplicates
from tests.support.comments import Comment, comments, pairwise, sentence

COMMENTS, TUNING_SEED, SEED = 40_000, 1, 2


def _signatures(made: Sequence[Comment]) -> np.ndarray:
    return np.concatenate([duplicates.signatures((one.text, "") for one in run) for run in batches(made)])


def tune() -> None:
    made = comments(COMMENTS, TUNING_SEED)
    signed = _signatures(made)
    for merge, mean in product((0.35, 0.375, 0.4, 0.45), (0.45, 0.5)):
        scores = pairwise(made, duplicates.firsts(signed, merge, mean).tolist())
        print(merge, mean, *(f"{score:.4f}" for score in scores.values()))


def main() -> None:
    figures: dict[str, object] = {}
    seconds = []
    for count in (COMMENTS, 10 * COMMENTS):
        made = comments(count, SEED)
        started = time.process_time()
        firsts = duplicates.firsts(_signatures(made))
        seconds.append(time.process_time() - started)
        scores = {"CPU seconds": seconds[-1]} | pairwise(made, firsts.tolist())
        figures |= {f"{count:,} comments, {name}": score for name, score in scores.items()}
    common.report("grouping", figures | {"ten times the comments, times as long": seconds[1] / seconds[0]})


def _posts(count: int) -> Iterator[tuple[str, str]]:
    """Six in a hundred are copies in one campaign, and a fifth repost an earlier post."""
    random, earlier = Random(SEED), list[str]()
    letter = f"{sentence(random)} {sentence(random)}"
    for number in range(count):
        kind, text = random.random(), f"{sentence(random)} {sentence(random)}"
        if kind < 0.06:
            text = f"{letter} Signed, voter {number}"
        elif kind < 0.26 and earlier:
            text = f"RT @user{number}: {random.choice(earlier)} https://t.co/{number}"
        else:
            earlier.append(text)
        yield str(number), text


def importing() -> None:
    figures: dict[str, object] = {}
    for count in (50_000, 500_000):
        with tempfile.TemporaryDirectory() as folder:
            path, before = Path(folder, "posts.csv"), sum(os.times()[2:4])
            common.write_csv(path, ("id", "text"), _posts(count))
            usage = common.stancelab(Path(folder, "home"), "import", path, "--target", "the rule")
        figures |= {
            f"{count:,} posts, seconds": usage.seconds,
            f"{count:,} posts, CPU seconds": sum(os.times()[2:4]) - before,
            f"{count:,} posts, peak GB": usage.peak_bytes / 1e9,
        }
    common.report("grouping-import", figures)


if __name__ == "__main__":
    {"": main, "tune": tune, "import": importing}["".join(sys.argv[1:])]()
