"""How much one import may hold."""

from collections.abc import Iterable

from app.errors import UserError
from app.files.cells import clean

FILE_BYTES = 500_000_000
UNPACKED_BYTES = 1_000_000_000
ROWS = 2_000_000
ROWS_WITH_EMPTY = 3 * ROWS
TEXT_CHARACTERS = 1_000_000
LINE_CHARACTERS = 32_000_000
COLUMNS = 16_384
JSON_DEPTH = 50
# Short rows are padded, so a small file that is both wide and long can stand for a vast table.
CELLS = 250_000_000
# The workbook reader keeps 32 bytes for every cell of a sheet's range, empty or not.
SHEET_CELLS = 50_000_000
FILES = 200_000
# What a library may take to read one file or document, before it gives any of it.
READER_BYTES = 3_000_000_000
READER_SECONDS = 60


def check_shape(name: str, rows: int, columns: int) -> None:
    for count, limit, unit in (
        (rows, ROWS, "rows"),
        (columns, COLUMNS, "columns"),
        (rows * columns, CELLS, "cells"),
    ):
        if count > limit:
            raise too_many(name, limit, unit)


def check_cells(place: str, cells: Iterable[str]) -> None:
    if any(len(cell) > TEXT_CHARACTERS and len(clean(cell)) > TEXT_CHARACTERS for cell in cells):
        raise text_too_long(place)


def too_many(name: str, limit: int, unit: str) -> UserError:
    return UserError(f"{name} is past the limit of {limit:,} {unit}. Split it into smaller files.")


def unpacks_too_far(name: str) -> UserError:
    return UserError(f"{name} unpacks to more than the limit of 500 MB. Split it into smaller files.")


def holds_too_much(name: str) -> UserError:
    return UserError(f"{name} unpacks past the limit of 1 GB for its cells. Keep fewer columns, or split it.")


def text_too_long(place: str) -> UserError:
    return UserError(f"{place}: a text is past the limit of {TEXT_CHARACTERS:,} characters.")


def too_deep(place: str) -> UserError:
    return UserError(f"{place}: the JSON is nested past the limit of {JSON_DEPTH} levels.")
