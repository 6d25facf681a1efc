"""LibreOffice saved the samples. Each has a cover sheet, a hidden sheet and a table that starts at B3."""

from pathlib import Path
from zipfile import ZipFile

import pytest

from app.files.table import open_table

pytestmark = pytest.mark.usefixtures("in_process")

SAMPLES = Path(__file__).parent / "samples"


@pytest.mark.parametrize("name", ["replies.ods", "replies.xls"])
def test_it_reads_as_xlsx_does(name, save, read, refusal):
    path = save((SAMPLES / name).read_bytes(), "upload")
    table = open_table(path)
    assert (table.sheet, table.sheets) == ("Replies", ["Cover", "Replies"])
    first, second, *_ = read(path)
    assert (first.line, first.id, first.stance) == (4, "1800000000000000001", "favor")
    assert first.text.startswith("Two  spaces\nand a line") and first.text.endswith("café 🚲")
    assert [(one.extra["n"], one.extra["when"]) for one in (first, second)] == [
        ("1", "2024-03-01"),
        ("0.3", "2024-03-01 09:30:00"),
    ]
    assert open_table(path, sheet="cover").sample == [["About these comments"]]
    assert "no sheet called “Next”" in refusal(path, sheet="Next")
    assert "is damaged" in refusal(save(path.read_bytes()[:3000], name))


def test_a_repeat_cannot_make_a_vast_sheet(save, refusal):
    row = (
        b'<table:table-row table:number-rows-repeated="1000000"><table:table-cell office:value="1"'
        b' office:value-type="float" table:number-columns-repeated="16000"/></table:table-row></table:table>'
    )
    with ZipFile(SAMPLES / "replies.ods") as old, ZipFile(path := save(b""), "w") as new:
        for part in old.namelist():
            new.writestr(part, old.read(part).replace(b"</table:table>", row, 1))
    assert "limit of 50,000,000 cells" in refusal(path)


def test_what_is_only_named_xls(save, triples, refusal):
    assert triples(save("id\ttext\n1\tYes\n", "a.xls")) == [("1", "Yes", None)]
    assert "is a web page" in refusal(save("<html><table><tr><td>text</td></tr></table></html>", "a.xls"))
    assert "old Office file" in refusal(save((SAMPLES / "replies.xls").read_bytes(), "a.doc"))
