from collections import Counter

import numpy as np
import pytest
from sqlalchemy import delete, select

from app.jobs.methods.distilled import _held_out
from app.models import distilled
from app.models.plain_instant import PlainInstant
from app.services.corpus import deleting, targets
from app.services.models import distilling, model_files, scoring, training
from app.services.results import shares
from db.corpus import texts
from db.corpus.texts import Item
from db.modelling import predictions, runs
from db.models import Prediction
from stance_engine import EngineError
from stance_engine.backbone import hub
from stance_engine.backbone.cache import Readings
from stance_engine.backbone.catalogue import ENGLISH_STUDENT
from stance_engine.models import scores
from stance_engine.models.distilled import DistilledModel
from stance_engine.training import distillation

TARGETS = ("a car-free city centre", "cycling")


@pytest.fixture
def encoder(lacking, monkeypatch):
    """Before `home`, which goes offline."""
    monkeypatch.setattr(distillation, "MOST_EPOCHS", 2)
    monkeypatch.setattr(distillation, "HELD_OUT_EVERY", 3)
    try:
        hub.download(ENGLISH_STUDENT, lambda done, total: None)
    except EngineError as error:
        lacking(str(error))


@pytest.fixture
def corpus(encoder, with_model, stancelab, csv_file, demo_rows, workspace):
    """150 texts for two targets. The first has 12 labels."""
    rows = [(number, text, stance if n < 12 else "") for n, (number, text, stance) in enumerate(demo_rows)]
    stancelab("import", csv_file("id,text,stance", *rows), "--target", TARGETS[0])
    stancelab("import", csv_file("id,text", *(row[:2] for row in rows)), "--target", TARGETS[1])


def test_one_pass_labels_every_target_and_the_export_says_who_answered(
    corpus, workspace, finish, exported, monkeypatch
):
    scoring.choose(workspace, 2, "zero-shot")
    run = distilling.start(workspace, distilling.Request([1, 2], set_size=100, pass_on=0.25))
    read, predict = Counter(), DistilledModel.predict
    monkeypatch.setattr(
        DistilledModel, "predict", lambda self, texts: read.update(texts) or predict(self, texts)
    )
    finish(run.job_id)

    assert max(read.values()) == 1
    for name, teacher in zip(TARGETS, ("instant", "zero-shot"), strict=True):
        models = Counter(model for target, model in exported("target", "model") if target == name)
        assert set(models) == {run.name, teacher}
        assert 100 < models[teacher] < 150
    assert Counter(exported("source"))[("analyst",)] == 12
    assert len(distilling.verdicts(workspace, run.id)) == 2
    assert model_files.trained(workspace, 1) == []
    with workspace.db.read() as session:  # the next student's teacher has learned from the labels
        assert distilled.teacher_of(session, 2, workspace.backbone).name == "zero-shot+transfer"


def test_a_student_answers_as_before_for_the_target_that_is_left(corpus, workspace, finish):
    run = distilling.start(workspace, distilling.Request([1, 2], set_size=100))
    finish(run.job_id)

    def answers():
        with workspace.db.read() as session:
            query = select(Prediction.text_id).where(*its, Prediction.answered_by.is_(None))
            return predictions.get(session, run.id, 2, session.scalars(query).all())

    its = Prediction.run_id == run.id, Prediction.target_id == 2
    before = answers()
    said = deleting.carry_out(workspace, deleting.of_target(workspace, 1), "ana")
    assert f"serving other targets only: {run.name}" in " ".join(said)
    with workspace.db.write() as session:
        session.execute(delete(Prediction).where(*its, Prediction.text_id.in_(before)))
    finish(scoring.request(workspace, scoring.coverage(workspace, 2), again=True).id)
    after = answers()
    assert before and all(after[n] == pytest.approx(before[n], abs=0.01) for n in before)
    assert [verdict[:9] for verdict in distilling.verdicts(workspace, run.id)] == ["“cycling”"]


@pytest.mark.both_databases
def test_training_can_leave_the_rest_to_a_student_that_has_seen_no_audit_label(
    corpus, workspace, finish, stancelab, csv_file, demo_rows, exported, monkeypatch
):
    monkeypatch.setattr(distilled, "SET_SIZES", (50, 50))
    stancelab("import", csv_file("id,text,stance", *demo_rows[100:140]), "--target", TARGETS[0], "--audit")
    changes = {"rounds": 1, "teacher_epochs": 1, "pool_size": 10}
    run = training.start(workspace, training.Request([1], "cpu", changes, sources=[], distil=True))
    finish(run.job_id)
    student = distilling.ordered_by(workspace, run.job_id)
    finish(student.job_id)

    assert scoring.chosen(workspace, 1) == student.name
    assert set(exported("model", options=["--target", TARGETS[0]])) == {(run.name,), (student.name,)}
    with workspace.db.read() as session:
        assert runs.label_count(session, student.id) == 12
    assert shares.of(workspace, 1).predictor.run.name == student.name


@pytest.mark.parametrize(
    ("options", "words"),
    [((), "save no time"), (("--lesson", 3), "at least 100"), (("--lesson", 100, "--pass-on", 100), "100%")],
)
def test_a_student_that_makes_no_sense_is_refused(cars, stancelab, workspace, options, words):
    assert words in stancelab("distil", *options, fails=True)
    assert training.history(workspace, cars) == []


@pytest.mark.parametrize("campaigns", [[500], [500, 500], [1000]])
def test_the_exam_is_never_one_campaign_nor_empty(campaigns):
    groups = [group for group, size in enumerate(campaigns, 1) for _ in range(size)]
    blank = Item(0, "", "", 0, "open", *[None] * 8)
    items = [blank._replace(text_id=n, shuffle=n, group_id=g, group_shuffle=8) for n, g in enumerate(groups)]
    items += [blank._replace(text_id=n, shuffle=n) for n in range(len(groups), 1000)]
    assert 50 < len(_held_out(items)) <= 125


def test_the_teacher_of_an_older_student_answers_as_it_did(workspace, cars, bring, demo_rows):
    """The expected figures are those of release a49d435's instant model, on these made-up readings."""

    def read(examples):
        drawn = np.array(
            [np.random.default_rng(len(one.text)).normal(size=11) for one in examples], np.float32
        )
        return Readings(np.ones(len(examples), bool), scores.to_probabilities(drawn[:, :3], 1), drawn[:, 3:])

    bring([row[1:] for row in demo_rows[60:80]], header="text,stance")
    with workspace.db.read() as session:
        labelled, asked = texts.labelled(session, cars), list(texts.by_id(session, cars, [40]).values())
    definition = targets.definition(workspace, cars)
    said = PlainInstant(workspace, definition, labelled, read).predict_proba(definition, asked)
    assert said[0] == pytest.approx([0.033983, 0.435426, 0.530591], abs=1e-4)
