from random import Random

import pytest

from app.services.corpus import scope, targets
from db.corpus import texts
from db.corpus.targets import corpus_version, definition
from db.modelling import predictions, runs, totals
from db.models import Run
from stance_engine.settings import DEFAULT_BACKBONE

SPANISH = "Estoy totalmente en contra de esta ley injusta"
POST = "The council voted last night to close the old bridge to cars"
HEADER = "id,text,stance,place,posted"
ROWS = [
    ("1", "Buy 100% CHEAP watches", "none", "North", "2024-01-05"),
    ("2", SPANISH, "against", "South", "1 March 2024"),
    ("3", POST, "", "North", "2024-03-02T10:00:00Z"),
    ("4", POST, "", "", "2024-06-01"),
    ("5", f"RT @ann: {POST}", "favor", "south", ""),
]


@pytest.fixture
def imported(stancelab, csv_file, workspace):
    stancelab("import", csv_file(HEADER, *ROWS), "--target", "T")


@pytest.fixture
def out(exported):
    return lambda: "".join(row["id"] for row in exported() if row.get("stancelab_excluded"))


@pytest.mark.both_databases
def test_each_kind_of_rule_excludes_its_rows_and_loses_nothing(imported, stancelab, exported, out):
    before = exported()
    for rule, wanted in {
        "--search|*0% cheap": "1",
        "--search|_": "",
        "--search|council|--others": "12",
        "--language|es": "2",
        "--language|English|--language|unknown|--others": "2",
        "--group|#3": "345",
        "--column|Place|--value|south": "25",
        "--column|place|--value|": "4",
        "--column|posted|--before|2024-03-01|--after|2024-03-02": "14",
        "--column|posted|--before|2024-03-01|--others": "234",
    }.items():
        assert f"Would exclude {len(wanted)} of 5" in stancelab("exclude", *rule.split("|"), "--dry-run"), (
            rule
        )
        assert out() == ""
        stancelab("exclude", *rule.split("|"))
        assert out() == wanted
        assert exported("stance") == [(row["stance"],) for row in before]
        stancelab("exclude", "--undo", "all")
        assert exported() == before


def test_a_bad_rule_is_named_and_changes_nothing(imported, stancelab, csv_file, workspace):
    stancelab("import", csv_file("text,day", ("Yes", "01/02/2024")), "--target", "T")
    stancelab("import", csv_file("text", ("No",)), "--target", "U")
    for rule, cause in {
        "--search| ": "which words",
        "--language|elvish": "elvish",
        "--group|nobody": "nobody",
        "--column|plaice|--value|x": "place",
        "--column|place|--value|North": "no imported column",  # in the second target
        "--column|place|--before|2024-01-01": "holds no dates",
        "--column|posted|--before|1/2/2024": "is no date",
        "--column|day|--before|2024-01-15": "more than one order",
        "--column|posted|--before|2024-05-01|--after|2024-01-01": "Swap",
        "--value|North": "--column",
        "--search|a|--language|en": "one rule",
        "--undo|7": "no rule 7",
    }.items():
        assert cause in stancelab("exclude", *rule.split("|"), fails=True)
    assert scope.rules(workspace, 1) == []


def test_a_rule_holds_for_later_imports_and_a_row_stays_out_while_any_rule_excludes_it(
    imported, stancelab, csv_file, out
):
    stancelab("exclude", "--column", "place", "--value", "South")
    stancelab("exclude", "--language", "es")
    later = csv_file(HEADER, ("6", "Well done", "", "South", ""), ("7", "Shame", "", "North", ""))
    assert "Excluded by the scope: 1 row" in stancelab("import", later, "--target", "T")
    assert "Rule 1 excludes 3" in stancelab("exclude")
    assert "back: 2" in stancelab("exclude", "--undo", "1")
    assert out() == "2"


