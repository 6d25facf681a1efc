from itertools import count

import pytest
import xlsxwriter

from app.errors import UserError
from app.files.columns.mapping import Mapping
from app.files.records import read_records
from app.files.table import open_table


@pytest.fixture(scope="session")
def save(tmp_path_factory):
    """Write text or bytes exactly as given."""
    folder, numbers = tmp_path_factory.mktemp("files"), count()

    def save(content, name="texts.csv"):
        path = folder / str(next(numbers)) / name
        path.parent.mkdir()
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture(scope="session")
def workbook(save):
    """Write sheets, each given as rows of values. Strings stay strings."""

    def workbook(rows=None, *, at=(0, 0), hidden=(), **sheets):
        path = save(b"", "texts.xlsx")
        options = {"strings_to_formulas": False, "strings_to_urls": False, "default_date_format": "d/m/yy"}
        with xlsxwriter.Workbook(path, options) as book:
            for name, values in (sheets or {"Sheet1": rows}).items():
                sheet = book.add_worksheet(name)
                for number, row in enumerate(values, at[0]):
                    for place, value in enumerate(row, at[1]):
                        (sheet.write_string if isinstance(value, str) else sheet.write)(number, place, value)
                sheet.hide() if name in hidden else sheet.activate()
        return path

    return workbook


@pytest.fixture(scope="session")
def read():
    """A file's records. Options go to `open_table` or to the mapping, as the command line sends them."""

    def read(path, *, encoding=None, layout=None, sheet=None, labels=None, **columns):
        how = {"encoding": encoding, "layout": layout, "sheet": sheet, "hints": list(columns.values())}
        table = open_table(path, label_column=columns.get("label"), labels=labels, **how)
        return list(read_records(table, Mapping(**columns, labels=labels or {})))

    return read


@pytest.fixture(scope="session")
def triples(read):
    return lambda path, **options: [
        (record.id, record.text, record.stance) for record in read(path, **options)
    ]


@pytest.fixture(scope="session")
def refusal(read):
    def refusal(path, **options):
        with pytest.raises(UserError) as caught:
            read(path, **options)
        message = str(caught.value)
        assert message.isprintable()
        return message

    return refusal


@pytest.fixture(scope="module")
def in_process():
    """The same readers without a process for each file, for tests that read many."""

    def isolated(reader, *arguments):
        yield from reader(*arguments)

    with pytest.MonkeyPatch.context() as patch:
        for module in ("formats.parquet", "formats.statistical", "formats.workbook", "documents.reading"):
            patch.setattr(f"app.files.{module}.isolated", isolated)
        yield
