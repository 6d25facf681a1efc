"""Runs the benchmarks that have no result yet, and writes the tables of docs/benchmarks.md.

    python -m benchmarks

It can be stopped and started again, and several copies with `--only accuracy` share those.
Results are kept in benchmarks/results: delete them after a change to the engine.
"""

import argparse
import re
import subprocess
import sys

from filelock import FileLock, Timeout

from benchmarks import common, plan, tables

SPEED = ("limit", "reading", "training", "size")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--only", default="", help="a regular expression for the names of results to make")
    options = parser.parse_args()
    (common.RESULTS / "accuracy").mkdir(parents=True, exist_ok=True)
    for seed in range(options.seeds):
        for experiment in plan.experiments():
            path = experiment.path(seed)
            if re.search(options.only, path.stem) and (experiment.seeded or not seed):
                try:
                    with FileLock(path.with_suffix(".lock"), blocking=False):
                        if not path.is_file():
                            print(path.stem, file=sys.stderr, flush=True)
                            experiment.run(seed)
                except Timeout:
                    continue
    for script in SPEED:
        if re.search(options.only, f"speed-{script}") and not (common.RESULTS / f"{script}.json").is_file():
            subprocess.run([sys.executable, "-m", f"benchmarks.{script}"], check=True)
    tables.write()


if __name__ == "__main__":
    main()
