"""The rows that the accuracy benchmarks use, and the question that each is asked."""

from dataclasses import replace
from functools import cache

import numpy as np

from benchmarks import common
from benchmarks.common import Row
from stance_engine.hypotheses import TEMPLATES, question_for
from stance_engine.question import STANCES, Example, Question

# VAST's texts are long and WT-WT's many, so both are subsampled.
VAST_ROWS = {"train": 1500, "dev": 300, "zero-shot": 500, "few-shot": 500}
VAST_SHOTS = 3
TRAIN_ROWS = 300  # of each target, for the priors and for a workspace of that target alone
WTWT_ROWS = 400  # of each merger, for `train` and again for `test`


@cache
def rows(name: str) -> list[Row]:
    """In a fixed random order. VAST's `test` comes as two splits, `zero-shot` and `few-shot`."""
    loaded = common.load(name)
    shuffled = [loaded[index] for index in np.random.default_rng(0).permutation(len(loaded))]
    return {"vast": _vast, "wtwt": _wtwt}.get(name, list)(shuffled)


def split(name: str, *splits: str) -> list[Row]:
    return [row for row in rows(name) if row.split in splits]


def first_train(name: str) -> list[Row]:
    return [row for group in common.by_target(split(name, "train")).values() for row in group[:TRAIN_ROWS]]


def examples(name: str, chosen: list[Row], *, labelled: bool = True) -> list[Example]:
    """Targets get their default hypotheses. WT-WT asks whether a merger will happen, so it uses `event`."""
    questions = {
        target: Question(target, *TEMPLATES["event"]) if name == "wtwt" else question_for(target)
        for target in {row.target for row in chosen}
    }
    return [
        Example(questions[row.target], row.text, STANCES.index(row.stance) if labelled else None)
        for row in chosen
    ]


def _vast(shuffled: list[Row]) -> list[Row]:
    splits: dict[str, list[Row]] = {}
    for row in shuffled:
        name = ("few-shot" if row.seen else "zero-shot") if row.split == "test" else row.split
        splits.setdefault(name, []).append(replace(row, split=name))
    # The few-shot targets keep a few of their training rows, or they would be zero-shot too.
    seen = {row.target for row in splits["few-shot"][: VAST_ROWS["few-shot"]]}
    groups = common.by_target(row for row in splits["train"] if row.target in seen).values()
    splits["train"] = list(
        dict.fromkeys([*(row for g in groups for row in g[:VAST_SHOTS]), *splits["train"]])
    )
    return [row for name, count in VAST_ROWS.items() for row in splits[name][:count]]


def _wtwt(shuffled: list[Row]) -> list[Row]:
    # Many tweets come twice, and some under two mergers.
    distinct = list({row.text: row for row in shuffled}.values())
    return [
        replace(row, split="train" if number < WTWT_ROWS else "test")
        for group in common.by_target(distinct).values()
        for number, row in enumerate(group[: 2 * WTWT_ROWS])
    ]
