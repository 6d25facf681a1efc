"""Several workers on one pass over a target's texts. Their steps are taken in turn here, one chunk each."""

from itertools import count
from random import Random

import numpy as np
import pytest
from sqlalchemy import select

from app.jobs import context, routing, sweeping
from app.jobs.context import Work
from app.jobs.methods.base import RunPredictor
from app.jobs.model_process import do_step
from app.jobs.sizes import CHUNK_CHARACTERS, chunked
from app.jobs.steps import reading
from app.jobs.steps import scoring as steps
from app.services import activity
from app.services.models import scoring
from db import chunks
from db.corpus import texts
from db.modelling import predictions, totals
from db.models import Job, Prediction
from tests.support.trials import start_run

TEXTS = 120


@pytest.fixture(autouse=True)
def _short_steps(monkeypatch):
    monkeypatch.setattr(sweeping, "STEP_SECONDS", 0)
    monkeypatch.setattr(steps, "CHUNK", 10)
    monkeypatch.setattr(RunPredictor, "chunk_size", 5)


@pytest.fixture
def step(workspace):
    def take(job):
        do_step(workspace, job.id, activity.get(workspace, job.id).ticket)
        return activity.get(workspace, job.id)

    return take


@pytest.fixture
def helper(workspace):
    numbers = count()

    def add(job):
        with workspace.db.write() as session:
            return routing.add_help(session, session.get_one(Job, job.id), f"worker {next(numbers)}")

    return add


@pytest.fixture
def scored(workspace):
    """The active model's predictions, in the fixed random order, with None where there is none."""

    def read():
        run_id = active_run(workspace)
        with workspace.db.read() as session:
            ids = [item.text_id for item in texts.sample(session, 1, 1000)]
            found = predictions.get(session, run_id, 1, ids)
        return [found.get(text_id) for text_id in ids]

    return read


def active_run(workspace):
    models = scoring.coverage(workspace, 1).models
    return (models.trained or models.instant or models.zero_shot).id


def request(workspace):
    return scoring.request(workspace, scoring.coverage(workspace, 1), again=True)


@pytest.mark.parametrize(
    ("model", "database"), [("instant", "postgresql"), ("run", "sqlite")], indirect=["database"]
)
def test_helpers_give_what_one_worker_does(model, workspace, corpus, step, helper, finish, scored):
    corpus(TEXTS + 60 * (model == "run"))
    job = (
        activity.get(workspace, start_run(workspace, epochs=1).job_id)
        if model == "run"
        else request(workspace)
    )
    while not (job := step(job)).sweep:
        assert job.status == "running", job.message
    helpers, fractions = [helper(job), helper(job)], []
    while job.status == "running":
        fractions.append(job.fraction)
        helpers, job = [step(one) for one in helpers], step(job)
    assert (job.status, job.sweep) == ("done", None), job.message
    assert {step(one).status for one in helpers} == {"done"}
    assert fractions == sorted(fractions) and len(fractions) <= 7  # of 12 or more chunks
    shared = scored()

    with workspace.db.write() as session:
        for prediction in session.scalars(select(Prediction)).all():
            session.delete(prediction)
        session.flush()
        totals.store(session, active_run(workspace), 1)
    finish(request(workspace).id)
    assert np.allclose(shared, scored(), atol=0.02)


@pytest.mark.both_databases
def test_what_is_scored_is_a_prefix_however_slow_or_dead_the_workers(workspace, corpus, step, helper, scored):
    corpus(TEXTS, labelled=0)
    job, random, holding, held_back = step(request(workspace)), Random(0), {}, 0
    run_id = scoring.coverage(workspace, 1).models.active_run.id
    workers = [job, helper(job), helper(job), helper(job)]
    for _ in range(300):
        turn = random.randrange(len(workers))
        work = Work(workspace, workers[turn])
        if turn not in holding:
            if claimed := sweeping.Sweep(work, job.id, job.sweep["id"])._claim():
                holding[turn] = claimed[0]
        elif turn and random.random() < 0.2:
            activity.cancel(workspace, workers[turn].id)
            workers[turn] = helper(job)
            del holding[turn]
        else:
            chunk = holding.pop(turn)
            made = chunks.Predicted(run_id, 1, chunk.text_ids, [[1, 0, 0]] * len(chunk.text_ids), None)
            before = activity.get(workspace, job.id).sweep["done"]
            with workspace.db.write() as session:
                chunks.finish(session, session.get_one(Job, job.id), chunk.number, [made])
            done = activity.get(workspace, job.id).sweep["done"]
            assert [found is not None for found in scored()] == [n < done for n in range(TEXTS)]
            held_back += done == before
            if done == TEXTS:
                break
    assert held_back and None not in scored()


@pytest.mark.both_databases
def test_one_cancel_stops_the_helpers_and_resuming_loses_nothing(
    workspace, corpus, step, helper, finish, scored
):
    corpus(TEXTS, labelled=0)
    job = step(request(workspace))
    helping = step(helper(job))
    assert [one.id for one in activity.active(workspace)] == [job.id]
    activity.cancel(workspace, job.id)
    assert activity.get(workspace, helping.id) is None
    do_step(workspace, helping.id, helping.ticket)
    assert scored().index(None) == 20
    activity.resume(workspace, job.id)
    assert step(job).sweep["done"] == 30
    finish(job.id)
    assert None not in scored()


def test_a_run_scores_texts_that_are_imported_behind_its_sweep(workspace, corpus, step, finish, scored):
    corpus(160)
    job = activity.get(workspace, start_run(workspace, epochs=1).job_id)
    while not job.sweep or job.sweep["done"] < 40:
        job = step(job)
    corpus(30, labelled=0)
    finish(job.id)
    assert len(scored()) == 190 and None not in scored()


def test_a_chunk_of_long_texts_ends_with_the_one_that_fills_it():
    bodies = ["a", "b" * CHUNK_CHARACTERS, "c", "d", "e", "f"]
    items = [texts.Item(n, body, *[None] * 11) for n, body in enumerate(bodies)]
    assert [[item.text_id for item in chunk] for chunk in chunked(items, 3)] == [[0, 1], [2, 3, 4], [5]]


def test_the_progress_bar_never_goes_back_while_a_run_reads_its_texts(workspace, corpus, step, monkeypatch):
    monkeypatch.setattr(reading, "STEP_SECONDS", 0)
    monkeypatch.setattr(reading, "chunked", lambda items, most: chunked(items, 10))
    monkeypatch.setattr(context, "_REPORT_SECONDS", 0)
    shown, report = [], Work.report
    monkeypatch.setattr(Work, "report", lambda work, *said: shown.append(said) or report(work, *said))
    corpus(TEXTS)
    job = start_run(workspace, 1).job
    for _ in range(6):
        step(job)
    fractions = [fraction for message, fraction in shown if message == "Reading texts"]
    assert fractions == sorted(fractions) and len(set(fractions)) > 2
