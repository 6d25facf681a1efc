"""Which texts share a training step."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count, islice

import numpy as np

from stance_engine.example import Example
from stance_engine.settings import StccSettings


@dataclass(frozen=True)
class Batch:
    labelled: list[Example]
    pseudo_labelled: list[Example]


def plan(
    settings: StccSettings,
    size: int,
    labelled: Sequence[Example],
    pseudo_labelled: Sequence[Example],
    random: np.random.Generator,
) -> list[Batch]:
    """A round's steps. A student's hold `size` pseudo-labelled texts, and half as many labelled ones."""

    def epochs(examples: Sequence[Example], size: int, number: int | None) -> Iterator[list[Example]]:
        return chain.from_iterable(epoch(examples, size, random) for _ in islice(count(), number))

    if not pseudo_labelled:
        return [Batch(step, []) for step in epochs(labelled, size, settings.teacher_epochs)]
    beside = epochs(labelled, max(size // 2, 2), None)
    return [Batch(next(beside), step) for step in epochs(pseudo_labelled, size, settings.epochs)]


def epoch(examples: Sequence[Example], size: int, random: np.random.Generator) -> list[list[Example]]:
    """Every example once, in batches of about `size`.

    Those that share a target and a stance are dealt in pairs, so that most anchors of the contrastive loss
    have a positive, however many targets there are.
    """
    groups: dict[tuple[str, int | None], list[Example]] = {}
    for example in (examples[index] for index in random.permutation(len(examples))):
        groups.setdefault((example.question.target, example.stance), []).append(example)
    pairs = [group[start : start + 2] for group in groups.values() for start in range(0, len(group), 2)]
    dealt = np.array_split(random.permutation(len(pairs)), math.ceil(len(examples) / size))
    return [[example for pair in batch for example in pairs[pair]] for batch in dealt]
