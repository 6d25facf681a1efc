"""Exports to other tools, and the label history, through the commands."""

import json

import pytest

from app.services.results import confidence
from db.corpus import targets
from db.modelling import predictions, runs
from db.models import Run, Target


def records(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


@pytest.fixture
def team(stancelab, csv_file, workspace, label):
    """Text 1 is agreed, 2 disputed, 3 off-topic, 4 undone and 5 unread. A model is sure of `against`."""
    rows = [(f"r{n}", f"Text {n}", "Well?" * (n == 1), f"ward {n}") for n in range(1, 6)]
    stancelab("import", csv_file("id,text,context,ward", *rows), "--target", "Cars")
    label(1, "favor", suggestion="none", note="=clear")
    label(1, "favor", analyst="bo")
    label(2, "favor")
    label(2, "none", analyst="bo")
    label(3, "none", off_topic=True)
    label(4, action="undo", undoes=label(4, "favor"))
    with workspace.db.write() as session:
        run = Run(key="sure", method="stcc", name="stcc-1", backbone="none", trained=True)
        session.get_one(Target, 1).active_run_id = runs.add(session, run, [targets.definition(session, 1)]).id
        predictions.put(session, run.id, 1, range(1, 6), [[0.005, 0.99, 0.005]] * 5)


@pytest.mark.parametrize("spelling", ["Label Studio", "labelstudio", "doccano", "prodigy", "argilla2"])
def test_another_workspace_gets_the_same_labels_and_none_of_the_models(
    spelling, team, stancelab, exported, tmp_path
):
    path, other = tmp_path / "out.json", ("--home", tmp_path / "other")
    assert "yet to be settled: 1" in stancelab("export", path, "--format", spelling)
    stancelab("import", path, *other)
    assert exported("id", "target", "stance", "source", "ward", "context", options=other) == [
        ("r1", "Cars", "favor", "analyst", "ward 1", "Well?"),
        ("r2", "Cars", "", "", "ward 2", ""),
        ("r3", "Cars", "none", "analyst", "ward 3", ""),
        ("r4", "Cars", "", "", "ward 4", ""),
        ("r5", "Cars", "", "", "ward 5", ""),
    ]
    stancelab("export", tmp_path / "history.jsonl", "--history", *other)
    given = {
        (e["id"], e["analyst"], e["stance"], e["off_topic"]) for e in records(tmp_path / "history.jsonl")
    }
    second_voices = {("r1", "bo", "favor", False), ("r2", "ana", "favor", False), ("r2", "bo", "none", False)}
    first_voices = {("r1", "ana", "favor", False), ("r3", "ana", "none", True)}
    assert given == first_voices | (set() if spelling == "doccano" else second_voices)
    assert "Added 0 rows and 0 labels" in stancelab("import", path)


def test_a_disputed_text_has_no_persons_stance_until_it_is_settled(
    team, workspace, stancelab, exported, tmp_path, relabel
):
    assert exported("stance", "source")[1] == ("against", "model")
    relabel([2], "none", "cy", "settle")
    assert exported("stance", "source")[1] == ("none", "analyst")
    assert "settled" not in stancelab("export", tmp_path / "out.jsonl", "--format", "prodigy")
    answers = [
        (r["_annotator_id"], r["accept"]) for r in records(tmp_path / "out.jsonl") if r["text"] == "Text 2"
    ]
    assert answers == [("cy", ["none"])]


def test_an_overconfident_model_is_exported_calibrated(team, workspace, stancelab, exported, tmp_path):
    expected = confidence.calibration(workspace, 1, 1).apply([0.005, 0.99, 0.005])[1]
    assert expected < 0.95
    assert [float(cell) for cell in exported("confidence", "p_against")[4]] == pytest.approx(
        [expected] * 2, abs=1e-6
    )
    stancelab("export", tmp_path / "out.jsonl", "--format", "prodigy")
    assert records(tmp_path / "out.jsonl")[-1]["meta"]["score"] == pytest.approx(expected, abs=1e-6)


def test_the_history_has_every_event(team, workspace, stancelab, tmp_path, relabel):
    relabel([2], "none", "cy", "settle")
    assert "Wrote 8 events" in stancelab("export", tmp_path / "history.jsonl", "--history")
    first, *_, undone, undo, settled = records(tmp_path / "history.jsonl")
    assert first.pop("time").endswith("Z")
    assert first == {
        **{"event": 1, "analyst": "ana", "target": "Cars", "version": 1, "id": "r1", "rows": 1},
        **{"text": "Text 1", "context": "Well?", "action": "label", "stance": "favor", "off_topic": False},
        **{"source": "analyst", "picked": "model", "suggestion": "none", "model": None, "note": "=clear"},
        **{"undoes": None, "undone": False, "independent": True},
    }
    assert (undone["undone"], undo["action"], undo["undoes"]) == (True, "undo", undone["event"])
    assert (settled["analyst"], settled["picked"], settled["id"]) == ("cy", "settle", "r2")


@pytest.mark.parametrize("extension", ["csv", "xlsx", "jsonl", "tsv", "json"])
def test_a_history_gives_texts_but_never_labels(extension, team, stancelab, exported, tmp_path):
    path, other = tmp_path / f"history.{extension}", ("--home", tmp_path / "other")
    stancelab("export", path, "--history")
    for options in ((), ("--label-column", "stance"), ("--label-column", "suggestion")):
        assert "is a label history" in stancelab("import", path, *options, *other, fails=True)
    stancelab("import", path, "--label-column", "", *other)
    assert exported("id", "stance", options=other) == [(f"r{n}", "") for n in range(1, 5)]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--format", "doccano", "--wide"], "Leave out --wide"),
        (["--history", "--wide"], "Leave out --wide"),
        (["--history", "--format", "prodigy"], "is a table"),
        (["--format", "brat"], "label-studio, doccano, prodigy, argilla"),
    ],
)
def test_options_that_do_not_go_together_write_nothing(options, words, team, stancelab, tmp_path):
    assert words in stancelab("export", tmp_path / "out.csv", *options, fails=True)
    assert not (tmp_path / "out.csv").exists()