def test_an_export_takes_its_exclusions_to_a_new_workspace_but_not_back(imported, stancelab, tmp_path, out):
    stancelab("exclude", "--search", "cheap")
    for name in ("long.csv", "long.jsonl"):
        stancelab("export", tmp_path / name, "--details")
        other = ("--home", tmp_path / f"home-{name}")
        stancelab(*other, "import", tmp_path / name)
        stancelab(*other, "export", tmp_path / f"again-{name}", "--details")
        assert (tmp_path / f"again-{name}").read_bytes() == (tmp_path / name).read_bytes()
    stancelab("exclude", "--undo", "all")
    stancelab("import", tmp_path / "long.csv")
    assert out() == ""


@pytest.mark.both_databases
def test_counts_queues_and_totals_follow_any_sequence_of_rules(
    stancelab, csv_file, workspace, exported, label
):
    random = Random(0)
    rows = [(n, f"text {random.randrange(12)}", random.choice("abcd")) for n in range(30)]
    stancelab("import", csv_file("id,text,place", *rows), "--target", "T")
    with workspace.db.write() as session:
        ids = {item.body: item.text_id for item in texts.sample(session, 1, 99)}
        run = runs.add(session, Run(key="k", method="m", name="m", backbone="b"), [definition(session, 1)])
        predictions.put(session, run.id, 1, list(ids.values()), [[0.5, 0.3, 0.2]] * len(ids))
    labelled, versions = set(), set()
    for _ in range(12):
        if (held := scope.rules(workspace, 1)) and random.random() < 0.5:
            scope.bring_back(workspace, [1], [random.choice(held).id])
        else:
            scope.exclude(workspace, [1], scope.Rule("column", [random.choice("abcd")], "place"), "ana")
        labelled.add(body := random.choice(list(ids)))
        label(ids[body], "favor")  # as a press may arrive after its text was excluded
        gone = frozenset(rule.rule["values"][0] for rule in scope.rules(workspace, 1))
        left = [body for _, body, place in rows if place not in gone]
        counts = targets.counts(workspace, 1)
        assert (counts.rows, counts.texts, counts.labelled) == (
            len(left),
            len({*left}),
            len(labelled & {*left}),
        )
        with workspace.db.read() as session:
            assert {item.body for item in texts.sample(session, 1, 99)} == set(left)
            assert {item.body for item in texts.pool(session, 1, 99)} == set(left) - labelled
            assert {item.body for item in texts.trainable(session, 1)} == set(left) & labelled
            assert predictions.count(session, run.id, 1) == len(set(left))
            assert sum(totals.current(session, run.id, 1).units[0].counts) == len(left)
            versions.add((corpus_version(session, 1), gone))
    assert len({version for version, _ in versions}) == len(versions) > 6
    assert {text for text, stance in exported("text", "stance") if stance} == labelled


def test_a_scope_that_excludes_every_row_is_named_by_each_command(imported, stancelab, exported, tmp_path):
    before = exported()
    assert "No row stays in scope" in stancelab("exclude", "--search", "nowhere", "--others")
    for command in (["predict"], ["train"], ["estimate"], ["report", tmp_path / "report.html"]):
        assert "is excluded" in stancelab(*command, fails=True)
    assert [row["stance"] for row in exported()] == [row["stance"] for row in before]
    stancelab("exclude", "--undo", "all")
    assert exported() == before


def test_an_import_warns_of_many_texts_outside_the_backbones_languages(
    stancelab, csv_file, demo_rows, monkeypatch
):
    monkeypatch.setenv("STANCELAB_BACKBONE", DEFAULT_BACKBONE)
    english = [(text,) for _, text, _ in demo_rows[:45]]
    assert "language" not in stancelab("import", csv_file("text", *english, (SPANISH,)), "--target", "T")
    assert "Spanish 10%" in stancelab(
        "import", csv_file("text", *english, *[(SPANISH,)] * 5), "--target", "T"
    )
