"""How often the intervals cover the true share, and how much narrower they are than the audit's alone.

    python -m benchmarks.audits

Each audit draws 100 of a target's rows, and the truth is the share among all of its rows. The instant model
is refitted on each audit's labels, as in a workspace that has no others. `--repeats 100` gives every text
that many rows, so that the audit is a small part of them and gains nothing from exhausting the corpus.
"""

import numpy as np

from benchmarks import common, readings
from benchmarks.readings import Target
from stance_engine.prevalence.shares import Moments, estimate

AUDITS, ROWS = 1000, 100
MODELS = ("zero-shot", "instant")


def predictions(target: Target, model: str, audited: np.ndarray) -> np.ndarray:
    if model == "zero-shot":
        return target.zero_shot
    taught = np.unique(audited)
    instant = target.instant(taught, target.stances[taught])
    probabilities = instant.predict_proba(target.features, target.zero_shot)
    probabilities[taught] = instant.leave_one_out()
    return probabilities


def simulate(target: Target, model: str, repeats: int) -> tuple[np.ndarray, float]:
    """Each stance's coverage, and the mean width as a part of the audit's alone."""
    random, size = np.random.default_rng(0), len(target.stances)
    truth = np.bincount(target.stances, minlength=3) / size
    covered, widths = np.zeros(3), np.zeros(2)
    for _ in range(AUDITS):
        audited = random.choice(size * repeats, ROWS, replace=False) % size
        probabilities = predictions(target, model, audited)
        once = Moments.of(probabilities)
        rest = Moments(size * repeats, once.sums * repeats, once.products * repeats) - Moments.of(
            probabilities[audited]
        )
        found, alone = (
            estimate(target.stances[audited], probabilities[audited], rest),
            estimate(target.stances[audited]),
        )
        covered += [share.low <= true <= share.high for share, true in zip(found.shares, truth, strict=True)]
        widths += [sum(share.width for share in one.shares) for one in (found, alone)]
    return covered / AUDITS, widths[0] / widths[1]


def main() -> None:
    parser = readings.parser(__doc__)
    parser.add_argument("--repeats", type=int, default=1)
    options = parser.parse_args()
    targets, figures = readings.targets(options), {}
    print("| Model | Target | Coverage: favor, against, none | Narrower by |\n|---|---|---|---|")
    for model in MODELS:
        coverages, ratios = zip(
            *(simulate(target, model, options.repeats) for target in targets), strict=True
        )
        for target, coverage, ratio in zip(targets, coverages, ratios, strict=True):
            print(
                f"| {model} | {target.name} | {', '.join(f'{c:.1%}' for c in coverage)} | {1 - ratio:.1%} |"
            )
        figures[f"{model}: mean coverage"] = float(np.mean(coverages))
        figures[f"{model}: lowest coverage"] = float(np.min(coverages))
        figures[f"{model}: narrower by"] = float(1 - np.mean(ratios))
    common.report(f"audits-{options.repeats}", figures)


if __name__ == "__main__":
    main()
