import json
from itertools import count

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from app.services.corpus import targets
from app.services.imports import importing

THREE = [("1", "Yes to trams", "favor"), ("2", "No trams here", "against"), ("3", "Lunch is late", "")]
TWO_TARGETS = [("1", "trams", "Yes to trams", "favor"), ("2", "buses", "No more buses", "against")]


def test_every_shared_case_comes_through_the_command_line(import_cases, stancelab, tmp_path):
    for name, case in json.loads((import_cases / "expected.json").read_text()).items():
        home, out = ("--home", tmp_path / name), tmp_path / "out.jsonl"
        said = stancelab(*home, "import", import_cases / name, "--target", "X", fails="refuse" in case)
        if "refuse" in case:
            assert case["refuse"] in said
            assert not (tmp_path / name).exists()
            continue
        stancelab(*home, "export", out)
        rows = [json.loads(line) for line in out.read_text().split("\n") if line]
        assert len(rows) == case.get("count", len(case.get("rows", ()))), name
        for row, wanted in zip(rows, case.get("rows", ()), strict=False):
            assert {key: row[key] for key in wanted} == wanted, name


@pytest.mark.parametrize("header", ["id,text,stance", "note,text,stance"])
def test_the_same_file_again_adds_nothing(header, stancelab, csv_file, exported):
    path = csv_file(header, *THREE)
    stancelab("import", path, "--target", "trams")
    before = exported()
    assert "Added 0 rows and 0 labels" in stancelab("import", path, "--target", " TRAMS ")
    assert exported() == before


def test_a_known_row_adds_only_its_label(stancelab, csv_file, exported):
    stancelab("import", csv_file("id,text,stance", *THREE), "--target", "trams")
    stancelab("import", csv_file("id,text,stance", ("3", "Lunch is late", "none")), "--target", "trams")
    assert exported("id", "stance") == [("1", "favor"), ("2", "against"), ("3", "none")]


def test_two_files_without_ids_keep_the_rows_that_they_share(stancelab, csv_file, exported):
    for last in ("One more", "Another"):
        stancelab("import", csv_file("text", ["A form letter"], [last]), "--target", "trams")
    assert exported("id") == [("1",), ("2",), ("3",), ("4",)]


def test_repeats_share_a_label_unless_their_own_differ(stancelab, csv_file, exported, workspace):
    rows = [("1", "Copy", "favor"), ("2", "Copy", ""), ("3", "Split", "favor"), ("4", "Split", "against")]
    stancelab("import", csv_file("id,text,stance", *rows, ("5", "Split", "")), "--target", "trams")
    assert exported("stance") == [("favor",), ("favor",), ("favor",), ("against",), ("",)]
    counts = targets.counts(workspace, 1)
    assert (counts.rows, counts.texts, counts.labelled, counts.disputed) == (5, 2, 1, 1)


def test_a_late_fault_leaves_nothing_behind(stancelab, csv_file, workspace):
    rows = [(str(n), f"Text {n}", "favor") for n in range(2500)] + [("0", "Text 0", "against")]
    said = stancelab("import", csv_file("id,text,stance", *rows), "--target", "trams", fails=True)
    assert "line 2502" in said
    assert targets.names(workspace) == {}


def test_an_old_export_does_not_bring_back_a_changed_label(
    stancelab, csv_file, exported, workspace, tmp_path, relabel
):
    stancelab("import", csv_file("id,text,stance", *THREE), "--target", "trams")
    stancelab("export", tmp_path / "old.xlsx")
    relabel([1], "none")
    relabel([2], None)
    assert "2 labels" in stancelab("import", tmp_path / "old.xlsx")
    assert exported("stance") == [("none",), ("",), ("",)]


def test_a_target_column_sends_each_row_to_its_target(stancelab, csv_file, exported):
    stancelab("import", csv_file("id,target,text,stance", *TWO_TARGETS))
    assert exported("id", "target", "text", "stance") == TWO_TARGETS


def test_naming_one_of_the_files_targets_takes_only_its_rows(stancelab, csv_file, exported):
    assert "1 row" in stancelab(
        "import", csv_file("id,target,text,stance", *TWO_TARGETS), "--target", "Buses"
    )
    assert exported("id", "stance") == [("2", "against")]


def test_labels_about_other_targets_never_answer_a_new_question(stancelab, csv_file, exported):
    stancelab("import", csv_file("id,target,text,stance", *TWO_TARGETS), "--target", "ferries")
    assert exported("target", "stance", "file_target", "file_stance") == [
        ("ferries", "", "trams", "favor"),
        ("ferries", "", "buses", "against"),
    ]


@pytest.mark.parametrize(
    ("header", "rows", "options", "cause"),
    [
        ("id,text,stance", THREE, [], "--target"),
        ("id,text,stance", THREE, ["--target", "a", "--target", "b"], "only one target"),
        ("id,text,stance", THREE, ["--target", "  "], "needs a name"),
        ("id,text,stance", THREE, ["--target", "a\x1b[2J"], "control characters"),
        ("id,target,text,stance", TWO_TARGETS[:1], ["--target", "ferries"], "about “trams”"),
        ("id,target,text,stance", TWO_TARGETS, ["--target", "trams", "--target", "x"], "about “x”"),
        ("id,target,text,stance", [*TWO_TARGETS, ("3", "", "Hm", "")], [], "line 4 names no target"),
        ("id,text", [("1", "")], ["--target", "a"], "no texts"),
    ],
)
def test_an_ambiguous_import_names_its_cause(header, rows, options, cause, stancelab, csv_file, home):
    assert cause in stancelab("import", csv_file(header, *rows), *options, fails=True)
    assert not home.exists()


