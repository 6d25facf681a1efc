"""Files that come again: sorted, grown, labelled, or under another name."""

from dataclasses import replace
from random import Random

import pytest

from app.files.columns.mapping import Mapping, guess
from app.files.table import open_table
from app.services.imports import importing, recognising
from app.services.labels import labelling
from app.services.results import agreement
from tests.support.samples import LETTER, SIX


def test_a_file_without_ids_that_is_sorted_or_grows_adds_only_its_new_rows(bring, exported):
    bring(SIX)
    before = exported("id", "text", "town")
    assert "Added 0 rows" in bring(sorted(SIX, reverse=True))
    grown = [("same", "Troon"), *SIX, ("d", "Ayr")]
    assert "holds most of the rows of import 2" in bring(grown)
    assert "Added 0 rows" in bring(sorted(grown))
    after = exported("id", "text", "town")
    assert after[:6] == before and [row[1:] for row in after[6:]] == [("same", "Troon"), ("d", "Ayr")]
    assert "Added 6 rows" in bring(SIX, "--all-rows")


def test_a_sorted_files_labels_go_to_their_own_rows(bring, exported):
    bring(SIX)
    labels = {"Ayr": "favor", "Elgin": "against"}
    bring([(*row, labels.get(row[1], "")) for row in reversed(SIX)], header="text,town,stance")
    assert [row for row in exported("text", "town", "stance") if row[0] == "same"] == [
        ("same", "Ayr", "favor"),
        ("same", "Elgin", "against"),
    ]


def test_rows_whose_id_is_blank_are_recognised_too(bring):
    rows = [(1, "a"), (2, "b"), ("", "c"), ("", "a")]
    bring(rows, header="id,text")
    assert "Added 2 rows" in bring([(3, "c"), ("", "d"), *rows], header="id,text")


def test_the_same_form_letter_from_other_people_is_new(bring):
    for batch in ("first", "second"):
        rows = [*[(LETTER, f"{batch} {n}") for n in range(20)], (f"{batch} x", ""), (f"{batch} y", "")]
        assert "Added 22 rows" in bring(rows)


def test_a_labelled_file_under_another_name_makes_no_second_analyst_unless_asked(workspace, csv_file, bring):
    rows, header = [("a", "favor"), ("b", "against"), ("c", "none")], "text,stance"
    bring(rows, "--analyst", "Ana", header=header)
    table = open_table(csv_file(header, *reversed(rows), ("d", "none")))
    plan = importing.plan(table, guess(table, Mapping()), ["T"])
    assert recognising.preview(workspace, plan, "ana").twin is None
    assert recognising.preview(workspace, plan, "Ben").twin.analyst == "Ana"
    assert "They stay that analyst's" in str(importing.run(workspace, plan, "Ben"))
    items = labelling.look_up(workspace, 1, range(1, 5)).values()
    assert {item.body: item.analyst for item in items} == {"a": "Ana", "b": "Ana", "c": "Ana", "d": "Ben"}
    importing.run(workspace, replace(plan, second_analyst=True), "Ben")
    assert agreement.summary(workspace, 1).overall.texts == 3
    assert "inflates agreement" in bring(rows, "--analyst", "Cy", header=header)
    assert "came before" not in bring([("a", "none"), *rows[1:]], "--analyst", "Di", header=header)


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        ("text,author,likes,stance,new", [("Bob", 2, "against", "x"), ("Ann", 1, "favor", "y")]),
        ("text,author,likes,stance", [("Bob", 1, "against"), ("Ann", 7, "favor")]),
        ("text,author,likes,stance", [("Cy", 1, ""), ("Bob", 9, "against"), ("Ann", 8, "favor")]),
    ],
)
def test_copies_of_a_text_keep_their_own_labels_when_columns_come_or_change(header, rows, bring, exported):
    others = [(text, "Di", 0) for text in "abc"]
    bring([("Me too", "Ann", 1), ("Me too", "Bob", 2), *others], header="text,author,likes")
    assert f"Added {len(rows) - 2} row" in bring(
        [*[("Me too", *row) for row in rows], *others], header=header
    )
    assert exported("author", "stance")[:2] == [("Ann", "favor"), ("Bob", "against")]


@pytest.mark.parametrize("place", [0, 3])
def test_a_further_copy_with_another_label_replaces_none(place, bring, exported):
    rows = [("Me too", "favor"), ("a", "none"), ("b", "none")]
    bring(rows, header="text,stance")
    bring([*rows[:place], ("Me too", "against"), *rows[place:]], header="text,stance")
    assert exported("text", "stance") == [*rows, ("Me too", "against")]


@pytest.mark.parametrize("commands", [["TU"], ["T", "TU"], ["T", "U"]])
def test_a_grown_file_has_the_same_rows_for_every_target(commands, bring, exported):
    bring(SIX)
    for names in commands:
        bring([("d", "Ayr"), *SIX], *(f"--target={name}" for name in names), target=None)
    ids = [exported("id", "text", "town", options=["--target", target]) for target in "TU"]
    assert sorted(ids[0]) == sorted(ids[1]) and len(ids[0]) == 7


@pytest.mark.parametrize("seed", range(3))
def test_a_file_that_grows_and_is_shuffled_has_each_row_once_with_its_own_label(seed, bring, exported):
    random, people = Random(seed), []
    for _ in range(4):
        for n in range(len(people), len(people) + random.randint(3, 8)):
            text = random.choice(["Me too", "No", f"text {n}"])
            people.append((text, f"author {n}", random.choice(["favor", "against"])))
        rows = [
            (text, random.randint(0, 2), author, stance * (random.random() < 0.6))
            for text, author, stance in random.sample(people, len(people))
        ]
        bring(rows, *["--analyst", "Ana"] * (seed % 2), header="text,likes,author,stance")
    bring(people, header="text,author,stance")
    assert sorted(exported("text", "author", "stance")) == sorted(people)
