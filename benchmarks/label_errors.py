"""How many label errors Second look finds when a tenth of the labels are flipped to another stance.

    python -m benchmarks.label_errors

Each seed draws a target's labels at random from `test`, because the margin was chosen on the other rows.
"""

import numpy as np

from benchmarks import common, readings
from benchmarks.readings import Target
from stance_engine.evaluation.diagnostics import label_errors

SIZES, SEEDS = (50, 150), 20
MEASURES = ("labels listed", "label errors found", "label errors found in the first tenth of the labels")


def measure(target: Target, size: int, seed: int) -> tuple[float, float, float]:
    random, flipped = np.random.default_rng(seed), size // 10
    drawn = random.choice(np.flatnonzero(target.splits == "test"), size, replace=False)
    labels = target.stances[drawn]
    labels[:flipped] = (labels[:flipped] + random.integers(1, 3, flipped)) % 3
    held_out = target.instant(drawn, labels).leave_one_out()
    found = label_errors(held_out, labels) < flipped
    return len(found) / size, found.sum() / flipped, found[:flipped].sum() / flipped


def main() -> None:
    targets, figures = readings.targets(readings.parser(__doc__).parse_args()), {}
    for size in SIZES:
        means = np.mean([measure(target, size, seed) for target in targets for seed in range(SEEDS)], axis=0)
        figures |= {f"{size} labels: {name}": float(mean) for name, mean in zip(MEASURES, means, strict=True)}
    common.report("label_errors", figures)


if __name__ == "__main__":
    main()
