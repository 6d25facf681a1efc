"""Fits the built-in priors on the `train` rows of the public data.

    python -m benchmarks.fit_priors

It also fits those in benchmarks/priors, each without one data set, with which that set is scored.

WT-WT is left out: it asks whether a merger will happen, and helps on none of the other sets.
"""

import argparse
import os
from pathlib import Path

import numpy as np

from benchmarks import common, samples
from stance_engine.backbone.catalogue import SMALL_BACKBONE
from stance_engine.models import prior
from stance_engine.models.ridge import Transfer
from stance_engine.settings import ACCURATE_BACKBONE, DEFAULT_BACKBONE

LABELLED_BY = {
    "semeval2016": "SemEval-2016 Task 6 (Mohammad et al., 2016)",
    "covid19": "COVID-19-Stance (Glandt et al., 2021)",
    "replies": "MT-CSD (Niu et al., 2024)",
    "vast": "VAST (Allaway and McKeown, 2020)",
}
VAST_ROWS = 800
# Chosen by scoring each set's `train` rows with a prior from the others'.
PENALTY = 15.0


def without(data: str) -> Path:
    return Path(__file__).parent / "priors" / f"without-{data}"


def leave_out(data: str) -> None:
    """From now on, in this process and those that it starts, no prior has learned from this data set."""
    os.environ["STANCELAB_PRIORS"] = str(without(data) if data in LABELLED_BY else prior.FOLDER)


def fit(backbone: str, folder: Path, besides: str | None = None) -> None:
    used = [data for data in LABELLED_BY if data != besides]
    examples = [
        example
        for data in used
        for rows in [
            samples.split(data, "train")[:VAST_ROWS] if data == "vast" else samples.first_train(data)
        ]
        for example in samples.examples(data, rows)
    ]
    reader = common.reader(backbone)
    readings = reader.read_examples(examples)
    start = Transfer(
        readings.features.mean(0), np.zeros((readings.features.shape[1] + 1, 3), np.float32), prior.OWN
    )
    fitted = Transfer.fit(examples, readings.features, readings.probabilities, start, PENALTY)
    notes = {
        "revision": reader.backbone.revision,
        "labels": len(examples),
        "data": [LABELLED_BY[d] for d in used],
    }
    folder.mkdir(parents=True, exist_ok=True)
    prior.save(fitted, backbone, folder, notes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("backbones", nargs="*", default=[DEFAULT_BACKBONE, ACCURATE_BACKBONE, SMALL_BACKBONE])
    options = parser.parse_args()
    for backbone in options.backbones:
        fit(backbone, prior.FOLDER)
        for data in LABELLED_BY if backbone != SMALL_BACKBONE else ():
            fit(backbone, without(data), data)


if __name__ == "__main__":
    main()