def test_one_import_serves_several_targets_and_exports_wide(stancelab, csv_file, exported):
    path = csv_file("id,text,stance", *THREE)
    stancelab("import", path, "--target", "trams")
    stancelab("import", path, "--target", "buses", "--target", "ferries", "--label-column", "")
    assert len(exported()) == 9
    assert exported("trams_stance", "buses_stance", options=["--wide"]) == [(s, "") for *_, s in THREE]


def test_reused_texts_come_without_their_labels(stancelab, csv_file, exported, workspace):
    stancelab("import", csv_file("id,text,stance", *THREE), "--target", "trams")
    buses = targets.add(workspace, "buses")
    assert [targets.reuse_texts(workspace, buses, 1, "ana") for _ in range(2)] == [3, 0]
    assert exported("text", "stance", options=["--target", "buses"]) == [(text, "") for _, text, _ in THREE]


@pytest.mark.parametrize(
    ("rows", "sentence"), [(1, "Added 1 row and 0 labels."), (1200, "Added 1,200 rows and 0 labels.")]
)
def test_the_outcome_reads_as_a_sentence(rows, sentence):
    assert str(importing.Outcome([1], rows=rows)) == sentence


_HOMES = count()
_TEXTS = st.sampled_from(["=1+1", "NA", "<b>é</b>", 'say "no", twice', "two\nlines", "007", "@you 😀"])


@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.tuples(_TEXTS, st.sampled_from(["favor", "against", "none", ""])), min_size=1, max_size=8),
    st.sampled_from(["csv", "xlsx", "jsonl"]),
)
def test_an_export_imports_to_the_same_export(stancelab, csv_file, tmp_path, rows, format):
    first, second = (tmp_path / f"home-{next(_HOMES)}" for _ in range(2))
    path = csv_file(
        "id,text,stance,source", *[(n, text, stance, text) for n, (text, stance) in enumerate(rows)]
    )
    stancelab("--home", first, "import", path, "--target", "=trams")
    stancelab("--home", first, "export", tmp_path / f"moved.{format}")
    stancelab("--home", second, "import", tmp_path / f"moved.{format}")
    for home in (first, second):
        stancelab("--home", home, "export", home / "all.jsonl")
    assert (first / "all.jsonl").read_text() == (second / "all.jsonl").read_text()
    for line, (text, stance) in zip((second / "all.jsonl").read_text().splitlines(), rows, strict=True):
        row = json.loads(line)
        assert (row["text"], row["file_source"], row["stance"] if stance else "") == (text, text, stance)


def test_an_old_export_does_not_bring_a_label_back_through_a_repeat(
    stancelab, csv_file, exported, workspace, tmp_path, relabel
):
    stancelab(
        "import", csv_file("id,text,stance", ("1", "Copy", "favor"), ("2", "Copy", "")), "--target", "x"
    )
    stancelab("export", tmp_path / "old.csv")
    relabel([1], "against")
    stancelab("import", tmp_path / "old.csv")
    assert exported("stance") == [("against",), ("against",)]


def test_a_row_with_a_blank_target_is_not_guessed_at(stancelab, csv_file):
    path = csv_file("id,target,text,stance", *TWO_TARGETS, ("3", "", "Nor that bus", "against"))
    assert "line 4 names no target" in stancelab("import", path, "--target", "trams", fails=True)


def test_a_label_map_can_be_put_right_and_replacements_are_counted(stancelab, csv_file, exported):
    path = csv_file("id,text,stance", ("1", "Yes to trams", "1"))
    for stance in ("favor", "against", "favor"):
        said = stancelab("import", path, "--target", "trams", "--label-map", f"1={stance}")
        assert exported("stance") == [(stance,)]
    assert "1 earlier label" in said


@pytest.mark.parametrize(("column", "flag"), [("post", "post"), ("context", "")])
def test_a_row_is_the_same_with_or_without_its_context(column, flag, stancelab, csv_file, tmp_path):
    path = csv_file(f"id,text,{column}", ("1", "Quite right", "Trams now"))
    stancelab("import", path, "--target", "trams", "--text-column", "text", "--context-column", flag)
    stancelab("export", tmp_path / "all.csv")
    assert "Added 0 rows" in stancelab("import", tmp_path / "all.csv")


def test_repeats_of_an_id_and_text_are_pointed_out_and_can_be_kept(stancelab, csv_file, exported):
    path = csv_file("id,text,city", ("7", "I oppose it", "Rome"), ("7", "I oppose it", "Oslo"))
    assert '--id-column ""' in stancelab("import", path, "--target", "once")
    stancelab("import", path, "--target", "twice", "--id-column", "")
    assert exported("target", "city") == [("once", "Rome"), ("twice", "Rome"), ("twice", "Oslo")]
