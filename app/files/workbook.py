"""XLSX workbooks."""

import datetime
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from zipfile import BadZipFile

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from app.errors import UserError
from app.files.cells import Row, listed, quoted
from app.files.header import familiarity, find_header, first_rows
from app.files.own_columns import VERBATIM_PROPERTY
from app.files.source import Source
from app.files.workbook_size import check_size

_DAMAGE = (BadZipFile, CalamineError, EOFError, OSError, RuntimeError, ValueError, zlib.error)


def open_workbook(path: Path, name: str, *, sheet: str | None, hints: Sequence[str]) -> Source:
    try:
        check_size(path, name)
        # Given a path, the library would go by its extension, which an upload's temporary file lacks.
        with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
            sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
            names = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
            if sheet is None:
                chosen = _likeliest(book, names, hints)
            else:
                matches = [each.name for each in sheets if each.name.casefold() == sheet.casefold()]
                if not matches:
                    raise UserError(f"{name} has no sheet called {quoted(sheet)}. It has {listed(names)}.")
                chosen = book.get_sheet_by_name(matches[0])
            verbatim = VERBATIM_PROPERTY in book.workbook_properties.custom_properties
    except _DAMAGE:
        raise UserError(f"{name} is damaged, or is not an XLSX workbook. Save it again, or as CSV.") from None
    if chosen is None:
        raise UserError(f"{name} is empty.")
    others = f" (of {listed(names, 5)})" if len(names) > 1 else ""
    return Source(
        f"Excel workbook, sheet {quoted(chosen.name)}{others}",
        lambda: _rows(chosen),
        chosen.height,
        unit="row",
        sheets=names,
        sheet=chosen.name,
        verbatim=verbatim,
    )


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
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        # Excel keeps 15 digits. A longer number is written as Excel shows it, not with digits made up.
        return f"{value:.15G}"
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return str(value.date())
    return str(value)
