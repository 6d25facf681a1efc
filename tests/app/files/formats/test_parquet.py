import json
from datetime import UTC, date, datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from app.files import limits
from app.files.formats import parquet
from app.files.table import open_table

pytestmark = pytest.mark.usefixtures("in_process")


@pytest.fixture
def saved(save):
    def saved(columns, **options):
        pq.write_table(pa.table(columns), path := save(b"", "upload"), **options)
        return path

    return saved


@pytest.mark.parametrize(
    ("values", "cells"),
    [
        ([1800000000000000001, None], ["1800000000000000001", ""]),
        ([1.0, float("nan"), 0.25, 9007199254740991.0], ["1", "", "0.25", "9007199254740991"]),
        (pa.array([0.1], pa.float32()), ["0.1"]),
        ([Decimal("1.50")], ["1.50"]),
        ([True, None], ["TRUE", ""]),
        ([date(2024, 3, 1)], ["2024-03-01"]),
        ([datetime(2024, 3, 1), datetime(2024, 3, 1, 9, 30)], ["2024-03-01", "2024-03-01 09:30:00"]),
        ([datetime(2024, 3, 1, 9, 30, tzinfo=UTC)], ["2024-03-01 09:30:00+00:00"]),
        (pa.array([1709285400000000001], pa.timestamp("ns")), ["2024-03-01 09:30:00"]),
        (pa.array(["NA", "None", None]).dictionary_encode(), ["NA", "None", ""]),
        (["café".encode(), b"\xff\x00", b"\xff" * 99], ["café", "ff00", "(99 bytes)"]),
        ([[date(2024, 3, 1), None]], ['["2024-03-01", null]']),
        (pa.array([[("a", 1)]], pa.map_(pa.string(), pa.int8())), ['{"a": 1}']),
    ],
)
def test_values_become_text(values, cells, saved, read):
    records = read(saved({"text": ["Yes"] * len(values), "value": values}))
    assert [record.extra["value"] for record in records] == cells


def test_nested_fields_read_as_they_do_in_json(saved, save):
    records = [
        {"text": "Yes", "user": {"name": "Ann", "home": {"town": "Ely"}}, "tags": ["a"], "to": [{"id": 7}]},
        {"text": "No", "user": {"name": "Bo", "home": {"town": None}}, "tags": ["a", "b"], "to": []},
    ]
    ours, theirs = open_table(saved(pa.Table.from_pylist(records))), open_table(save(json.dumps(records)))
    assert ours.columns == theirs.columns == ["text", "user.name", "user.home.town", "tags", "to"]
    assert list(ours.rows()) == list(theirs.rows())


def test_an_id_that_was_stored_as_a_float_is_refused(saved, refusal):
    assert "rounded the id" in refusal(saved({"id": [1284736251908472833.0], "text": ["Yes"]}))


def test_a_file_that_is_cut_short_or_empty(saved, save, refusal):
    assert "is damaged" in refusal(save(saved({"text": ["Yes"]}).read_bytes()[:-9]))
    assert "is not a Parquet file" in refusal(save("id,text\n", "a.parquet"))
    assert "has no rows" in refusal(saved({"text": pa.array([], pa.string())}))


@pytest.mark.parametrize("as_category", [False, True])
def test_a_text_counts_once_for_each_cell_that_holds_it(as_category, saved, read, refusal, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 100_000)
    encoded = pa.Array.dictionary_encode if as_category else pa.array
    assert "limit of 1 GB" in refusal(saved({"text": encoded(pa.array(["x" * 1000] * 101))}))
    assert len(read(saved({"text": encoded(pa.array(["x" * 30_000] + ["Yes"] * 999))}))) == 1000


def test_limits(saved, refusal, monkeypatch):
    assert "row 2: a text is past the limit" in refusal(saved({"text": ["Yes", "x" * 1_000_001]}))
    monkeypatch.setattr(limits, "ROWS", 2)
    assert "limit of 2 rows" in refusal(saved({"text": ["Yes"] * 3}))
    monkeypatch.setattr(limits, "CELLS", 50)
    assert "limit of 50 cells" in refusal(saved({"text": ["Yes"], "vector": [[0] * 50]}))


def test_an_export_has_types_even_where_its_first_rows_are_empty(tmp_path, monkeypatch):
    monkeypatch.setattr(parquet, "_BATCH_ROWS", 2)
    monkeypatch.setattr(parquet, "_GROUP_BYTES", 1)
    last = {"id": "007", "p_favor": 0.5, "event": 3, "undone": False, "stancelab_group_size": "2"}
    last |= {"Cars_confidence": None, "model": None}
    rows = iter([[None] * len(last)] * 4 + [list(last.values())])
    assert parquet.write_parquet(tmp_path / "out", list(last), rows) == 5
    table = pq.read_table(tmp_path / "out")
    assert " ".join(map(str, table.schema.types)) == "string double int64 bool int64 double string"
    assert table.to_pylist() == [dict.fromkeys(last)] * 4 + [last | {"stancelab_group_size": 2}]


def test_an_export_of_no_rows_has_its_columns(tmp_path):
    assert parquet.write_parquet(tmp_path / "out", ["id", "text"], []) == 0
    assert pq.read_table(tmp_path / "out").column_names == ["id", "text"]
