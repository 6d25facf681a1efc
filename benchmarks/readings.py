"""Features and zero-shot probabilities of the public data, for the benchmarks that need no training."""

import argparse
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks import common, fit_priors, plan, samples
from stance_engine.backbone.cache import Cache, Readings
from stance_engine.models import prior
from stance_engine.models.ridge import CENTRE_TEXTS, Transfer
from stance_engine.models.ridge_head import RidgeHead
from stance_engine.models.zero_shot import Reader


class Target(NamedTuple):
    data: str
    name: str
    features: np.ndarray
    zero_shot: np.ndarray
    stances: np.ndarray
    splits: np.ndarray
    prior: Transfer | None

    def instant(self, rows: np.ndarray, labels: np.ndarray) -> RidgeHead:
        """The ridge head of the main pair of hypotheses, with these labels on these rows."""
        first = slice(CENTRE_TEXTS)
        sample = Readings(np.ones(CENTRE_TEXTS, bool), self.zero_shot[first], self.features[first])
        return RidgeHead.fit(
            self.features[rows], self.zero_shot[rows], labels, transfer=self.prior, sample=sample
        )


def parser(description: str | None) -> argparse.ArgumentParser:
    made = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    made.add_argument("data", nargs="*", default=list(plan.CORPORA))
    made.add_argument("--cache", type=Path, default=common.CACHE)
    return made


def targets(options: argparse.Namespace) -> list[Target]:
    """With the rows of the headline measure. Texts that are not in the cache are read now."""
    reader, found = Reader(common.backbone(), Cache(options.cache, common.CACHE_BYTES)), []
    for data in options.data:
        fit_priors.leave_out(data)
        for name, rows in common.by_target(samples.first_train(data) + samples.split(data, "test")).items():
            examples = samples.examples(data, rows)
            read, built_in = (
                reader.read_examples(examples, keep=True),
                prior.of(reader.backbone.name, examples[0].question),
            )
            stances, splits = (
                np.array([one.stance for one in examples]),
                np.array([row.split for row in rows]),
            )
            found.append(Target(data, name, read.features, read.probabilities, stances, splits, built_in))
    return found
