"""Which texts share a training step."""

import math
from collections.abc import Hashable, Iterator, Sequence

import numpy as np


def epoch(groups: Sequence[Hashable], size: int, random: np.random.Generator) -> list[list[int]]:
    """Every index once, in batches of about `size`.

    Members of a group (a target and stance) are dealt in pairs, so that most anchors of the contrastive loss
    have a positive, however many targets there are.
    """
    members: dict[Hashable, list[int]] = {}
    for index in random.permutation(len(groups)).tolist():
        members.setdefault(groups[index], []).append(index)
    pairs = [group[start : start + 2] for group in members.values() for start in range(0, len(group), 2)]
    count = math.ceil(len(groups) / size)
    dealt = np.array_split(random.permutation(len(pairs)), count) if count else []
    return [[index for pair in batch for index in pairs[pair]] for batch in dealt]


def endless(groups: Sequence[Hashable], size: int, random: np.random.Generator) -> Iterator[list[int]]:
    while True:
        yield from epoch(groups, size, random)
