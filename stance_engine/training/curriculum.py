"""The pseudo-label curriculum: lines 5 to 7 of the paper's Algorithm 1."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from stance_engine.question import Example, by_question
from stance_engine.settings import StccSettings


def select(settings: StccSettings, number: int, pool: Sequence[Example], teacher: np.ndarray) -> np.ndarray:
    """Which of the pool's pseudo-labels round `number` uses: the surest of each target and stance.

    One ranking over the whole pool would fill the early rounds with the easiest target's commonest stance.
    """
    chosen = np.zeros(len(pool), dtype=bool)
    if number < 1 or not len(pool):
        return chosen
    stances, confidence = teacher.argmax(1), teacher.max(1)
    for indexes in map(np.array, by_question(pool).values()):
        for stance in range(3):
            group = indexes[stances[indexes] == stance]
            # Rounded first, since 0.6 * 5 is a little over 3.
            count = math.ceil(round(settings.share(number) * len(group), 6))
            chosen[group[np.argsort(-confidence[group], kind="stable")[:count]]] = True
    return chosen


def select_confident(
    settings: StccSettings, number: int, pool: Sequence[Example], teacher: np.ndarray | None
) -> list[Example]:
    """The pool, with the teacher's stance on the texts that round `number` uses and none on the others."""
    if teacher is None or len(teacher) != len(pool):
        raise ValueError("A student needs its teacher's probabilities for every text of the pool.")
    chosen = select(settings, number, pool, teacher)
    return [
        replace(example, stance=int(row.argmax()) if used else None)
        for example, row, used in zip(pool, teacher, chosen, strict=True)
    ]
