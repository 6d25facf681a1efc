"""CSV, TSV and one text a line."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

from app.errors import UserError
from app.files import limits
from app.files.cells import Row, Rows, filled
from app.files.columns.header import (
    FIRST_ROWS,
    doubts_about_top,
    familiarity,
    find_header,
    first_rows,
    heads_texts,
)
from app.files.columns.surveys import find_survey
from app.files.columns.vocabulary import role_of, stance_of
from app.files.exports.own_columns import defused
from app.files.formats.decoding import TextFile
from app.files.formats.pasted import pasted_rows
from app.files.source import Incoming, Source

_LINES_JUDGED = 100_000
_DIGITS = re.compile(r"\d+")
_SEPARATORS = {"\t": "tabs", ",": "commas", ";": "semicolons", "|": "bars"}
_DECLARATION = re.compile(r'"?sep=([^\n"])"?[,;\t]*\n', re.IGNORECASE)


def open_lines(file: TextFile) -> Source:
    def read() -> Iterator[Row]:
        return ((number, [line]) for number, line in enumerate(file.lines(), 1))

    return Source(f"One text a line, {file.encoding}", read, file.count_lines(), columns=["text"])


def open_delimited(given: Incoming, *, surely_table: bool = True) -> Source:
    file, hints = given.text, given.hints
    # The limit is the process's, not a reader's. Its margin lets `table` name an overlong text's own line.
    csv.field_size_limit(max(csv.field_size_limit(), 4 * limits.TEXT_CHARACTERS))
    declared = _DECLARATION.match(file.start)
    separator = declared[1] if declared else _pick_separator(file, surely_table, hints)
    if separator is None:
        return _open_one_column(file, surely_table, hints)
    skip = 1 if declared else 0
    read = _tab_reader(file, skip) if separator == "\t" else partial(_parse, file, separator, skip=skip)
    shown = _SEPARATORS.get(separator, f"“{separator}”")
    return Source(
        f"{'TSV' if shown == 'tabs' else 'CSV'}, separated by {shown}, {file.encoding}",
        read,
        file.count_lines(),
    )


def _parse(file: TextFile, separator: str, *, skip: int = 0, literal: bool = False) -> Iterator[Row]:
    reader = csv.reader(
        islice(file.lines(), skip, None),
        delimiter=separator,
        quoting=csv.QUOTE_NONE if literal else csv.QUOTE_MINIMAL,
        skipinitialspace=separator != " ",
        strict=True,
    )
    line = skip + 1
    try:
        for cells in reader:
            if separator != "\t" and skip + reader.line_num > line and _joins_rows(cells, separator):
                raise _joined_rows(file, line)
            yield line, cells
            line = skip + reader.line_num + 1
    except csv.Error as error:
        place = f"{file.name}, line {line}"
        if "field limit" in str(error):
            raise UserError(
                f"{place}: a text is past the limit of {limits.TEXT_CHARACTERS:,} characters,"
                " or a quotation mark is never closed."
            ) from None
        raise UserError(
            f'{place}: a quotation mark is never closed, or text follows it. Put the cell in quotes ("),'
            " and double the quotes inside it."
        ) from None


def _sample(lines: Iterable[str], separator: str) -> list[Row]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows: list[Row] = []
    with suppress(csv.Error):
        for cells in reader:
            rows.append((reader.line_num, cells))
    return first_rows(rows)


def _first_lines(file: TextFile) -> list[str]:
    lines: list[str] = []
    size = 0
    for line in file.lines():
        if not lines and not line.strip():
            continue
        lines.append(line)
        size += len(line)
        if size > 200_000:
            break
    return lines


def _pick_separator(file: TextFile, surely_table: bool, hints: Sequence[str]) -> str | None:
    """The separator that gives a familiar header, or else the evenest rows. None for a single column."""
    lines = _first_lines(file)
    ranks: dict[str, tuple[int, float, int]] = {}
    for separator in _SEPARATORS:
        rows = _sample(lines, separator)
        if not rows:
            continue
        at = find_header(rows, hints)
        top = rows[at or 0][1]
        body = [cells for _, cells in rows[at or 0 :]]
        if len(top) < 2:
            continue
        known = 0 if at is None else familiarity(top, hints) + 2 * bool(find_survey(rows))
        evenness = sum(len(cells) == len(top) for cells in body) / len(body)
        # In prose a space follows each comma; in a table that a program wrote, it does not.
        bare = re.compile(re.escape(separator) + r"(?! )")
        is_written = sum(bool(bare.search(line)) for line in lines[:100]) >= min(len(rows), 100) * 0.8
        are_names = all(cell.count(" ") < 2 or cell.endswith("?") for cell in top)
        if known > 1:
            is_table = True
        elif not surely_table:
            # People type "1,000" and "No,never" too.
            is_named = at is not None and are_names and len(body) > 2 and not _DIGITS.match(top[-1])
            is_even = evenness > 0.8 if known else evenness == 1 and (separator == "\t" or is_named)
            is_table = is_even and is_written and len(body) > 1
        elif is_written:
            is_table = at is not None or evenness > 0.5
        else:
            is_even = evenness > 0.5 if known else evenness == 1 and len(body) > 2
            is_table = at is not None and is_even and (are_names or (known == 1 and evenness == 1))
        if is_table:
            ranks[separator] = (known, round(evenness, 1), filled(top))
    return max(ranks, key=lambda separator: ranks[separator], default=None)


def _open_one_column(file: TextFile, surely_table: bool, hints: Sequence[str]) -> Source:
    # People type commas into a single column freely, so quotes are CSV's only if the whole file agrees.
    for separator in ",;\t" if surely_table else "":
        if _is_one_column(file, separator):
            read = partial(_parse, file, separator)
            return Source(f"CSV, one column, {file.encoding}", read, file.count_lines())
    column = _open_pasted_column(file) or open_lines(file)
    rows = first_rows(column.read())
    if surely_table or (rows and _names_texts(rows, hints)):
        return replace(column, columns=None)
    return replace(column, notes=column.notes + doubts_about_top(rows))


def _names_texts(rows: list[Row], hints: Sequence[str]) -> bool:
    top = rows[0][1]
    if role_of(top[0]) == "text" or familiarity(top, hints) > 1 or heads_texts(top[0], rows[1:]):
        return True
    survey = find_survey(rows)
    return survey is not None and survey.at == 0


def _open_pasted_column(file: TextFile) -> Source | None:
    """None for plain lines. Two stray quotes look like a cell, but seldom come without more of their kind."""
    if not file.count_lines(starting='"'):
        return None
    cells = joined = strays = 0
    for line, [cell], written in _pasted_with_lines(file):
        is_cell = cell != written.removesuffix("\n")
        cells += is_cell
        joined += "\n" in cell
        strays += not is_cell and cell.count('"') % 2
        if line > _LINES_JUDGED:
            break
    if not cells or strays > cells:
        return None
    # A sheet that is saved as text, and not copied, has quotes around a cell with a comma too.
    is_saved = cells > joined and _is_one_column(file, "\t")
    return Source(
        f"A spreadsheet's column, {file.encoding}",
        lambda: _parse(file, "\t") if is_saved else pasted_rows(file.lines(), one_column=True),
        file.count_lines(),
        columns=["text"],
        notes=["Lines between a pair of quotation marks were read as one text."] if joined else [],
    )


def _pasted_with_lines(file: TextFile) -> Iterator[tuple[int, list[str], str]]:
    """Each row, with the first of its lines as it is written."""
    lines = enumerate(file.lines(), 1)
    for line, cells in pasted_rows(file.lines(), one_column=True):
        yield line, cells, next(written for number, written in lines if number == line)


def _is_pasted_table(file: TextFile) -> bool:
    """Some quotes are text, yet others hold a cell's lines together, and so make every row whole."""
    widths, joins = set(), False
    for _, cells in islice(pasted_rows(file.lines(), one_column=False), limits.ROWS + FIRST_ROWS):
        if any("\n" in cell and "\t" in cell for cell in cells):
            return False
        joins |= any("\n" in cell for cell in cells)
        widths.add(len(cells) if any(cells) else 0)
    return joins and len(widths - {0}) == 1


