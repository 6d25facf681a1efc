"""Each folder here holds a release's models, workspace and backup, and the answers that the release gave."""

import json
import pickle
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from app.config import load_config
from app.jobs.model_process import do_step
from app.services import activity
from app.services.models import scoring, training
from app.storage.workspace import Workspace
from db.corpus import texts
from db.modelling import predictions
from stance_engine import FECL, STCC

CARS = "a car-free city centre"
# Activations and features are kept in float16, whose rounding differs a little between processors.
SAME = 2e-3


@pytest.fixture(
    params=sorted(path.parent for path in Path(__file__).parent.glob("*/expected.json")), ids=lambda p: p.name
)
def release(request, home, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(request.param, tmp_path / "release"))
    monkeypatch.setenv("STANCELAB_BACKBONE", "backbone")
    monkeypatch.setenv("STANCELAB_DEVICE", "cpu")
    monkeypatch.setenv("STANCELAB_FLOAT32", "1")
    return json.loads(Path("expected.json").read_text())


def finish(workspace, job_id):
    while (job := activity.get(workspace, job_id)).status != "done":
        assert job.status != "failed", job.message
        activity.resume(workspace, job_id)
        do_step(workspace, job_id, activity.get(workspace, job_id).ticket)


def predicted(workspace, bodies):
    """The active model's probabilities for these texts."""
    coverage = scoring.coverage(workspace, 1)
    if not coverage.complete:
        finish(workspace, scoring.request(workspace, coverage, again=True).id)
    run = scoring.coverage(workspace, 1).models.active_run
    with workspace.db.read() as session:
        ids = {item.body: item.text_id for item in texts.sample(session, 1, 1000)}
        found = predictions.get(session, run.id, 1, list(ids.values()))
    return np.array([found[ids[body]] for body in bodies])


@pytest.mark.parametrize(("name", "estimator"), [("stcc", STCC), ("stcc-whole", STCC), ("fecl", FECL)])
def test_a_model_of_the_library_gives_its_old_answers(release, name, estimator):
    found = estimator.load(f"{name}.safetensors").predict_proba(release["texts"], CARS)
    assert found == pytest.approx(np.array(release["files"][name]), abs=SAME)


def test_a_pickled_estimator_gives_its_old_answers(release):
    found = pickle.loads(Path("fecl.pickle").read_bytes()).predict_proba(release["texts"], CARS)
    assert found == pytest.approx(np.array(release["files"]["fecl"]), abs=SAME)


def test_a_downloaded_model_gives_its_old_answers(release, stancelab, csv_file):
    stancelab("apply", "downloaded.safetensors", csv_file("text", *([text] for text in release["texts"])))
    with closing((workspace := Workspace(load_config())).db):
        found = predicted(workspace, release["texts"])
    assert found == pytest.approx(np.array(release["runs"]["stcc-2"]), abs=SAME)


@pytest.mark.parametrize(
    ("kept", "database"),
    [("folder", "sqlite"), ("backup", "sqlite"), ("backup", "postgresql")],
    indirect=["database"],
)
def test_stopped_jobs_go_on_and_every_run_gives_its_old_answers(release, kept, home, stancelab, csv_file):
    if kept == "backup":
        stancelab("restore", "backup.zip")
    else:
        shutil.copytree("models", home / "models")
        with closing(sqlite3.connect(home / "stancelab.sqlite")) as file:
            file.executescript(Path("stancelab.sql").read_text("utf-8"))
    with closing((workspace := Workspace(load_config())).db):
        stopped = [one.run for one in reversed(training.history(workspace)) if not one.run.trained]
        assert [(run.name, run.job.status) for run in stopped] == [
            ("stcc-4", "paused"),
            ("fecl-5", "cancelled"),
            ("distilled-6", "cancelled"),
        ]
        assert scoring.coverage(workspace, 1).scored == 64
        predicted(workspace, [])
        assert scoring.coverage(workspace, 1).complete
        for run in stopped:
            finish(workspace, run.job_id)
        rows = [(f"new {number}", text) for number, text in enumerate(release["texts"])]
        stancelab("import", csv_file("id,text", *rows), "--target", CARS)
        assert scoring.choices(workspace, 1) == list(release["runs"])
        for name, expected in release["runs"].items():
            scoring.choose(workspace, 1, name)
            differences = np.abs(predicted(workspace, release["texts"]) - expected)
            # Training went on here, and dropout does not draw the same numbers on every processor.
            if name in {run.name for run in stopped}:
                assert np.median(differences) < 0.02, name
            elif name == "instant":  # it is no stored model, but is fitted again whenever it scores
                assert np.median(differences) < 0.1
            else:
                assert differences.max() < SAME, name
