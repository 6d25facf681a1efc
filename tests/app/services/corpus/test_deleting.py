"""Imports that are taken back, and targets that are deleted."""

import io
import sys
from random import Random

import pytest
from sqlalchemy.exc import NoResultFound

from app import cli
from app.errors import UserError, describe
from app.services import activity, commands
from app.services.audits import auditing
from app.services.corpus import deleting, targets
from app.services.labels import labelling
from app.services.models import scoring, training
from app.services.results import shares
from db.engine import contents
from tests.support.samples import LETTER, SIX


@pytest.fixture
def stored(workspace):
    """Every table's rows, but for the facts about the workspace."""

    def read():
        with workspace.db.read() as session:
            tables = [table for table in contents.tables(session.connection()) if table.name != "facts"]
            return {table.name: list(contents.rows(session.connection(), table)) for table in tables}

    return read


def test_a_dry_run_reports_and_stores_nothing(bring, stored):
    bring(SIX)
    before = stored()
    said = bring([(*row, "favor") for row in [*SIX, ("d", "")]], "--dry-run", header="text,town,stance")
    assert "Would add 1 row and 7 labels" in said and "Nothing was stored" in said
    assert "Would add 6 rows" in bring(SIX, "--dry-run", target="U")
    assert stored() == before


def test_the_last_import_is_taken_back_as_if_it_had_never_come(bring, stancelab, exported, workspace):
    first = [(1, "a", "favor"), (2, f"{LETTER} Ann", "")]
    bring(first, header="id,text,stance")
    before = exported(options=["--details"])
    second = [
        (1, "a", "against", "Ann", "x"),
        (2, first[1][1], "none", "Bo", "x"),
        (3, f"{LETTER} Cy", "", "", ""),
    ]
    for _ in range(2):  # nothing of the first time keeps its labels out
        bring(second, "--group-column", "g", header="id,text,stance,name,g")
        assert exported("stance", "name") == [("against", "Ann"), ("none", "Bo"), ("", "")]
        assert "Deleted 1 row and 2 labels" in stancelab("imports", "--undo", "last", "--yes")
        assert exported(options=["--details"]) == before
    assert [one.number for one in deleting.every_import(workspace)] == [1]
    assert "taken back already" in stancelab("imports", "--undo", "2", fails=True)
    assert "--undo 4" in bring(SIX)


def test_what_a_later_import_holds_too_stays_until_that_one_goes(bring, stancelab, exported):
    bring([(1, "a")], header="id,text")
    for rows in ([(1, "a", "favor", "Ann"), (2, "b", "none", "Bo")], [(1, "a", "favor", "Ann")]):
        bring(rows, header="id,text,stance,name")
    assert "another import holds them too: 1 row" in stancelab("imports", "--undo", "2", "--yes")
    assert exported("text", "stance", "name") == [("a", "favor", "Ann")]
    stancelab("imports", "--undo", "3", "--yes")
    [row] = exported()
    assert not row["stance"] and "name" not in row


@pytest.mark.sqlite
@pytest.mark.parametrize(("answer", "rows"), [("y\n", 0), ("n\n", 6), ("", 6)])
def test_the_command_lists_and_says_which_labels_would_go_and_asks(
    answer, rows, bring, label, workspace, monkeypatch, capsys
):
    bring(SIX)
    label(1, "favor")
    monkeypatch.setattr(sys, "stdin", io.StringIO(answer))
    for arguments in ([], ["--undo", "1"]):
        monkeypatch.setattr(sys, "argv", ["stancelab", "imports", *arguments])
        with pytest.raises(SystemExit) as ended:
            cli.main()
    listed, said = capsys.readouterr()
    assert listed.startswith("1 ") and "file-0.csv: 6 rows and 0 labels for “T”" in listed
    assert "1 label by ana, given in the app" in said and "favor, by ana: b" in said
    assert (bool(ended.value.code), targets.counts(workspace, 1).rows) == (bool(rows), rows)


def test_a_label_that_came_after_the_question_stops_the_deletion(bring, label, workspace):
    bring(SIX)
    shown = deleting.of_import(workspace, None), deleting.of_target(workspace, 1)
    label(1, "favor")
    for one in shown:
        with pytest.raises(UserError, match="Nothing was deleted"):
            deleting.carry_out(workspace, one, "ana")


def test_a_press_from_before_a_deletion_lands_on_no_other_text(bring, stancelab, press, workspace):
    bring(SIX)
    late = press(1, "favor")
    stancelab("imports", "--undo", "last")
    bring([("another", "")])
    assert labelling.save(workspace, [late]).stored == {late["key"]: False}
    deleting.carry_out(workspace, deleting.of_target(workspace, 1), "ana")
    assert targets.add(workspace, "T") == 2


