"""XLSX, XLS and ODS workbooks.

The reader allocates a sheet's whole range and copies a shared string into every cell that uses it. When that
fails it aborts the process, so what an XLSX file would take in memory is measured before it is opened.
"""

import re
import shutil
import tempfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from app.errors import UserError
from app.files import limits
from app.files.cells import Row, Rows, listed, quoted
from app.files.columns.header import familiarity, find_header, first_rows
from app.files.exports.own_columns import VERBATIM_PROPERTY
from app.files.formats.reader_process import isolated
from app.files.formats.scratch import Scratch, Spool, batched
from app.files.formats.values import as_text
from app.files.formats.zips import is_encrypted
from app.files.source import Incoming, Source

SHEET_ROWS = 1_048_576
SHEET_COLUMNS = 16_384
CELL_CHARACTERS = 32_767

_TAG = rb"<(?:\w+:)?"
_OPEN_CELL = _TAG + rb"c(?=[\s>])"
_FILLED_CELL = re.compile(_OPEN_CELL + rb"""[^<>]*?\sr\s*=\s*["']([A-Za-z]+)(\d+)[^<>]*(?<!/)>""")
_UNPLACED_CELL = re.compile(_OPEN_CELL + rb"(?![^<>]*\sr\s*=)")
_ROW_OR_CELL = re.compile(_TAG + rb"""(row|c)(?=[\s>/])(?:[^<>]*?\sr\s*=\s*["']([A-Za-z]*)(\d+))?""")
_SHARED_USE = re.compile(rb"""\st\s*=\s*["']s["'][^<>]*>\s*""" + _TAG + rb"v>\s*(\d{1,9})")
_SHARED_END = re.compile(rb"</(?:\w+:)?si>|" + _TAG + rb"si\s*/>")
_DAMAGE = (BadZipFile, CalamineError, EOFError, OSError, RuntimeError, ValueError, zlib.error)


def _check_size(path: Path, name: str) -> None:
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
                    raise _too_many_cells(name, extent.rows, extent.columns)
            cells += extent.rows * extent.columns


def _too_many_cells(name: str, rows: int, columns: int) -> UserError:
    return UserError(
        f"{name} is past the limit of {limits.SHEET_CELLS:,} cells for a workbook: a sheet spans {rows:,}"
        f" rows and {columns:,} columns. Delete stray cells, or save it as CSV."
    )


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


def open_workbook(given: Incoming) -> Source:
    try:
        _check_size(given.path, given.name)
        # Given a path, the library would go by its extension, which an upload's temporary file lacks.
        with given.path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
            chosen, names = _choose(book, given.name, given.sheet, given.hints)
            verbatim = VERBATIM_PROPERTY in book.workbook_properties.custom_properties
    except _DAMAGE:
        raise _damaged(given.name, "XLSX") from None
    source = _source("Excel workbook", chosen.name, names, lambda: _rows(chosen), chosen.height)
    return replace(source, verbatim=verbatim)


def open_other_workbook(given: Incoming, *, kind: str) -> Source:
    """XLS or ODS. The library reads every sheet of these on opening, so it does that in its own process."""
    scratch = Scratch()
    # Only if the extension names the kind does the library say what is wrong with a file.
    path = shutil.copyfile(given.path, scratch.path / f"book.{kind.lower()}")
    with closing(isolated(_read_other, path, given.name, kind, given.sheet, given.hints)) as results:
        sheet, names = next(results)
        rows = Spool(results, given.name, "row")
    return _source(f"{kind} workbook", sheet, names, rows.read, rows.count)


def _read_other(path: Path, name: str, kind: str, sheet: str | None, hints: Sequence[str]) -> Iterator[Any]:
    """The name of the chosen sheet with those of all, and then its rows."""
    try:
        if kind == "ODS":
            with ZipFile(path) as archive:
                if sum(part.file_size for part in archive.infolist()) > limits.UNPACKED_BYTES:
                    raise limits.holds_too_much(name)
        with CalamineWorkbook.from_path(path) as book:
            chosen, names = _choose(book, name, sheet, hints)
    except _DAMAGE as error:
        # An XLSX file with a password is a container like an XLS file.
        if isinstance(error, PasswordError) or is_encrypted(path):
            raise UserError(f"{name} has a password. Save it without one.") from None
        if "limit" in str(error).lower():
            raise limits.too_many(name, limits.SHEET_CELLS, "cells for a workbook") from None
        raise _damaged(name, kind) from None
    if chosen.end and (chosen.end[0] + 1) * (chosen.end[1] + 1) > limits.SHEET_CELLS:
        raise _too_many_cells(name, chosen.end[0] + 1, chosen.end[1] + 1)
    yield chosen.name, names
    yield from batched(row for row in _rows(chosen) if any(row[1]))


