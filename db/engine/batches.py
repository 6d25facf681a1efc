"""Splitting work, so that no statement passes the database's limit on parameters and no list fills memory."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TypeVar

_Item = TypeVar("_Item")


def batches(items: Iterable[_Item], size: int = 2000) -> Iterator[list[_Item]]:
    iterator = iter(items)
    while batch := list(islice(iterator, size)):
        yield batch


def batches_by_length(
    items: Iterable[_Item], size: int, characters: float, length: Callable[[_Item], int]
) -> Iterator[list[_Item]]:
    """A batch ends with the text that fills it. Were that one left out, long texts would wait more often."""
    batch, held = [], 0
    for item in items:
        batch.append(item)
        held += length(item)
        if len(batch) >= size or held >= characters:
            yield batch
            batch, held = [], 0
    if batch:
        yield batch
