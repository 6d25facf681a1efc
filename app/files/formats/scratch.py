"""Temporary files, so that what is slow to unpack or convert is done once for a table's several passes."""

import pickle
import shutil
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from pathlib import Path

from app.files import limits
from app.files.cells import Row

_BATCH_CELLS = 20_000
_BATCH_CHARACTERS = 1_000_000


class Scratch:
    """A private folder that is deleted once nothing refers to it, or when the process ends."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="stancelab-"))
        weakref.finalize(self, shutil.rmtree, self.path, ignore_errors=True)


class Spool:
    """Rows that were read once, and found to be within the limits."""

    def __init__(self, rows: Iterable[list[Row]], name: str, unit: str) -> None:
        self._scratch = Scratch()
        self.count = characters = 0
        with (self._scratch.path / "rows").open("wb") as stream:
            for batch in rows:
                for number, cells in batch:
                    characters += (length := sum(map(len, cells)))
                    if length > limits.TEXT_CHARACTERS:
                        limits.check_cells(f"{name}, {unit} {number}", cells)
                self.count += len(batch)
                limits.check_shape(name, self.count, len(batch[0][1]))
                if characters > limits.UNPACKED_BYTES:
                    raise limits.holds_too_much(name)
                pickle.dump(batch, stream)

    def read(self) -> Iterator[Row]:
        with (self._scratch.path / "rows").open("rb") as stream:
            while stream.peek(1):
                yield from pickle.load(stream)


def batched(rows: Iterable[Row]) -> Iterator[list[Row]]:
    """Lists of rows that are each small in memory, however wide or long the rows are."""
    batch: list[Row] = []
    cells = characters = 0
    for row in rows:
        batch.append(row)
        cells, characters = cells + len(row[1]), characters + sum(map(len, row[1]))
        if cells >= _BATCH_CELLS or characters >= _BATCH_CHARACTERS:
            yield batch
            batch, cells, characters = [], 0, 0
    if batch:
        yield batch
