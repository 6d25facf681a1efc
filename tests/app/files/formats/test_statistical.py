from datetime import datetime
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.files import limits
from app.files.formats import statistical
from app.files.table import open_table

pytestmark = pytest.mark.usefixtures("in_process")

# Saved by GNU PSPP. Its missing values are 9 for Q2, 900 and above for age, and XX for region.
SURVEY = Path(__file__).parent / "samples" / "survey.zsav"
WORDING = "What do you think of the fees?"


@pytest.fixture
def stata(save):
    def stata(version=118, **options):
        frame = pd.DataFrame(
            {
                "q1": ["Café owners say no", "Yes"],
                "view": pd.Categorical(["Oppose", None]),
                "weight": np.array([0.1, 3], "float32"),
                "day": [datetime(2024, 3, 1), None],
            }
        )
        path = save(b"", "upload")
        frame.to_stata(path, version=version, write_index=False, convert_dates={"day": "td"}, **options)
        return path

    return stata


def test_spss(read):
    table = open_table(SURVEY)
    assert table.columns == ["id", WORDING, "Overall view", "age", "when", "at", "w", "region"]
    assert [cells[2:] for _, cells in table.rows()] == [
        ["Oppose", "34", "2024-03-01", "2024-03-01 09:30:00", "0.1", "North"],
        ["Support", "", "", "", "1.5", "South"],
        [""] * 6,
    ]
    assert "are read as empty, in “Overall view”, “age”, “region”." in table.notes[0]
    first = read(SURVEY, text="Q1", label="q2")[0]
    assert (first.id, first.text, first.stance) == ("1", "Café owners like me say no to the fees", "against")


@pytest.mark.parametrize("version", [114, 117, 118])
def test_stata(version, stata):
    table = open_table(stata(version, variable_labels={"q1": WORDING, "weight": "Design weight"}))
    assert table.columns == [WORDING, "view", "weight", "day"]
    assert table.sample == [["Café owners say no", "Oppose", "0.1", "2024-03-01"], ["Yes", "", "3", ""]]


def test_a_date_in_any_of_statas_styles(stata, save):
    styled = stata().read_bytes().replace(b"%td" + bytes(10), b"%tdDD/NN/CCYY")
    assert open_table(save(styled)).sample[0][3] == "2024-03-01"


def test_statas_own_missing_values_are_empty(save):
    pyreadstat.write_dta(
        pd.DataFrame({"text": ["Yes", "No"], "age": [34, "a"]}),
        path := save(b""),
        missing_user_values={"age": ["a"]},
        variable_value_labels={"age": {"a": "Refused"}},
    )
    table = open_table(path)
    assert (table.sample, len(table.notes)) == ([["Yes", "34"], ["No", ""]], 1)


def test_questions_with_one_wording_are_told_apart(stata):
    table = open_table(stata(variable_labels={"q1": WORDING, "view": WORDING}))
    assert table.columns[:2] == [f"{WORDING} (q1)", f"{WORDING} (view)"]


@pytest.mark.parametrize("write", [pyreadstat.write_dta, pyreadstat.write_sav])
@settings(max_examples=12, derandomize=True, database=None, deadline=None)
@given(
    texts=st.lists(st.text("a é🚲\"',\n", max_size=300).map(lambda text: f"x{text}x"), min_size=1, max_size=7)
)
def test_every_row_is_read_once_wherever_the_chunks_end(write, texts, save, triples):
    write(pd.DataFrame({"id": range(len(texts)), "text": texts}), path := save(b""))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(statistical, "_CHUNK_CELLS", 4)
        assert triples(path) == [(str(number), text, None) for number, text in enumerate(texts)]


def test_another_encoding(stata, save, read, refusal):
    path = save(stata(114).read_bytes().replace("Café".encode("cp1252"), "Кафе".encode("cp1251")))
    assert read(path, encoding="cp1251", text="q1")[0].text == "Кафе owners say no"
    assert "is not in its encoding" in refusal(path, encoding="utf-8")
    assert "cannot be read as “martian”" in refusal(path, encoding="martian")


def test_a_file_that_is_cut_short_or_too_long(stata, save, refusal, monkeypatch):
    for whole in (stata().read_bytes(), SURVEY.read_bytes()):
        for kept in (20, len(whole) // 2, len(whole) - 60):
            assert "is damaged" in refusal(save(whole[:kept]))
    monkeypatch.setattr(limits, "ROWS", 2)
    assert "limit of 2 rows" in refusal(SURVEY)
