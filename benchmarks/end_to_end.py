"""The main job through the command line: import a data set with a few labels a target, train, export, score.

    python -m benchmarks.end_to_end

Every other row, `test` included, is imported with no label, as an analyst's own texts would be.
"""

import argparse
import csv
import tempfile
from pathlib import Path

from benchmarks import common
from stance_engine.evaluation.metrics import score
from stance_engine.question import STANCES


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", default="covid19")
    parser.add_argument("--labels", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0, help="of the draw of labels")
    options = parser.parse_args()
    rows = common.load(options.data)
    labelled = set(common.draw_labels(rows, options.labels, options.seed))
    with tempfile.TemporaryDirectory() as name:
        home, given, exported = Path(name, "home"), Path(name, "given.csv"), Path(name, "exported.csv")
        table = [(row.id, row.target, row.text, row.stance if row in labelled else "") for row in rows]
        common.write_csv(given, ("id", "target", "text", "stance"), table)
        common.stancelab(home, "import", given)
        training = common.stancelab(home, "train")
        common.stancelab(home, "export", exported)
        with exported.open(encoding="utf-8-sig", newline="") as file:
            answers = {(row["id"], row["target"]): row["stance"] for row in csv.DictReader(file)}
    test = [row for row in rows if row.split == "test"]
    scores = score(
        [STANCES.index(row.stance) for row in test],
        [STANCES.index(answers[row.id, row.target]) for row in test],
    )
    figures = {
        "rows": len(rows),
        "labels": len(labelled),
        "seed": options.seed,
        "macro-F1 on test": 100 * scores.macro_f1,
        "Favg on test": 100 * scores.favg,
        "train, seconds": training.seconds,
        "train, peak GB": training.peak_bytes / 1e9,
    }
    common.report(f"end_to_end-{options.data}", figures)


if __name__ == "__main__":
    main()
