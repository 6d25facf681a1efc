"""Expected calibration error (ten bins) with 50 labels a target, before and after calibration.

    python -m benchmarks.calibration

Each seed draws the labels at random from `train`. They fit the instant model, and calibrate it by
leave-one-out and zero-shot directly. The error is over a data set's `test` rows together, and also target by
target, where so few rows show some error even for a perfect model: "floor" is that error, from simulated
stances.
"""

from collections import defaultdict

import numpy as np

from benchmarks import common, readings
from benchmarks.readings import Target
from stance_engine.evaluation.calibration import INSTANT_SPREAD, Calibration, calibration_error

LABELS, SEEDS = 50, 20


def predictions(target: Target, seed: int, split: str) -> tuple[dict[str, np.ndarray], np.ndarray]:
    drawn, others = np.split(
        np.random.default_rng(seed).permutation(np.flatnonzero(target.splits == "train")), [LABELS]
    )
    asked = others if split == "train" else np.flatnonzero(target.splits == split)
    labels, zero_shot = target.stances[drawn], target.zero_shot[asked]
    instant = target.instant(drawn, labels)
    probabilities = instant.predict_proba(target.features[asked], zero_shot)
    return {
        "zero-shot, raw": zero_shot,
        "zero-shot, calibrated": Calibration.fit(target.zero_shot[drawn], labels).apply(zero_shot),
        "instant, raw": probabilities,
        "instant, calibrated": Calibration.fit(instant.leave_one_out(), labels, INSTANT_SPREAD).apply(
            probabilities
        ),
    }, target.stances[asked]


def floor(probabilities: np.ndarray, seed: int) -> float:
    drawn = np.random.default_rng(seed).random((len(probabilities), 1))
    return calibration_error(probabilities, (drawn > probabilities.cumsum(1)).sum(1))


def main() -> None:
    parser = readings.parser(__doc__)
    parser.add_argument("--split", choices=["test", "train"], default="test")
    options = parser.parse_args()
    targets, errors = readings.targets(options), defaultdict(list)
    for data in options.data:
        for seed in range(SEEDS):
            found, truths = zip(
                *(predictions(t, seed, options.split) for t in targets if t.data == data), strict=True
            )
            for model in found[0]:
                probabilities = [one[model] for one in found]
                errors[f"{data}, {model}"].append(
                    calibration_error(np.concatenate(probabilities), np.concatenate(truths))
                )
                errors[f"{data}, {model}, by target"] += map(calibration_error, probabilities, truths)
            errors[f"{data}, floor by target"] += [floor(one["instant, calibrated"], seed) for one in found]
    common.report(
        f"calibration-{options.split}", {name: float(np.mean(values)) for name, values in errors.items()}
    )


if __name__ == "__main__":
    main()
