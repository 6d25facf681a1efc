"""One writer for each format of export. Each streams its rows, and returns how many it wrote."""

import csv
import json
import tempfile
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

from app.errors import UserError
from app.files.cells import quoted
from app.files.exports.own_columns import VERBATIM_PROPERTY, defused

Value = str | float | bool | None
Rows = Iterable[Sequence[Value]]

SHEET_ROWS = 1_048_576
SHEET_COLUMNS = 16_384
CELL_CHARACTERS = 32_767

# JSON allows these raw, but `splitlines` and some editors would end a line at them.
_LINE_ENDS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def _write_delimited(path: Path, columns: list[str], rows: Rows, *, separator: str) -> int:
    count = 0
    # Without the byte-order mark, Excel reads UTF-8 as a local code page.
    with path.open("w", encoding="utf-8-sig", newline="") as stream:
        writer = csv.writer(stream, delimiter=separator)
        writer.writerow(map(defused, columns))
        for values in rows:
            writer.writerow(defused(value) if isinstance(value, str) else value for value in values)
            count += 1
    return count


def _write_json(path: Path, columns: list[str], rows: Rows, *, as_list: bool) -> int:
    return write_records(path, (dict(zip(columns, values, strict=True)) for values in rows), as_list=as_list)


def write_records(path: Path, records: Iterable[object], *, as_list: bool) -> int:
    count = 0
    with path.open("w", encoding="utf-8", newline="") as stream:
        stream.write("[" if as_list else "")
        for count, value in enumerate(records, 1):
            record = json.dumps(value, ensure_ascii=False)
            record = record if record.isprintable() else record.translate(_LINE_ENDS)
            stream.write(f"{',' if count > 1 else ''}\n{record}" if as_list else f"{record}\n")
        stream.write("\n]\n" if as_list else "")
    return count


def _write_workbook(path: Path, columns: list[str], rows: Rows) -> int:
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


WRITERS: dict[str, Callable[[Path, list[str], Rows], int]] = {
    "csv": partial(_write_delimited, separator=","),
    "tsv": partial(_write_delimited, separator="\t"),
    "xlsx": _write_workbook,
    "jsonl": partial(_write_json, as_list=False),
    "json": partial(_write_json, as_list=True),
}
