"""A cell's text, as the database takes it and as a message shows it."""

import re
from collections.abc import Iterable, Sequence

Row = tuple[int, list[str]]
# What an export writes.
Value = str | float | bool | None
Rows = Iterable[Sequence[Value]]

_UNFIT = re.compile("[\0\r\ud800-\udfff\ufeff]")
_SURROGATE = re.compile("[\ud800-\udfff]")


def clean(cell: str) -> str:
    """PostgreSQL takes no NUL, and no database takes half an emoji, which cut-off tweets often end in."""
    if not cell.isprintable() and _UNFIT.search(cell):
        cell = cell.replace("\0", "").replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n")
        cell = _SURROGATE.sub("\ufffd", cell)
    return cell.strip()


def with_pairs_joined(text: str) -> str:
    """Some sources give an emoji as the two halves that UTF-16 has for it."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def filled(cells: Sequence[str]) -> int:
    return len(cells) - cells.count("")


def quoted(cell: str, most: int = 60) -> str:
    shown = "".join(character if character.isprintable() else " " for character in cell[:most])
    return f"“{shown}{'…' if len(cell) > most else ''}”"


def listed(cells: Sequence[str], most: int = 20, characters: int = 60) -> str:
    rest = f" and {len(cells) - most:,} more" if len(cells) > most else ""
    return ", ".join(quoted(cell, characters) for cell in cells[:most]) + rest
