import csv
import json
from dataclasses import replace
from zipfile import ZipFile

import pytest
from python_calamine import CalamineWorkbook

from app.errors import UserError
from app.files.exports.export import FORMATS, ExportRow, export_format, write_export

PREDICTED = ExportRow(
    1, "007", "Cars", "Café", "against", "model", (0.25, 0.5, 0.25), "stcc", {"Source": "web"}
)
LABELLED = ExportRow(
    1, "007", "Trams", "Café", "favor", "analyst", (0.1, 0.7, 0.2), "instant", {"Source": "post"}
)
BARE = ExportRow(2, None, "Cars", "=1+1", None, None, None, None, {})


def cells(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.reader(stream))


def test_csv(tmp_path):
    path = tmp_path / "out.csv"
    assert write_export(path, iter([PREDICTED, LABELLED, BARE]), format="csv", extra_columns=["Source"]) == 3
    assert path.read_bytes().decode() == (
        "\ufeffid,target,text,stance,source,confidence,p_favor,p_against,p_none,model,file_Source\r\n"
        "007,Cars,Café,against,model,0.5,0.25,0.5,0.25,stcc,web\r\n"
        "007,Trams,Café,favor,analyst,,0.1,0.7,0.2,instant,post\r\n"
        ",Cars,'=1+1,,,,,,,,\r\n"
    )


def test_jsonl_has_numbers_and_nulls_and_one_record_a_line(tmp_path):
    path = tmp_path / "out.jsonl"
    write_export(path, [replace(PREDICTED, text="a\u2028b\x85c"), BARE], format="jsonl", extra_columns=[])
    first, second = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    assert (first["id"], first["text"], first["confidence"]) == ("007", "a\u2028b\x85c", 0.5)
    assert {key: value for key, value in second.items() if value is not None} == {
        "target": "Cars",
        "text": "=1+1",
    }


@pytest.mark.parametrize("rows", [[], [BARE, BARE]])
def test_json_is_a_list(rows, tmp_path):
    write_export(tmp_path / "out", rows, format="json", extra_columns=[])
    assert len(json.loads((tmp_path / "out").read_bytes())) == len(rows)


def test_xlsx_holds_strings_not_formulas_or_links(tmp_path):
    path = tmp_path / "out.xlsx"
    texts = ["=1+1", "{=SUM(A1)}", "https://example.org", "<r>rich</r>", "1984"]
    write_export(
        path, [replace(PREDICTED, text=text) for text in texts], format="xlsx", extra_columns=["=A1"]
    )
    header, *rows = CalamineWorkbook.from_path(path).get_sheet_by_index(0).to_python()
    assert (header[-1], [row[2] for row in rows], rows[0][0], rows[0][5]) == ("=A1", texts, "007", 0.5)
    with ZipFile(path) as archive:
        sheet = archive.read("xl/worksheets/sheet1.xml")
    assert b"<f" not in sheet and b"hyperlink" not in sheet


def test_wide(tmp_path):
    path = tmp_path / "out.csv"
    rows = [PREDICTED, LABELLED, BARE]
    assert (
        write_export(path, rows, format="csv", extra_columns=["Source"], wide_targets=["Cars", "Trams"]) == 2
    )
    header, first, second = cells(path)
    row = dict(zip(header, first, strict=True))
    assert header[:5] == ["id", "targets", "text", "Cars_stance", "Cars_source"]
    assert (row["targets"], row["Cars_stance"], row["Trams_stance"]) == ("Cars; Trams", "against", "favor")
    assert row["Source"] == "web; post"
    assert second == ["", "Cars", "'=1+1"] + [""] * 15


@pytest.mark.parametrize("risky", ["=A1", "+1", "-A1", "@ann", "\tx", " =A1"])
@pytest.mark.parametrize("wide", [False, True])
def test_csv_defuses_formulas_everywhere(risky, wide, tmp_path):
    row = replace(PREDICTED, id=risky, target=risky, text=risky, extra={risky: risky, "change": "-1.5"})
    path = tmp_path / "out.csv"
    write_export(
        path, [row], format="csv", extra_columns=list(row.extra), wide_targets=[risky] if wide else None
    )
    header, values = cells(path)
    assert not [cell for cell in header + values if cell.startswith(risky)]
    assert values[:3] + values[-2:] == [f"'{risky}"] * 4 + ["-1.5"]


@pytest.mark.parametrize("format", FORMATS)
def test_a_failure_leaves_the_old_file_whole(format, tmp_path):
    def rows():
        yield PREDICTED
        raise KeyboardInterrupt

    path = tmp_path / "out"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_export(path, rows(), format=format, extra_columns=[])
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


def test_replacing_a_file_keeps_its_link_and_permissions(tmp_path):
    real, link = tmp_path / "real.csv", tmp_path / "link.csv"
    real.touch(0o600)
    link.symlink_to(real)
    write_export(link, [BARE], format="csv", extra_columns=[])
    assert (len(cells(real)), real.stat().st_mode & 0o777) == (2, 0o600)


@pytest.mark.parametrize("text", ["x" * 32_768, "🚲" * 16_384], ids=["letters", "emoji count twice"])
def test_xlsx_refuses_a_text_that_it_would_cut(text, tmp_path):
    path = tmp_path / "out.xlsx"
    with pytest.raises(UserError, match="32,767 characters, and “text” in row 2"):
        write_export(path, [BARE, replace(BARE, text=text)], format="xlsx", extra_columns=[])
    assert not path.exists()
    assert write_export(path, [replace(BARE, text=text[1:])], format="xlsx", extra_columns=[]) == 1


def test_xlsx_refuses_rows_and_columns_that_it_would_drop(tmp_path, monkeypatch):
    monkeypatch.setattr("app.files.formats.workbook.SHEET_ROWS", 3)
    path = tmp_path / "out.xlsx"
    assert write_export(path, [BARE] * 2, format="xlsx", extra_columns=[]) == 2
    with pytest.raises(UserError, match="holds 3 rows"):
        write_export(path, [BARE] * 3, format="xlsx", extra_columns=[])
    with pytest.raises(UserError, match="16,384 columns"):
        write_export(path, [], format="xlsx", extra_columns=[str(number) for number in range(16_380)])


@pytest.mark.parametrize(
    ("name", "words"), [("missing/out.csv", "folder does not exist"), (".", "is a folder")]
)
def test_a_path_that_cannot_be_written(name, words, tmp_path):
    with pytest.raises(UserError, match=words):
        write_export(tmp_path / name, [BARE], format="csv", extra_columns=[])


def test_the_format():
    assert [export_format("A.XLSX", None), export_format("a.csv", "JSONL")] == ["xlsx", "jsonl"]
    with pytest.raises(UserError, match="--format"):
        export_format("a.xls", None)
    with pytest.raises(UserError, match="no format called “pdf”"):
        export_format("a.csv", "pdf")