def test_an_audit_and_the_scope_go_on_with_the_rows_that_are_left(
    bring, stancelab, workspace, label, exported
):
    bring([(0, f"{LETTER} Ann"), (1, "x"), (2, "y")], header="id,text")
    bring([(3, f"{LETTER} Bo"), (4, "z"), (5, "w")], header="id,text")
    stancelab("exclude", "--group", "#1")
    auditing.begin(workspace, 1, "ana")
    for card in auditing.progress(workspace, 1, "ana", 9).cards:
        label(card.item.text_id, "favor", picked="audit")
    stancelab("imports", "--undo", "1", "--yes")
    assert exported("id", "stancelab_excluded") == [("3", "yes"), ("4", ""), ("5", "")]
    found = shares.of(workspace, 1)
    assert (found.audit.rows, found.corrected().labels, found.later_rows) == (2, 2, 0)


def test_a_files_audit_goes_with_its_labels(bring, stancelab, workspace):
    bring([(n, f"text {n}") for n in range(20)], header="id,text")
    for _ in range(2):
        bring([(n, f"text {n}", "favor") for n in range(5)], "--audit", header="id,text,stance")
    stancelab("imports", "--undo", "2")
    assert shares.of(workspace, 1).corrected().labels == 5
    assert "The audit that the file began" in stancelab("imports", "--undo", "3", "--yes")
    assert shares.of(workspace, 1).audit is None
    auditing.begin(workspace, 1, "ana")
    assert shares.of(workspace, 1).audit.rows == 20


def test_the_targets_that_a_wrong_column_made_go_with_the_import(bring, stancelab, workspace):
    targets.add(workspace, "Ayr")
    bring(SIX, "--target-column", "town", target=None)
    stancelab("imports", "--undo", "last")
    assert list(targets.names(workspace).values()) == ["Ayr"]


def test_a_deleted_target_leaves_nothing_behind_but_what_others_share(
    bring, stancelab, workspace, label, stored, exported, home, database
):
    bring(
        [("a secret remark", "Zzyzx", "favor"), ("shared", "", "none")],
        header="text,town,stance",
        target="Hush",
    )
    bring([("shared", "Ayr")])
    auditing.begin(workspace, 1, "ana")
    label(1, "against", note="a private note")
    stancelab("exclude", "--search", "shared", "--target", "Hush")
    deleting.carry_out(workspace, deleting.of_target(workspace, 1), "ana")
    assert exported("target", "text", "town") == [("T", "shared", "Ayr")]
    files = b"".join(path.read_bytes() for path in home.glob("stancelab.sqlite*"))
    for words in ("secret remark", "Zzyzx", "private note", "Hush"):
        assert words not in str(stored()) and words.encode() not in files
    assert bool(files) == (database == "sqlite")


def test_a_model_goes_with_the_labels_that_it_learned_and_others_go_on(
    with_model, workspace, cars, train, finish, bring, stancelab, demo_rows, exported
):
    bring(
        [(f"x{n}", text) for n, text, _ in demo_rows[50:54]],
        header="id,text",
        target="a car-free city centre",
    )
    paused = train(pause=True, rounds=1, teacher_epochs=1)
    stancelab("imports", "--undo", "last")
    activity.resume(workspace, paused.job_id)
    finish(paused.job_id)
    assert exported("model") == [("stcc-1",)] * 48

    bring([(n, text, stance) for n, text, stance in demo_rows[60:66]], header="id,text,stance", target="U")
    request = training.Request([2], "cpu", {"rounds": 1, "teacher_epochs": 1})
    finish(training.start(workspace, request).job_id)
    assert "trained on them: stcc-1" in " ".join(deleting.of_import(workspace, 1).said("This deletes"))
    deleting.carry_out(workspace, deleting.of_target(workspace, cars), "ana")
    assert [path.name for path in workspace.folder("models").glob("*.safetensors")] == ["stcc-2.safetensors"]
    assert [one.sources for one in training.history(workspace, 2)] == [["a deleted target"]]
    assert scoring.coverage(workspace, 2).complete

    deleting.carry_out(workspace, deleting.of_import(workspace, None), "ana")
    bring([(n, text, stance) for n, text, stance in demo_rows[60:66]], header="id,text,stance", target="U")
    assert training.start(workspace, request).name == "stcc-3"


