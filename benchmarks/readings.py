"""Features and zero-shot probabilities of the public data, for the benchmarks that need no training."""

import argparse
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks import common
from stance_engine.backbone.cache import Cache
from stance_engine.models.zero_shot import Reader
from stance_engine.question import STANCES, Question


class Target(NamedTuple):
    data: str
    name: str
    features: np.ndarray
    zero_shot: np.ndarray
    stances: np.ndarray
    splits: np.ndarray


def parser(description: str | None) -> argparse.ArgumentParser:
    made = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    made.add_argument("data", nargs="*", default=["covid19", "semeval2016"])
    made.add_argument("--cache", type=Path, default=common.CACHE)
    return made


def targets(options: argparse.Namespace) -> list[Target]:
    """Every target uses the `thing` hypotheses. Texts that are not in the cache are encoded now."""
    reader, found = Reader(common.backbone(), Cache(options.cache, common.CACHE_BYTES)), []
    for data in options.data:
        for name, rows in common.by_target(common.load(data)).items():
            read = reader.read(Question(name), [row.text for row in rows], keep=True)
            stances = np.array([STANCES.index(row.stance) for row in rows])
            splits = np.array([row.split for row in rows])
            found.append(Target(data, name, read.features, read.probabilities, stances, splits))
    return found
