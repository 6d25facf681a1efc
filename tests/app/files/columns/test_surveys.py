"""Exports in the shapes that each survey tool writes them."""

import csv
import io
import json

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.files.table import open_table

ASKED = "What should the council do\nabout parking?"
NAME = "What should the council do about parking?"
CODES = ["StartDate", "Status", "ResponseId", "Q1", "Q2"]
WORDING = ["Start Date", "Response Type", "Response ID", "Your age", ASKED]
IDS = [json.dumps({"ImportId": one}) for one in ("startDate", "status", "_recordId", "QID1", "QID2_TEXT")]
ANSWERS = [
    ["2025-01-02 10:00:00", "IP Address", "R_1a", "34", 'Charge for it, and say "why".\nThen plant trees.'],
    ["2025-01-02 11:00:00", "IP Address", "R_2b", "51", "Leave it free for the shops"],
    ["2025-01-02 12:00:00", "IP Address", "R_3c", "20", ""],
]
RIGHT = [(row[2], row[4], None) for row in ANSWERS]


def written(rows, separator=","):
    out = io.StringIO()
    csv.writer(out, delimiter=separator).writerows(rows)
    return out.getvalue()


HEADERS = {
    "three rows": [CODES, WORDING, IDS],
    "two rows": [CODES, WORDING],
    "in German": [CODES, ["Anfangsdatum", "Antworttyp", "Antwort-ID", "Alter", ASKED]],
    "older ids": [CODES, WORDING, [one.replace('"', "'") for one in IDS]],
    "legacy": [["V8", "V7", "V1", "Q1", "Q2"], ["StartDate", "Status", "ResponseID", "Your age", ASKED]],
    "legacy, in lower case": [["v8", "v7", "v1", "q1", "q2"], ["StartDate", "", "responseid", "Age", ASKED]],
    "below a title": [["Parking survey"], [], CODES, WORDING, IDS],
}


@pytest.mark.parametrize("header", HEADERS)
def test_qualtrics(header, save, workbook, triples):
    rows = HEADERS[header] + ANSWERS
    for path in (
        save(written(rows)),
        save(written(rows, "\t").encode("utf-16"), "a.tsv"),
        save(written(rows, ";").encode("cp1252")),
        save(written(rows, "\t"), "The pasted text"),
        workbook(rows),
    ):
        assert triples(path) == triples(path, text="q2") == triples(path, text=NAME) == RIGHT
        table = open_table(path)
        assert table.columns[0] == "StartDate" and table.columns[-1] == NAME
        assert "as Qualtrics writes it" in table.notes[0]


@pytest.mark.parametrize("header", [[CODES], [WORDING], [CODES, IDS], [WORDING, IDS]])
def test_a_header_that_has_lost_rows(header, save, triples):
    assert triples(save(written(header + ANSWERS))) == RIGHT


@pytest.mark.parametrize(
    ("header", "start"),
    [
        ([CODES, WORDING, IDS], 3),
        ([CODES, WORDING, IDS], 4),
        ([CODES, [*WORDING[:3], "How old are you?", ASKED]], 3),
        ([CODES, [*WORDING[:4], "What do you think of the fees?"]], 4),
    ],
)
def test_only_the_questions_were_kept(header, start, save, read):
    path = save(written((row[start:] for row in header + ANSWERS), "\t"), "The pasted text")
    assert [record.text for record in read(path)][:2] == [row[4] for row in ANSWERS[:2]]


def test_exports_joined_end_to_end(save, triples):
    header = HEADERS["three rows"]
    later = [CODES, WORDING, [one.replace("QID1", "QID9") for one in IDS]]
    rows = header + ANSWERS[:1] + header + ANSWERS[1:2] + later + ANSWERS[2:]
    assert triples(save(written(rows))) == RIGHT


@pytest.mark.parametrize("header", ["three rows", "two rows"])
@pytest.mark.parametrize("name", ["a.parquet", "a.jsonl", "a.json"])
def test_a_survey_that_pandas_saved(header, name, save, triples, in_process):
    frame, path = pd.read_csv(save(written(HEADERS[header] + ANSWERS))), save("", name)
    if name == "a.parquet":
        frame.to_parquet(path)
    else:
        frame.to_json(path, orient="records", lines=name == "a.jsonl")
    assert triples(path, text="Q2") == triples(path, text=NAME) == RIGHT


