import io
import json
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.errors import UserError
from app.files import limits
from app.files.formats import decoding, json_values
from app.files.table import open_table

SHAPES = {
    "a.csv": lambda texts: "id,text\n" + "".join(f"1,{text}\n\n" for text in texts),
    "a.txt": lambda texts: "".join(f"{text}\n\n" for text in texts),
    "a.jsonl": lambda texts: "".join(f'{{"text": "{text}"}}\n' for text in texts),
}


def test_a_file_past_500_mb(save, refusal):
    path = save("id,text\n")
    os.truncate(path, 500_000_001)
    assert "limit of 500 MB" in refusal(path)


@pytest.mark.parametrize("name", SHAPES)
def test_too_many_rows_are_refused_on_opening(name, save, read, monkeypatch):
    monkeypatch.setattr(limits, "ROWS", 300)
    assert len(read(save(SHAPES[name](["Fine by me"] * 300), name))) == 300
    with pytest.raises(UserError, match="limit of 300 rows"):
        open_table(save(SHAPES[name](["Fine by me"] * 301), name))


@pytest.mark.parametrize("name", SHAPES)
def test_the_longest_text(name, save, read, refusal):
    assert len(read(save(SHAPES[name](["Fine by me", "x" * 1_000_000]), name))[1].text) == 1_000_000
    for length in (1_000_001, 5_000_000):
        assert "limit of 1,000,000 characters" in refusal(
            save(SHAPES[name](["Fine by me", "x" * length]), name)
        )


def test_an_endless_line(save, refusal, monkeypatch):
    monkeypatch.setattr(limits, "LINE_CHARACTERS", 1000)
    assert "line 2 is past the limit of 1,000 characters" in refusal(save("id,text\n" + "," * 2000))


def test_too_many_columns(save, refusal):
    assert "limit of 16,384 columns" in refusal(save("id,text" + ",x" * 20_000 + "\n1,Fine\n"))
    keys = "".join(f'{{"text": "a", "k{number}": 1}}\n' for number in range(20_000))
    assert "limit of 250,000,000 cells" in refusal(save(keys, "a.jsonl"))


def test_a_wide_header_over_many_short_rows(save, refusal):
    assert "limit of 250,000,000 cells" in refusal(save("id,text" + "," * 3000 + "\n" + "1,a\n" * 90_000))


@pytest.mark.parametrize("depth", [60, 100_000])
@pytest.mark.parametrize(("opening", "closing"), [("[", "]"), ('{"a":', "}")])
def test_deep_json(depth, opening, closing, save, refusal):
    content = f'{{"text": "Fine", "a": {opening * depth}1{closing * depth}}}'
    assert "line 1: the JSON is nested past the limit of 50 levels" in refusal(save(content, "a.jsonl"))


def test_a_workbook_that_unpacks_too_far(workbook, refusal, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 10_000)
    assert "unpacks past the limit" in refusal(workbook([["text"], ["x" * 9_000]]))


def test_endless_empty_rows(save, refusal, monkeypatch):
    monkeypatch.setattr(limits, "ROWS", 300)
    monkeypatch.setattr(limits, "ROWS_WITH_EMPTY", 900)
    assert "limit of 300 rows" in refusal(save("id,text\n1,Fine\n" + "\n" * 1000))


def test_an_endless_number(save, refusal):
    assert "thousands of digits" in refusal(save('{"text": "Fine", "id": ' + "1" * 5000 + "}", "a.json"))


def test_too_many_json_lines_are_refused_before_they_are_parsed(save, refusal, monkeypatch):
    monkeypatch.setattr(limits, "ROWS", 300)
    assert "limit of 300 rows" in refusal(save('{"text": "Fine"}\n' * 300 + "{broken", "a.jsonl"))


_TRICKY = st.text(alphabet='[]{},"\\a\n', max_size=6)
_LEAF = _TRICKY | st.floats()


@given(st.lists(_LEAF | st.lists(_LEAF | st.lists(_LEAF, max_size=3), max_size=3), max_size=6))
def test_the_outline_of_json_counts_its_longest_list_wherever_blocks_end(records):
    content = json.dumps({"data": [*records, *range(6)], "more": [0, 1, 2, 3]})
    with pytest.MonkeyPatch.context() as patch:
        for block in (1, 2, 7):
            patch.setattr(json_values, "_BLOCK", block)
            patch.setattr(limits, "ROWS", len(records) + 5)
            json_values.check_size(io.StringIO(content), "a.json")
            patch.setattr(limits, "ROWS", len(records) + 4)
            with pytest.raises(UserError, match="rows"):
                json_values.check_size(io.StringIO(content), "a.json")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("[" + '{"text": "Fine"},' * 400, "limit of 300 rows"),
        ('{"data": [' + '{"text": "Fine"},' * 400, "limit of 300 rows"),
        ('["Fine"]\n' * 400 + "[", "limit of 300 rows"),
        ('{"text": "Fine"}\n' * 99 + "[" * 99, "line 100: the JSON is nested"),
        ('[{"text": "' + "x" * 3000, "a text is past the limit"),
        ('[{"text": "A "stray quote"},' + '{"text": "[[["},' * 99, "not valid JSON"),
    ],
)
def test_large_json_is_refused_before_it_is_parsed(content, cause, save, refusal, monkeypatch):
    monkeypatch.setattr(limits, "ROWS", 300)
    monkeypatch.setattr(limits, "LINE_CHARACTERS", 2000)
    monkeypatch.setattr(json_values, "_BLOCK", 100)
    assert cause in refusal(save(content, "a.json"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_large_files_encoding_is_found_from_its_last_bytes(encoding, tmp_path, read, monkeypatch):
    monkeypatch.setattr(decoding, "_LARGE_BYTES", 7)
    (tmp_path / "a.csv").write_text("id,text\n" + "1,Fine\n" * 9 + "2,Café", encoding)
    assert read(tmp_path / "a.csv")[-1].text == "Café"


@given(
    text=st.text("a\né€ÃÂ£©ÿ", min_size=1, max_size=12),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_a_large_file_gets_the_encoding_of_a_small_one(text, encoding, save):
    path = save(text.encode(encoding))
    small = decoding.TextFile(path, "a.csv", None).encoding
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(decoding, "_LARGE_BYTES", 0)
        assert decoding.TextFile(path, "a.csv", None).encoding == small


@pytest.mark.parametrize("name", SHAPES)
def test_a_long_text_far_down_is_refused_on_opening(name, save, monkeypatch):
    monkeypatch.setattr("app.files.table._MANY_ROWS", 100)
    with pytest.raises(UserError, match="limit of 1,000,000 characters"):
        open_table(save(SHAPES[name](["Fine by me"] * 300 + ["x" * 1_000_001]), name))