def _is_one_column(file: TextFile, separator: str) -> bool:
    try:
        return not any(
            any(cells[1:]) for _, cells in islice(_parse(file, separator), limits.ROWS + FIRST_ROWS)
        )
    except UserError:
        return False


def _tab_reader(file: TextFile, skip: int) -> Callable[[], Iterator[Row]]:
    """Spreadsheets quote a TSV's cells. Most other programs do not, and then a text may open with a quote."""
    read = partial(_parse, file, "\t", skip=skip)
    rows = islice(read(), limits.ROWS + FIRST_ROWS)
    try:
        # Two stray quotes make one well-formed cell of all the rows between them.
        swallowing = next((line for line, cells in rows if any("\n" in c and "\t" in c for c in cells)), None)
        if swallowing is None:
            return read
    except UserError:
        if not skip and _is_pasted_table(file):
            return lambda: pasted_rows(file.lines(), one_column=False)
        swallowing = None
    counts = (line.count("\t") for line in islice(file.lines(), skip, None) if line.strip())
    on_top = next((count for count in counts if count), 0)
    tabs = {on_top, *counts}
    if swallowing is None:
        return partial(read, literal=0 not in tabs)
    if tabs == {on_top, on_top - 1} and 0 not in tabs:
        raise _joined_rows(file, swallowing)
    return partial(read, literal=len(tabs) == 1)


