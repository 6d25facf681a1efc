"""CSV, TSV and one text a line."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice

from app.errors import UserError
from app.files import limits
from app.files.cells import Row, filled
from app.files.decoding import TextFile
from app.files.header import familiarity, find_header, first_rows
from app.files.source import Source
from app.files.vocabulary import role_of

_SEPARATORS = {"\t": "tabs", ",": "commas", ";": "semicolons", "|": "bars"}
_DECLARATION = re.compile(r'"?sep=([^\n"])"?[,;\t]*\n', re.IGNORECASE)


def open_lines(file: TextFile, *, below: int = 0) -> Source:
    def read() -> Iterator[Row]:
        return ((number, [line]) for number, line in enumerate(file.lines(), 1) if number > below)

    return Source(f"One text a line, {file.encoding}", read, file.count_lines(), columns=["text"])


def open_delimited(file: TextFile, *, surely_table: bool, hints: Sequence[str]) -> Source:
    # The limit is the process's, not a reader's. Its margin lets `table` name an overlong text's own line.
    csv.field_size_limit(max(csv.field_size_limit(), 4 * limits.TEXT_CHARACTERS))
    declared = _DECLARATION.match(file.start)
    separator = declared[1] if declared else _pick_separator(file, surely_table, hints)
    if separator is None:
        return _open_one_column(file, surely_table, hints)
    skip = 1 if declared else 0
    literal = separator == "\t" and _quotes_are_text(file, skip)
    shown = _SEPARATORS.get(separator, f"“{separator}”")
    return Source(
        f"{'TSV' if shown == 'tabs' else 'CSV'}, separated by {shown}, {file.encoding}",
        lambda: _parse(file, separator, skip=skip, literal=literal),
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
            rows.append((reader.line_num, cells[: limits.COLUMNS + 1]))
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
        known = familiarity(top, hints) if at is not None else 0
        evenness = sum(len(cells) == len(top) for cells in body) / len(body)
        # In prose a space follows each comma; in a table that a program wrote, it does not.
        bare = re.compile(re.escape(separator) + r"(?! )")
        is_written = sum(bool(bare.search(line)) for line in lines[:100]) >= min(len(rows), 100) * 0.8
        if known > 1 or (known and (surely_table or evenness > 0.8)):
            is_table = True
        elif surely_table:
            is_table = evenness > 0.5 and (is_written or (at is not None and evenness == 1 and len(body) > 2))
        else:
            is_table = (
                evenness == 1 and is_written and len(body) > 1 and (separator == "\t" or at is not None)
            )
        if is_table:
            ranks[separator] = (known, round(evenness, 1), filled(top))
    return max(ranks, key=lambda separator: ranks[separator], default=None)


def _open_one_column(file: TextFile, surely_table: bool, hints: Sequence[str]) -> Source:
    """Quotes are CSV's only if the whole file bears that out: people type commas into one column freely."""
    if surely_table:
        for separator in ",;\t":
            with suppress(UserError):
                rows = islice(_parse(file, separator), limits.ROWS + 100)
                if all(not any(cells[1:]) for _, cells in rows):
                    break
        else:
            separator = ""
        if separator:
            return Source(
                f"CSV, one column, {file.encoding}", lambda: _parse(file, separator), file.count_lines()
            )
    lines = open_lines(file)
    rows_on_top = first_rows(lines.read())
    for line, cells in rows_on_top[: 5 if surely_table else 1]:
        if role_of(cells[0]) == "text" or familiarity(cells, hints) > 1:
            rest = open_lines(file, below=line)
            return Source(rest.description, rest.read, rest.most_rows, columns=[cells[0].strip('"')])
    return lines


def _quotes_are_text(file: TextFile, skip: int) -> bool:
    """Spreadsheets quote a TSV's cells, but most other programs do not, and then a text may open with a quote."""
    try:
        rows = islice(_parse(file, "\t", skip=skip), limits.ROWS + 100)
        if not any("\t" in cell and "\n" in cell for _, cells in rows for cell in cells):
            return False
        is_malformed = False
    except UserError:
        is_malformed = True
    counts = (line.count("\t") for line in islice(file.lines(), skip, None) if line.strip())
    tabs = {next((count for count in counts if count), 0), *counts}
    return 0 not in tabs if is_malformed else len(tabs) == 1