def _damaged(name: str, kind: str) -> UserError:
    return UserError(f"{name} is damaged, or is not an {kind} workbook. Save it again, or as CSV.")


def _source(kind: str, sheet: str, names: list[str], read: Callable[[], Iterator[Row]], rows: int) -> Source:
    others = f" (of {listed(names, 5)})" if len(names) > 1 else ""
    return Source(f"{kind}, sheet {quoted(sheet)}{others}", read, rows, unit="row", sheets=names, sheet=sheet)


def _choose(
    book: CalamineWorkbook, name: str, sheet: str | None, hints: Sequence[str]
) -> tuple[CalamineSheet, list[str]]:
    """The sheet to read, and the names of the visible ones."""
    sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    names = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
    if sheet is None:
        if (chosen := _likeliest(book, names, hints)) is None:
            raise UserError(f"{name} is empty.")
        return chosen, names
    matches = [each.name for each in sheets if each.name.casefold() == sheet.casefold()]
    if not matches:
        raise UserError(f"{name} has no sheet called {quoted(sheet)}. It has {listed(names)}.")
    return book.get_sheet_by_name(matches[0]), names


def _likeliest(book: CalamineWorkbook, names: list[str], hints: Sequence[str]) -> CalamineSheet | None:
    """The sheet with the most familiar header, so that a cover sheet is passed over. The first wins a tie."""
    best, best_score = None, -1
    for name in names:
        sheet = book.get_sheet_by_name(name)
        if rows := first_rows(_rows(sheet)):
            at = find_header(rows, hints)
            score = 0 if at is None else min(familiarity(rows[at][1], hints), 2 + 2 * len(hints))
            if score > best_score:
                best, best_score = sheet, score
    return best


def _rows(sheet: CalamineSheet) -> Iterator[Row]:
    if sheet.start is not None:
        for number, values in enumerate(sheet.iter_rows(), 1):
            yield number, [value if isinstance(value, str) else _as_text(value) for value in values]


def _as_text(value: object) -> str:
    # Excel keeps 15 digits. A longer number is written as Excel shows it, not with digits made up.
    return f"{value:.15G}" if isinstance(value, float) else as_text(value)


def write_workbook(path: Path, columns: list[str], rows: Rows) -> int:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    if len(columns) > SHEET_COLUMNS:
        raise _past_excel(f"A sheet holds {SHEET_COLUMNS:,} columns, and this export has {len(columns):,}")
    count = 0
    # Beside the file, as the system's own temporary folder may be on the disk that is full.
    with tempfile.TemporaryDirectory(
        prefix=".stancelab-", dir=path.parent, ignore_cleanup_errors=True
    ) as scratch:
        book = Workbook(path, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        book.set_custom_property(VERBATIM_PROPERTY, "yes")
        sheet = book.add_worksheet("Stances")
        sheet.freeze_panes(1, 0)
        # The text format keeps an edited cell from turning into a formula or a rounded number.
        text, bold = book.add_format({"num_format": "@"}), book.add_format({"num_format": "@", "bold": True})
        sheet.set_column(columns.index("text"), columns.index("text"), 80)
        try:
            for place, column in enumerate(columns):
                sheet.write_string(0, place, column, bold)
            for count, values in enumerate(rows, 1):
                if count == SHEET_ROWS:
                    raise _past_excel(f"A sheet holds {SHEET_ROWS:,} rows, and this export has more")
                for place, value in enumerate(values):
                    if isinstance(value, float | int):
                        sheet.write(count, place, value)
                    # The library cuts a long text, and says so only in what it returns.
                    elif value and sheet.write_string(count, place, value, text):
                        raise _past_excel(
                            f"A cell holds {CELL_CHARACTERS:,} characters, and {quoted(columns[place])}"
                            f" in row {count:,} has more"
                        )
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None
        finally:
            sheet.row_data_fh.close()
    return count


def _past_excel(cause: str) -> UserError:
    return UserError(f"{cause}. Export to CSV or JSONL instead of XLSX.")
