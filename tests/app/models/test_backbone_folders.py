"""A backbone in a local folder, whose files may be replaced."""

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from app.models import revisions
from app.models.active import fecl_beneath
from app.services import activity
from app.services.corpus import languages
from app.services.models import exploring, scoring
from db import jobs
from db.corpus import targets
from db.modelling import runs
from db.models import Run
from stance_engine.backbone import fingerprints, hub
from stance_engine.backbone.catalogue import ENGLISH_STUDENT, student_for


@pytest.fixture
def folder(small_backbone, home, tmp_path, monkeypatch):
    """The small model under another name. Ask for it before the workspace."""
    (copy := tmp_path / "backbone").mkdir()
    for file in small_backbone.path.iterdir():
        (copy / file.name).symlink_to(file)
    monkeypatch.setenv("STANCELAB_BACKBONE", str(copy))
    return copy


def reverse_the_classifier(folder):
    path = folder / "model.safetensors"
    weights = load_file(path)
    path.unlink()
    save_file(weights | {"classifier.weight": -weights["classifier.weight"]}, path)


@pytest.mark.both_databases
def test_new_weights_are_asked_again(folder, workspace, stancelab, csv_file, exported, finish):
    rows = [("I love cars", "favor"), ("Ban all cars", ""), ("Cars are wonderful", "")]
    stancelab("import", csv_file("text,stance", *rows), "--target", "cars")

    def predict():
        finish(scoring.request(workspace, scoring.coverage(workspace, 1), again=True).id)
        assert scoring.coverage(workspace, 1).complete
        return np.array(exported("p_favor", "p_against", "p_none")[1:], float)

    before, trial = predict(), exploring.trial_order(workspace, 1, "I like {target}", "I dislike {target}")
    activity.cancel(workspace, trial.place(workspace).id)
    with workspace.db.write() as session:
        fecl = Run(key="f", method="fecl", name="fecl-1", backbone=str(folder))
        fecl.revision, fecl.job = hub.locate(str(folder)).revision, jobs.add(session, "train", {})
        runs.add(session, fecl, [targets.definition(session, 1)]).job.status = "done"
        assert fecl_beneath(session, 1, str(folder))

    reverse_the_classifier(folder)
    assert scoring.coverage(workspace, 1).scored == 0
    assert exported("p_favor") == [("",)] * 3
    assert revisions.current(workspace) == hub.locate(str(folder)).revision
    with workspace.db.read() as session:
        assert not fecl_beneath(session, 1, str(folder))
    assert np.abs(predict() - before).max() > 0.1
    assert trial.find(workspace) is None


def test_predictions_under_a_folders_older_revision_stand(
    folder, workspace, stancelab, csv_file, finish, monkeypatch
):
    stancelab("import", csv_file("text", ["Ban all cars"]), "--target", "cars")
    scoring.choose(workspace, 1, "zero-shot")
    finish(scoring.request(workspace, scoring.coverage(workspace, 1)).id)
    run = scoring.coverage(workspace, 1).models.zero_shot
    older = fingerprints.of_starts(folder / hub.CONFIG, folder / hub.WEIGHTS)
    with workspace.db.write() as session:
        session.get_one(Run, run.id).revision = older
    assert scoring.coverage(workspace, 1).complete
    # Those of a model with a bias of its own were made with the wrong one.
    monkeypatch.setattr("app.models.active.none_bias_of", lambda _: -3.0)
    assert not scoring.coverage(workspace, 1).complete


def test_a_copy_keeps_its_languages_and_its_student(folder, workspace):
    assert "German" in languages.warning(workspace, {"de": 10})
    assert student_for(workspace.backbone) == ENGLISH_STUDENT
