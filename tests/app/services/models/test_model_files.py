"""Downloading a trained model, and using it on other texts."""

import numpy as np
import pytest
from safetensors.numpy import save_file

from app.models.active import question_of
from app.services.corpus import targets
from app.services.models import applying, model_files
from db.corpus import texts
from db.modelling import predictions, runs
from stance_engine import FECL, FeclSettings, Question
from stance_engine.hypotheses import TEMPLATES
from stance_engine.models import modelfile

TARGET = "a car-free city centre"


def test_a_model_gives_the_same_answers_wherever_it_goes(
    with_model, workspace, cars, train, finish, stancelab, exported, csv_file, demo_rows, tmp_path
):
    path, other = tmp_path / "cars.safetensors", ("--home", tmp_path / "other")
    assert "no trained model" in stancelab("export", path, fails=True)
    targets.define(workspace, cars, "They want {target}.", "They do not want {target}.", "")
    run = train(rounds=1, teacher_epochs=1, pool_size=6)
    stancelab("export", path)
    assert demo_rows[0][1].encode() not in path.read_bytes()

    # Another workspace, where the target has another name and the usual hypotheses.
    new = csv_file("id,text", *(row[:2] for row in demo_rows[20:26]))
    assert f"for their stance on “{TARGET}”" in stancelab("apply", path, new, "--target", "June", *other)
    there = exported("p_favor", "p_against", "p_none", "source", "model", options=other)
    with workspace.db.read() as session:
        here = predictions.get(session, run.id, cars, range(21, 27))
    assert {row[3:] for row in there} == {("model", "stcc-1")}
    assert np.allclose(
        np.array([row[:3] for row in there], float), [here[n] for n in range(21, 27)], atol=0.02
    )
    stancelab("export", tmp_path / "again.safetensors", *other)
    assert modelfile.read(tmp_path / "again.safetensors")[0] == modelfile.read(path)[0]

    # The same workspace, where some of the texts taught it.
    stancelab("import", csv_file("id,text,stance", *demo_rows[10:14]), "--target", "July")
    before = targets.definition(workspace, 2).id
    used = model_files.start(workspace, model_files.check(workspace.config, path), [2])
    finish(used.job_id)
    assert model_files.trained(workspace, 2)[0].name == "stcc-2"
    assert targets.definition(workspace, 2).id == before
    with workspace.db.read() as session:
        assert {body for _, body, _ in texts.seen_by(session, used.id, 2)} == {
            row[1] for row in demo_rows[10:12]
        }
    assert "different models" in stancelab("export", path, fails=True)


@pytest.fixture
def model_file(tmp_path):
    def write(**changes):
        description = {"backbone": "nobody/no-such-model", "revision": "a" * 40, "questions": [TARGET]}
        modelfile.write(tmp_path / "model.safetensors", description | changes, {"top.weight": np.ones(99)})
        return tmp_path / "model.safetensors"

    return write


def spoiled(change):
    def make(write):
        path = write()
        path.write_bytes(change(path.read_bytes()))
        return path

    return make


def foreign(write):
    save_file({"weight": np.ones(3)}, path := write())
    return path


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (spoiled(lambda whole: whole[:-50]), "is damaged or cut short"),
        (spoiled(lambda whole: whole[:-1] + b"\x01"), "is damaged or cut short"),
        (spoiled(lambda whole: b""), "not a model that Stancelab wrote"),
        (spoiled(lambda whole: b"id,text\n1,Hello\n"), "not a model that Stancelab wrote"),
        (foreign, "not a model that Stancelab wrote"),
        (lambda write: write().with_name("lost.safetensors"), "There is no file"),
        (lambda write: write(backbone="nobody/another"), "trained on the backbone “nobody/another”"),
        (lambda write: write(method="unheard"), "cannot use"),
        (lambda write: write(questions=["Buses", "Trams"]), "is about “Buses”, “Trams”, not about"),
    ],
)
def test_a_file_that_will_not_do_changes_nothing(
    make, words, model_file, workspace, cars, stancelab, csv_file
):
    for new in ([], [csv_file("id,text", ("x", "A new text"))]):
        assert words in stancelab("apply", make(model_file), *new, "--target", TARGET, fails=True)
    assert targets.counts(workspace, cars).rows == 48
    assert not list(workspace.folder("models").iterdir())
    with workspace.db.read() as session:
        assert not runs.history(session)


def test_texts_that_will_not_do_make_no_workspace(model_file, stancelab, csv_file, home):
    assert "import it first" in stancelab(
        "apply", model_file(), csv_file("text,label", ("Hi", "7")), fails=True
    )
    assert not home.exists()


def test_a_librarys_fecl_file_that_has_only_sources_takes_any_target(
    with_model, small_backbone, workspace, stancelab, csv_file, demo_rows, finish, tmp_path
):
    path, trams = tmp_path / "fecl.safetensors", Question("trams", *TEMPLATES["policy"])
    _, bodies, stances = zip(*demo_rows[:4], strict=True)
    model = FECL(settings=FeclSettings(topic_masking=False), backbone=small_backbone.name)
    model.fit(bodies, stances, [TARGET, trams] * 2).save(path)
    stancelab("import", csv_file("text", ["More buses, please"]), "--target", "buses")
    targets.define(workspace, 1, "They want {target}.", "They do not want {target}.", "")
    buses = question_of(targets.definition(workspace, 1))
    checked = model_files.check(workspace.config, path)
    assert (checked.targets, checked.question_for("Trams")) == ([TARGET, "trams"], trams)

    description, arrays = modelfile.read(path)
    del description["trained_on"]  # as an older file has it
    modelfile.write(older := tmp_path / "older.safetensors", description, arrays)
    for file in (path, older):
        started = applying.to_targets(workspace, model_files.check(workspace.config, file), ["buses"])
        finish(started.run.job_id)
        with workspace.db.read() as session:
            [found] = predictions.get(session, started.run.id, 1, [1]).values()
        assert found == pytest.approx(model.predict_proba(["More buses, please"], buses)[0], abs=0.02)
    assert "Name one with --target" in stancelab("apply", older, csv_file("text", ["Hi"]), fails=True)


def test_a_file_with_no_correction_is_asked_the_hypotheses_that_the_library_asks(model_file, workspace):
    claim = "the tax is fair"
    path = model_file(questions=[], corrected=[], target=claim)
    assert model_files.check(workspace.config, path).questions == [Question(claim, *TEMPLATES["claim"])]