@given(st.permutations([WORDING, IDS, *ANSWERS]), st.sampled_from(["Q2", NAME]))
def test_a_survey_that_was_sorted_with_its_header(save, triples, rows, text):
    assert sorted(triples(save(written([CODES, *rows])), text=text)) == RIGHT


@pytest.mark.parametrize(
    ("header", "ids"),
    [
        ([["ResponseId", "age", "fees"], ["Response ID", "Age", NAME]], ["R_1", "R_2"]),
        ([["id", "age", "fees"], ["Respondent", "How old are you?", NAME]], ["1", "2"]),
    ],
)
def test_wordings_below_codes_that_somebody_chose(header, ids, save, triples):
    path = save(written(header + [[one, *row[3:]] for one, row in zip(ids, ANSWERS, strict=False)]))
    assert triples(path, text="fees") == [(one, row[4], None) for one, row in zip(ids, ANSWERS, strict=False)]
    assert open_table(path).columns[-1] == NAME


def test_columns_that_were_added_keep_their_names(save):
    added = [["", "wave"], ["0", "first"], ["1", "first"], ["2", "first"]]
    rows = [own + more for own, more in zip([CODES, WORDING, IDS, ANSWERS[0]], added, strict=True)]
    assert open_table(save(written(rows))).columns[-3:] == [NAME, "column 6", "wave"]


def test_an_export_of_header_rows_that_were_once_imported_is_read_as_it_is(save):
    added = [["id", "target", "text", "source"], *[[str(n), "cars", "", "model"] for n in range(3)]]
    rows = [more + own for own, more in zip([CODES, WORDING, IDS, ANSWERS[0]], added, strict=True)]
    table = open_table(save(written(rows)))
    assert (table.columns, len(table.sample)) == (rows[0], 3)


def test_wordings_that_repeat_or_would_take_a_role(save, read):
    rows = [
        ["ResponseId", "Q1", "Q2", "Q3", "comment", "stance"],
        ["Response ID", "ID", "Why?", "Why?", "Anything else?", ""],
        ["R_1a", "77", "Cost", "Noise", "Leave it free", "against"],
    ]
    path = save(written(rows))
    [record] = read(path)
    assert (record.id, record.text, record.stance) == ("R_1a", "Leave it free", "against")
    assert record.extra == {"ID (Q1)": "77", "Why? (Q2)": "Cost", "Why? (Q3)": "Noise"}
    assert [read(path, text=name)[0].text for name in ("Q3", "Anything else?")] == ["Noise", "Leave it free"]


@pytest.mark.parametrize("said", [["Too dear", "Good"], [row[4] for row in ANSWERS[:2]]])
def test_closed_questions_are_neither_texts_nor_labels(said, save, triples):
    rows = [
        ["ResponseId", "Q1", "Q2", "Q3"],
        ["Response ID", "Buses are clean.", "How do you travel?", ASKED],
        [json.dumps({"ImportId": one}) for one in ("_recordId", "QID1", "QID2", "QID3_TEXT")],
        ["R_1", "Agree", "I go by bus", said[0]],
        ["R_2", "Disagree", "I go by bus", said[1]],
    ]
    assert triples(save(written(rows))) == [("R_1", said[0], None), ("R_2", said[1], None)]


@pytest.mark.parametrize("header", ["three rows", "two rows", "legacy"])
def test_a_file_whose_header_rows_were_once_respondents_adds_only_its_new_rows(
    header, save, stancelab, monkeypatch
):
    def bring(answers):
        path = save(written(HEADERS[header] + answers))
        return stancelab("import", path, "--target", "fees", "--text-column", "Q2")

    with monkeypatch.context() as earlier:
        for module in ("table", "columns.header", "formats.delimited"):
            earlier.setattr(f"app.files.{module}.find_survey", lambda rows: None)
        earlier.setattr("app.files.table.with_strays", lambda header, rows: header)
        assert f"Added {len(HEADERS[header]) + 2} rows" in bring(ANSWERS)
    assert "Added 0 rows" in bring(ANSWERS)
    assert "Added 1 row " in bring([["2025-01-03", "Spam", "R_4d", "9", "One more"], *ANSWERS])


