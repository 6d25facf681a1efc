import csv
import io
import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.errors import UserError
from app.files.exports.export import FORMATS, ExportRow, write_export
from stance_engine.question import STANCES

quick = settings(max_examples=40, derandomize=True, database=None, deadline=None)

AWKWARD = [*"\"',;|\t\n =+-@\\<>&", "_x000D_", "sep=", "text", "None", "€", "🚲", "0", "a"]
letters = st.characters(exclude_categories=["Cs"], exclude_characters="\0\r\ufeff")
texts = st.lists(st.sampled_from(AWKWARD) | letters, max_size=8).map("".join).map(str.strip)
ids = st.integers(0, 10**20).map(str)
stances = st.sampled_from([*STANCES, None])
tables = st.lists(st.tuples(ids, texts, stances), min_size=1, max_size=5)
HEADER = ("id", "text", "stance")


@quick
@given(
    rows=tables,
    separator=st.sampled_from(",;\t|"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_delimited(rows, separator, encoding, quoting, save, triples):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting).writerows([HEADER, *rows])
    assert triples(save(text.getvalue().encode(encoding))) == rows


@quick
@given(rows=tables, as_list=st.booleans(), escaped=st.booleans())
def test_json(rows, as_list, escaped, save, triples):
    records = [
        json.dumps({"id": int(id), "text": text, "stance": stance}, ensure_ascii=escaped)
        for id, text, stance in rows
    ]
    assert triples(save(f"[{','.join(records)}]" if as_list else "\n".join(records), "a.json")) == rows


@quick
@given(rows=tables)
def test_workbook(rows, workbook, triples):
    assert triples(workbook([HEADER, *rows])) == rows


@pytest.mark.usefixtures("in_process")
@pytest.mark.parametrize("format", FORMATS)
@quick
@given(
    rows=st.lists(
        st.tuples(texts, st.sampled_from(STANCES), st.sampled_from(["analyst", "reviewed", "model"])),
        min_size=1,
        max_size=4,
    ),
    target=texts.filter(bool),
    extra=st.dictionaries(texts.filter(bool), texts, max_size=2),
    wide=st.booleans(),
)
def test_export_then_import(format, rows, target, extra, wide, save, read):
    path = save(b"", f"out.{format}")
    exported = [
        ExportRow(row, str(row), target, text, stance, source, (0.2, 0.3, 0.5), "instant", extra)
        for row, (text, stance, source) in enumerate(rows)
    ]
    write_export(
        path, exported, format=format, extra_columns=list(extra), wide_targets=[target] if wide else None
    )
    assert [(record.text, record.stance, record.target, record.extra) for record in read(path)] == [
        (text, None if source == "model" else stance, target, extra) for text, stance, source in rows
    ]


SCRAPS = [*AWKWARD, *"[]{}:\r\0", '"text"', '"data"', "id", "stance", "source", "model", "null", r"\ud83d"]


@settings(quick, max_examples=200)
@given(
    content=st.lists(st.sampled_from(SCRAPS)).map("".join), name=st.sampled_from(["a.csv", "a.txt", "a.json"])
)
def test_any_file_is_read_or_refused(content, name, save, read):
    with suppress(UserError):
        for record in read(save(content, name)):
            assert b"\0" not in "".join([record.text, *record.extra, *record.extra.values()]).encode()
