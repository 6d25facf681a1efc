from datetime import date, datetime
from zipfile import ZipFile

import pytest

from app.files.table import open_table

TABLE = [["id", "text", "stance"], [1, "Yes", "favor"], [2, "No", "against"]]
ROWS = [("1", "Yes", "favor"), ("2", "No", "against")]


def test_a_table_anywhere_on_its_sheet(workbook, read):
    records = read(workbook([["Replies"], [], *TABLE], at=(3, 2)))
    assert [(record.line, record.text, record.extra) for record in records] == [(7, "Yes", {}), (8, "No", {})]


def test_numbers_and_dates_become_text(workbook, read):
    values = [1984, 0.1 + 0.2, 123456789012345, True, date(2024, 3, 1), datetime(2024, 3, 1, 9, 30), "007"]
    texts = ["1984", "0.3", "123456789012345", "TRUE", "2024-03-01", "2024-03-01 09:30:00", "007"]
    assert [record.text for record in read(workbook([["text"], *([value] for value in values)]))] == texts


def test_an_id_that_excel_rounded_is_refused(workbook, save, refusal, triples):
    path = workbook([["id", "text"], [1284736251908472833, "Yes"]])
    assert "row 2: a spreadsheet has rounded the id to 1.28473625190847E+18" in refusal(path)
    assert triples(path, id="") == [("", "Yes", None)]
    assert "rounded the id" in refusal(save("id;text\n1,28474E+18;Yes\n"))


def test_the_sheet_with_the_table_is_picked(workbook, triples, refusal):
    path = workbook(
        Cover=[["About these comments"]], Old=TABLE[:2], Replies=TABLE, Later=TABLE[:2], hidden=["Old"]
    )
    table = open_table(path)
    assert (table.sheet, table.sheets) == ("Replies", ["Cover", "Replies", "Later"])
    assert "“Replies” (of “Cover”, “Replies”, “Later”)" in table.description
    assert triples(path) == ROWS
    assert triples(path, sheet="later") == ROWS[:1]
    assert "no sheet called “Next”" in refusal(path, sheet="Next")


def test_a_workbook_under_another_name(workbook, save, triples):
    assert triples(save(workbook(TABLE).read_bytes(), "tmp81")) == ROWS


def test_what_is_not_a_whole_workbook(workbook, save, refusal):
    assert "is empty" in refusal(workbook([]))
    assert "damaged" in refusal(save(workbook(TABLE).read_bytes()[:-200], "a.xlsx"))
    assert "not an XLSX workbook" in refusal(save("id,text\n", "a.xlsx"))
    document = save(b"", "a.xlsx")
    with ZipFile(document, "w") as archive:
        archive.writestr("ppt/presentation.xml", "<presentation/>")
    assert "not an XLSX workbook" in refusal(document)


@pytest.fixture
def with_cells(workbook, save):
    """A workbook whose sheet has this XML after the table's rows."""

    def with_cells(xml, rows=TABLE):
        path = save(b"", "a.xlsx")
        with ZipFile(workbook(rows)) as old, ZipFile(path, "w") as new:
            for part in old.namelist():
                new.writestr(part, old.read(part).replace(b"</sheetData>", xml.encode() + b"</sheetData>"))
        return path

    return with_cells


@pytest.mark.parametrize(
    "xml",
    [
        '<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>',
        "<row r='1048576'><c t='n' r='XFD1048576'><v>1</v></c></row>",
        '<row r="1048576">' + "<c><v>1</v></c>" * 2000 + "</row>",
    ],
    ids=["corner", "single quotes", "unplaced cells"],
)
def test_a_vast_sparse_sheet_is_refused(xml, with_cells, refusal):
    assert "limit of 50,000,000 cells" in refusal(with_cells(xml))


def test_a_far_cell_that_is_only_formatted_does_no_harm(with_cells, triples):
    assert triples(with_cells('<row r="1048576"><c r="XFD1048576" s="0"/></row>')) == ROWS


def test_one_string_shared_by_many_cells_counts_each_time(with_cells, refusal):
    xml = "".join(f'<row r="{row}"><c r="A{row}" t="s"><v>1</v></c></row>' for row in range(3, 40_000))
    assert "limit of 1 GB" in refusal(with_cells(xml, [["text"], ["x" * 30_000]]))
