"""Cells that were copied from a spreadsheet, and lines that were typed."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.files.table import open_table

CELLS = [
    "Yes, please",
    'He said "no"\n\nand left',
    '"Car-free" is a slogan',
    '"Never again"',
    "Two\nlines",
    "No",
]


def copied(rows, end="\r\n"):
    def written(cell):
        return '"{}"'.format(cell.replace('"', '""')) if "\n" in cell or "\t" in cell else cell

    return "".join("\t".join(map(written, cells)) + end for cells in rows)


@pytest.fixture(scope="module")
def texts(save, read):
    return lambda content, name="The pasted text": [record.text for record in read(save(content, name))]


@pytest.mark.parametrize(
    "header",
    [
        "",
        "Comment",
        "Your comments",
        "open_answer",
        "Antwort",
        "Vos commentaires",
        "Comments on parking fees",
        "Q7",
        "What do you think of the parking fees?",
        "Do you have any other comments,\nor ideas?",
        "Please explain your answer.",
        "Q3. Should parking be free?",
    ],
)
def test_a_column_comes_out_as_the_sheet_had_it(header, texts, workbook, read):
    rows = [[cell] for cell in [header, *CELLS]]
    assert texts(copied(rows)) == texts(copied(rows, "\n").rstrip(), "a.txt") == CELLS
    assert [record.text for record in read(workbook(rows))] == CELLS


def test_spaces_may_follow_a_cell(texts):
    assert texts(copied([[cell] for cell in CELLS], "  \n")) == CELLS


def test_several_columns_with_quotes_of_both_kinds(texts):
    assert texts(copied([["id", "text"], *([str(n), cell] for n, cell in enumerate(CELLS))])) == CELLS


def test_a_column_that_was_saved_as_text(texts):
    assert texts('Comment\n"Yes, please"\n"Say ""no"""\n"Two\nlines"\n') == [
        "Yes, please",
        'Say "no"',
        "Two\nlines",
    ]


def test_the_guesses_are_mentioned_and_lines_are_counted(save, read):
    path = save('Any other comments?\n"Two\nlines"\nNo\n', "a.txt")
    assert open_table(path).notes == [
        "Lines between a pair of quotation marks were read as one text.",
        "“Any other comments?” was taken for the column's name. If it is a text, put the word “text”"
        " above it.",
    ]
    assert [record.line for record in read(path)] == [2, 4]
    assert len(read(path, layout="lines")) == 4
    assert len(read(save("text\nAny other comments?\nNo\n", "a.txt"))) == 2


@pytest.mark.parametrize(
    "lines",
    [
        ["Does anyone know when the council meets?", "No"],
        ["What do you think you are doing?", "No"],
        ["Do you think we are made of money?", "No"],
        ["What do you think of that? I hate it.", "No"],
        ["What do you think of the fees?", "How do you feel about buses?"],
        ["What do you think of the fees?"],
        ["Please stop the fees.", "No"],
        ["No comment", "Great answer"],
        ["Comments on here are rude", "No"],
        ["Comments on parking", "Comments on buses"],
        ["fine", "Text", "bad"],
        ['"Never closed', 'He said "no"', "No"],
        ['"Quoted whole"', '"And this, too"', '""'],
        ['"Cut off', 'a 5" nail', '"Cut again', 'ends at 5"', '"And again'],
        ["It costs 1,000", "About 2,000", "Over 3,000"],
        ["No,never", "Yes,please"],
    ],
)
def test_typed_lines_lose_nothing(lines, texts):
    assert texts("\n".join(lines)) == lines


@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
@pytest.mark.parametrize(
    ("lines", "is_doubted"),
    [
        (["Should parking be free?", "It should.", "No"], True),
        (["Parking fees", "They are too high.", "Keep them."], True),
        (["Should parking be free?", "Who pays?", "Why now?"], False),
        (["Too dear", "Keep them", "No"], False),
        (["They are too high.", "Keep them."], False),
    ],
)
def test_a_first_text_that_may_be_a_header_is_mentioned(lines, is_doubted, name, save):
    path = save("\n".join(lines), name)
    table = open_table(path)
    assert table.sample == [[line] for line in lines]
    doubt = f"“{lines[0]}” was taken for a text. If it is the column's name, delete it."
    assert table.notes == [doubt] * is_doubted
    assert not open_table(path, layout="lines").notes


WORDS = st.lists(st.sampled_from(["no", "fees, sadly", '"free"', 'a "b" c']), min_size=1, max_size=3)
CELL = st.lists(WORDS.map(" ".join), min_size=1, max_size=3).map("\n".join)


@given(st.lists(CELL, min_size=1, max_size=6), st.sampled_from(["\n", "\r\n"]), st.booleans())
def test_any_column_survives_the_clipboard(texts, cells, end, has_header):
    assert texts(copied([["Comment"]] * has_header + [[cell] for cell in cells], end)) == cells