MONKEY = [
    ["Respondent ID", "Collector ID", "Your ward", "", "Rate these.", "", "Please tell us why."],
    ["", "", "Response", "Other (please specify)", "Buses", "Roads", "Open-Ended Response"],
    ["1141", "42", "North", "", "1", "4", "Leave it free for the shops"],
    ["1142", "42", "", "Abroad", "2", "5", "Charge for it and plant trees"],
]


@pytest.mark.parametrize("start", [0, 2])
def test_survey_monkey(start, save, workbook, read):
    rows = [row[start:] for row in MONKEY]
    for path in (save(written(rows)), workbook(rows)):
        assert [record.text for record in read(path)] == [row[-1] for row in MONKEY[2:]]
        assert open_table(path).columns[-5:] == [
            "Your ward",
            "Your ward - Other (please specify)",
            "Rate these. - Buses",
            "Rate these. - Roads",
            "Please tell us why.",
        ]
        assert [read(path, text=name)[1].text for name in ("Rate these.", f"column {4 - start}")] == [
            "2",
            "Abroad",
        ]


@pytest.mark.parametrize(
    ("header", "first"),
    [
        (
            [["CASE", "QUESTNNR", "A101_01"], ["Interview number", "Questionnaire", "Tell us why."]],
            ["7", "base"],
        ),
        ([["Timestamp", "Tell us why."]], ["2025/01/02 10:00:00 AM GMT+1"]),
        ([["Start time", "Completion time", "Tell us why."]], ["1/2/25 10:00:00", "1/2/25 10:04:00"]),
        ([["Response ID", "Date submitted", "Last page", "Tell us why."]], ["1", "2025-01-02 10:00:00", "1"]),
    ],
    ids=["SoSci Survey", "Google Forms", "Microsoft Forms", "LimeSurvey"],
)
def test_other_tools(header, first, save, read):
    path = save(written([*header, [*first, "Leave it free for the shops."]]))
    assert [record.text for record in read(path, text="Tell us why.")] == ["Leave it free for the shops."]
    assert [record.text for record in read(path)] == ["Leave it free for the shops."]


@pytest.mark.parametrize(
    "content",
    [
        "id,kind,text\n1,Open-Ended Response,Leave it free\n2,Response,Charge for it\n",
        "Q1,Q2\nWhy do you ask?,Leave it free\n34,Charge for it\n51,No idea\n",
        "Q1,Q2\nIs it free to park?,Must I pay to park?\nWho runs it?,Who is in charge?\n",
        "id,Q1\n1,What do you think of my idea?\n2,Charge for it\n",
        "StartDate,EndDate,ResponseId,text\nunknown,unknown,paper,No\n2025-01-02,2025-01-02,R_1,Yes\n",
        "text\nLeave it free\nOpen-Ended Response\nCharge for it\n",
        "Respondent ID,Collector ID,text\n,,Handed in on paper\n1141,42,Charge for it\n",
        "id,age,q2\n1,Why do you ask?,Who pays for it?\n2,34,No\n3,51,Yes\n",
        "age,q2\nWhy do you ask?,Who pays for it?\n34,No\n51,Yes\n",
        "id,age,q2\npaper,not given,Who pays for it?\n2,34,No\n3,51,Yes\n",
        "V1,V2\nann,Leave it free\nbo,Charge for it\n",
    ],
)
def test_a_first_row_that_is_somebodys_is_kept(content, save):
    table = open_table(save(content))
    names, *rows = (line.split(",") for line in content.splitlines())
    records = open_table(save(json.dumps([dict(zip(names, row, strict=True)) for row in rows]), "a.json"))
    assert table.sample == records.sample == rows


CELL = st.sampled_from(["", "34", "Response", "Why?", "Who pays for it?", "Leave it free", "a\nb", 'a "b"'])


@given(st.lists(st.tuples(CELL, CELL), min_size=1, max_size=4), st.integers(1, 3))
def test_every_respondent_is_read_once(save, answers, size):
    rows = [["2025-01-02", "0", f"R_{number}", *cells] for number, cells in enumerate(answers)]
    table = open_table(save(written([CODES, WORDING, IDS][:size] + rows)))
    assert [cells for _, cells in table.rows()] == rows
