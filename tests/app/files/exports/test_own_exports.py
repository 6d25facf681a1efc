"""Importing an export brings back people's labels, and never a model's."""

import csv
import io

import pytest

from app.files.columns.mapping import Mapping, label_values
from app.files.exports.export import FORMATS, ExportRow, write_export
from app.files.table import open_table

EXTRA = {"source": "web", "file_source": "-x", "stance": "against", "=sum": "'@a"}
ROWS = [
    ExportRow(1, "1", "=Cars", "@ann no", "against", "model", (0.1, 0.8, 0.1), "stcc", EXTRA),
    ExportRow(1, "1", "Trams", "@ann no", "favor", "analyst", (0.1, 0.8, 0.1), "stcc", EXTRA),
    ExportRow(2, "2", "Trams", "'=quoted", "none", "reviewed", (0.1, 0.1, 0.8), "stcc", EXTRA),
    ExportRow(3, "3", "=Cars", "Not yet", None, None, None, None, EXTRA),
]
BACK = [
    ("1", "=Cars", "@ann no", None, False),
    ("1", "Trams", "@ann no", "favor", False),
    ("2", "Trams", "'=quoted", "none", True),
    ("3", "=Cars", "Not yet", None, False),
]
STANCES = [row[3] for row in BACK]


def essentials(records):
    return [(record.id, record.target, record.text, record.stance, record.reviewed) for record in records]


@pytest.fixture
def exported(save):
    def exported(format="csv", wide=False):
        path = save(b"", f"out.{format}")
        targets = ["=Cars", "Trams"] if wide else None
        write_export(path, ROWS, format=format, extra_columns=list(EXTRA), wide_targets=targets)
        return path

    return exported


@pytest.fixture
def edited(exported, save):
    """The CSV export after `change` has been made to each row, saved again as a European Excel does."""

    def edited(change=lambda row: row, wide=False, without=()):
        with exported(wide=wide).open(encoding="utf-8-sig", newline="") as stream:
            rows = [change(row) for row in csv.DictReader(stream)]
        text = io.StringIO()
        columns = [column for column in rows[0] if column not in without]
        writer = csv.DictWriter(text, columns, delimiter=";", extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)
        return save(text.getvalue().replace("0.", "0,").encode("cp1252"))

    return edited


@pytest.mark.parametrize("wide", [False, True])
@pytest.mark.parametrize("format", FORMATS)
def test_every_format_and_shape(format, wide, exported, read):
    path = exported(format, wide)
    assert essentials(read(path)) == BACK
    assert [record.extra for record in read(path)] == [EXTRA] * 4
    assert label_values(open_table(path), Mapping()) == {"favor": (1, "favor"), "none": (1, "none")}


@pytest.mark.parametrize("wide", [False, True])
def test_a_trip_through_excel(wide, edited, exported, workbook, read):
    assert essentials(read(edited(wide=wide))) == BACK
    with exported(wide=wide).open(encoding="utf-8-sig", newline="") as stream:
        assert essentials(read(workbook([["My notes"], *csv.reader(stream)]))) == BACK


def test_naming_the_stance_column_changes_nothing(exported, read):
    assert essentials(read(exported(), label="STANCE", labels={"against": "against"})) == BACK
    assert essentials(read(exported(wide=True), label="'=Cars_stance")) == BACK


def test_without_labels_predictions_do_not_become_other_columns(exported, read):
    assert [(record.stance, record.extra) for record in read(exported(), label="")] == [(None, EXTRA)] * 4


def test_a_wide_export_without_its_targets(exported, edited, read):
    records = read(exported(wide=True), target="", label="")
    assert [(record.id, record.target) for record in records] == [("1", ""), ("2", ""), ("3", "")]
    assert [record.target for record in read(edited(wide=True, without=["targets"]))] == [
        "=Cars",
        "Trams",
    ] * 3


@pytest.mark.parametrize(
    "without",
    [
        ["confidence", "p_favor", "p_against", "p_none", "model"],
        ["source"],
        ["source", "model"],
        ["source", "p_none"],
    ],
)
def test_deleted_columns(without, edited, read):
    assert [record.stance for record in read(edited(without=without))] == STANCES


def test_nothing_left_to_tell_predictions_by(edited, refusal):
    assert "without its source column" in refusal(edited(without=["source", "confidence"]))


def test_renamed_and_reordered_columns(edited, read):
    def change(row):
        return {key.replace("stance", "label").title(): row[key] for key in reversed(row)}

    assert essentials(read(edited(change), label="label")) == BACK


def test_stances_that_an_analyst_typed(edited, read, refusal):
    filled_in = edited(lambda row: row | {"stance": row["stance"] or "Pro"})
    assert [record.stance for record in read(filled_in)] == [None, "favor", "none", "favor"]
    claimed = edited(lambda row: row | {"source": "Analyst"})
    assert read(claimed)[0].stance == "against"
    own_column = edited(lambda row: row | {"mine": "con"})
    assert [record.stance for record in read(own_column, label="mine")] == ["against"] * 4
    assert "line 2: the source “me”" in refusal(edited(lambda row: row | {"source": "me"}))


def test_another_programs_source_column_is_just_a_column(save, read):
    [record] = read(save("text,stance,source,model,confidence\n'=a,favor,Twitter for iPhone,X,0.9\n"))
    assert (record.text, record.stance, list(record.extra)) == (
        "'=a",
        "favor",
        ["source", "model", "confidence"],
    )