def _joins_rows(cells: list[str], separator: str) -> bool:
    """Whether a cell with line breaks holds the end of its own row and the start of another."""
    return any("\n" in cell and _holds_rows(cells, place, separator) for place, cell in enumerate(cells))


def _holds_rows(cells: list[str], place: int, separator: str) -> bool:
    before, after = cells[:place], cells[place + 1 :]
    first, *between, last = cells[place].split("\n")
    end, start = first.split(separator)[1:], last.split(separator)[:-1]
    # Whoever doubled the quotes inside the cell meant those around it.
    if '"' in cells[place] or len(end) < len(after) or len(start) < len(before):
        return False
    if any(line.count(separator) < len(cells) - 1 for line in between if line.strip()):
        return False
    # A text has commas and line breaks too, so the pieces must look like the cells of their columns.
    pairs = [*zip(before, start, strict=False), *zip(reversed(after), reversed(end), strict=False)]
    is_figure = place == 1 and re.match(r"\d{1,3},\d{3}\b", last) is not None
    verdicts = [_alike(cell, piece) for cell, piece in pairs[is_figure:]]
    return True in verdicts and False not in verdicts


def _alike(cell: str, piece: str) -> bool | None:
    """None where the cell could be anything."""
    if not cell or not piece:
        return None
    if stance_of(cell):
        # In prose, a space would follow the comma.
        return stance_of(piece) is not None and not piece.startswith(" ")
    if _DIGITS.search(cell) and len(cell) <= 40:
        return _DIGITS.sub("0", cell) == _DIGITS.sub("0", piece) and abs(len(cell) - len(piece)) <= 1
    return None


def _joined_rows(file: TextFile, line: int) -> UserError:
    return UserError(
        f"{file.name}, line {line}: a quotation mark opens here and closes on a later line, which"
        " may be a row of its own. Remove the mark, or save the file as XLSX."
    )


def write_delimited(path: Path, columns: list[str], rows: Rows, *, separator: str) -> int:
    count = 0
    # Without the byte-order mark, Excel reads UTF-8 as a local code page.
    with path.open("w", encoding="utf-8-sig", newline="") as stream:
        writer = csv.writer(stream, delimiter=separator)
        writer.writerow(map(defused, columns))
        for values in rows:
            writer.writerow(defused(value) if isinstance(value, str) else value for value in values)
            count += 1
    return count
