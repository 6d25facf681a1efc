"""Cells as a spreadsheet puts them on the clipboard.

It quotes a cell that holds a line break or a tab, and leaves other quotation marks as they are. The `csv`
module cannot read that, as it takes every mark at the start of a cell for its own.
"""

import re
from collections import deque
from collections.abc import Iterable, Iterator

from app.files.cells import Row

# The most that a cell holds in Google Sheets, and more than in Excel.
_CELL_CHARACTERS = 50_000
_INSIDE = re.compile(r'(?:[^"]++|"")*+')


def pasted_rows(lines: Iterable[str], *, one_column: bool) -> Iterator[Row]:
    source = iter(lines)
    ahead: deque[str] = deque()
    closing = re.compile('" *$' if one_column else '" *(?=\t|$)')

    def quoted(line: str, start: int) -> tuple[str, int, int] | None:
        """The cell that opens here, how many more lines it takes, and where in the last it ends."""
        parts: list[str] = []
        size = 0
        while line and size <= _CELL_CHARACTERS:
            inside = _INSIDE.match(line, start)
            assert inside
            parts.append(inside[0].replace('""', '"'))
            if (end := inside.end()) < len(line):
                cell = "".join(parts)
                closed = closing.match(line, end)
                return (cell, len(parts) - 1, closed.end()) if closed and re.search('[\n\t"]', cell) else None
            if len(ahead) < len(parts):
                ahead.append(next(source, ""))
            line, start, size = ahead[len(parts) - 1], 0, size + len(line)
        return None

    number = 0
    while line := ahead.popleft() if ahead else next(source, ""):
        number += 1
        first, cells, at = number, [], 0
        while True:
            if line.startswith('"', at) and (found := quoted(line, at + 1)):
                cell, more, end = found
                for _ in range(more):
                    line = ahead.popleft()
                number += more
            else:
                end = len(line) if one_column or (tab := line.find("\t", at)) < 0 else tab
                cell = line[at:end].removesuffix("\n")
            cells.append(cell)
            if not line.startswith("\t", end):
                break
            at = end + 1
        yield first, cells