def test_a_click_on_a_page_of_a_deleted_target_says_so(bring, workspace):
    bring(SIX)
    deleting.carry_out(workspace, deleting.of_target(workspace, 1), "ana")
    with pytest.raises(NoResultFound) as raised:
        targets.definition(workspace, 1)
    assert "has been deleted meanwhile" in describe(raised.value)


def test_a_files_blanks_are_no_skips_once_it_has_gone(bring, stancelab, workspace):
    bring([(n, f"text {n}") for n in range(20)], header="id,text")
    bring([(n, f"text {n}", "favor" * (n < 4)) for n in range(6)], "--audit", header="id,text,stance")
    assert targets.counts(workspace, 1).skipped == 2
    stancelab("imports", "--undo", "last", "--yes")
    auditing.begin(workspace, 1, "ana")
    assert len(auditing.progress(workspace, 1, "ana", 20).cards) == 20


def test_an_audit_goes_with_its_file_though_an_ordinary_import_keeps_the_labels(
    bring, stancelab, workspace, exported
):
    bring([(n, f"text {n}") for n in range(20)], header="id,text")
    for options in (["--audit"], []):
        bring([(n, f"text {n}", "favor") for n in range(5)], *options, header="id,text,stance")
    assert "The audit that the file began" in stancelab("imports", "--undo", "2", "--yes")
    assert shares.of(workspace, 1).audit is None
    assert exported("stance").count(("favor",)) == 5
    assert not any(item.audit for item in labelling.look_up(workspace, 1, range(1, 21)).values())


def test_the_first_import_takes_its_cells_from_the_rows_that_stay(bring, stancelab, exported, stored):
    bring([(1, "a", "ann@example.org", "north")], header="id,text,email,region")
    for region in ("south", "east"):
        bring([(1, "a", region)], header="id,text,region")
    for number, region in ((1, "south"), (2, "east")):
        stancelab("imports", "--undo", number)
        assert exported("region") == [(region,)] and "example.org" not in str(stored())


def test_a_deletion_says_what_other_targets_keep(bring, workspace):
    bring(SIX, "--target", "U")
    assert "other targets" not in " ".join(deleting.of_import(workspace, 1).said("This deletes"))
    assert "for other targets: 6 rows" in " ".join(deleting.of_target(workspace, 1).said("This deletes"))


def test_a_verdict_on_a_deleted_runs_pseudo_label_is_kept(cars, label, exported):
    label(13, "favor", picked="review", run=5)
    assert exported("stance", "source")[12] == ("favor", "reviewed")


def test_a_run_starts_its_step_again_when_a_target_that_it_borrows_from_goes(
    with_model, workspace, cars, bring, demo_rows, finish
):
    bring(demo_rows[60:66], header="id,text,stance", target="U")
    run = training.start(workspace, training.Request([2], "cpu", {"rounds": 1, "teacher_epochs": 1}))
    ticket = activity.get(workspace, run.job_id).ticket
    deleting.carry_out(workspace, deleting.of_target(workspace, cars), "ana")
    assert activity.get(workspace, run.job_id).ticket != ticket
    finish(run.job_id)


def test_predict_does_not_say_that_it_scored_a_target_that_was_deleted(with_model, workspace, cars):
    def delete(*_):
        if targets.exists(workspace, cars):
            deleting.carry_out(workspace, deleting.of_target(workspace, cars), "ana")

    with pytest.raises(NoResultFound):
        commands.predict(workspace, {cars: ""}, delete)


@pytest.mark.sqlite
@pytest.mark.parametrize("seed", range(3))
def test_the_cells_are_as_if_the_imports_that_are_taken_back_had_never_come(seed, bring, stancelab, exported):
    random, files = Random(seed), {}
    for number in range(1, 6):
        columns = random.sample("xyz", random.randint(0, 3))
        files[number] = {
            n: {c: random.choice(["p", "q", "r", ""]) for c in columns} for n in random.sample(range(8), 6)
        }
        bring(
            [(n, f"text {n}", *cells.values()) for n, cells in files[number].items()],
            header=",".join(["id", "text", *columns]),
        )
    for number in [None, *random.sample(list(files), 4)]:
        if number:
            stancelab("imports", "--undo", number)
            del files[number]
        expected = {}
        for rows in files.values():
            for n, cells in rows.items():
                expected[n] = {c: v for c, v in cells.items() if v} | expected.get(n, cells)
        found = {int(row["id"]): {c: row[c] for c in "xyz" if row.get(c)} for row in exported()}
        assert found == {n: {c: v for c, v in cells.items() if v} for n, cells in expected.items()}
