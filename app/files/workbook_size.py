"""What a workbook would take in memory, measured before it is opened.

The reader allocates a sheet's whole range and copies a shared string into every cell that uses it. When that
fails it aborts the process, so a file of a few kilobytes has to be refused beforehand.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from zipfile import ZipFile

from app.errors import UserError
from app.files import limits

_TAG = rb"<(?:\w+:)?"
_OPEN_CELL = _TAG + rb"c(?=[\s>])"
_FILLED_CELL = re.compile(_OPEN_CELL + rb"""[^<>]*?\sr\s*=\s*["']([A-Za-z]+)(\d+)[^<>]*(?<!/)>""")
_UNPLACED_CELL = re.compile(_OPEN_CELL + rb"(?![^<>]*\sr\s*=)")
_ROW_OR_CELL = re.compile(_TAG + rb"""(row|c)(?=[\s>/])(?:[^<>]*?\sr\s*=\s*["']([A-Za-z]*)(\d+))?""")
_SHARED_USE = re.compile(rb"""\st\s*=\s*["']s["'][^<>]*>\s*""" + _TAG + rb"v>\s*(\d{1,9})")
_SHARED_END = re.compile(rb"</(?:\w+:)?si>|" + _TAG + rb"si\s*/>")


def check_size(path: Path, name: str) -> None:
    too_large = UserError(
        f"{name} unpacks past the limit of 1 GB for a workbook. Save it as CSV, or split it."
    )
    with ZipFile(path) as archive:
        parts = {part.filename: part.filename.lower() for part in archive.infolist()}
        if not any(part.endswith("workbook.xml") for part in parts.values()):
            raise UserError(f"{name} is not an XLSX workbook. Save its table as XLSX or CSV.")
        if sum(part.file_size for part in archive.infolist()) > limits.UNPACKED_BYTES:
            raise too_large
        shared = [part for part, lowered in parts.items() if lowered.endswith("sharedstrings.xml")]
        lengths = _string_lengths(_blocks(archive, shared[0])) if shared else []
        cells = copied = 0
        # A sheet's part may have any name, and other parts have no cells.
        for part in [part for part in parts if part not in shared]:
            extent = _Extent()
            for block in _blocks(archive, part):
                extent.add(block)
                uses = map(int, _SHARED_USE.findall(block))
                copied += sum(lengths[use] for use in uses if use < len(lengths))
                if copied > limits.UNPACKED_BYTES:
                    raise too_large
                if cells + extent.rows * extent.columns > limits.SHEET_CELLS:
                    raise UserError(
                        f"{name} is past the limit of {limits.SHEET_CELLS:,} cells for a workbook: a sheet"
                        f" spans {extent.rows:,} rows and {extent.columns:,} columns. Delete stray cells,"
                        " or save it as CSV."
                    )
            cells += extent.rows * extent.columns


def _blocks(archive: ZipFile, part: str) -> Iterator[bytes]:
    """Blocks of XML that end with a closing tag, so that no cell's opening is split from its value."""
    with archive.open(part) as stream:
        rest = b""
        while more := stream.read(max(1 << 22, len(rest))):
            block = rest + more
            cut = max(block.rfind(b"</"), 0)
            yield block[:cut]
            rest = block[cut:]
        yield rest


def _string_lengths(blocks: Iterator[bytes]) -> list[int]:
    lengths = [0]
    for block in blocks:
        first, *others = map(len, _SHARED_END.split(block))
        lengths[-1] += first
        lengths += others
    return lengths


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters[:8].upper():
        number = 26 * number + letter - ord("A") + 1
    return number


class _Extent:
    def __init__(self) -> None:
        self.rows = self.columns = 0
        self._row = self._column = 0

    def add(self, block: bytes) -> None:
        if _UNPLACED_CELL.search(block):
            self._walk(block)
        elif cells := _FILLED_CELL.findall(block):
            letters, numbers = zip(*cells, strict=True)
            self._row, self._column = int(numbers[-1]), _column_number(letters[-1])
            self.rows = max(self.rows, *map(int, set(numbers)))
            self.columns = max(self.columns, *map(_column_number, set(letters)))

    def _walk(self, block: bytes) -> None:
        """A cell that does not give its place follows the one before."""
        for tag, letters, number in _ROW_OR_CELL.findall(block):
            if tag == b"row":
                self._row, self._column = int(number or self._row + 1), 0
            else:
                self._column = _column_number(letters) or self._column + 1
                self.rows = max(self.rows, int(number or self._row))
                self.columns = max(self.columns, self._column)
