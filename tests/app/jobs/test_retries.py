"""A restarted database, a full disk, too little memory and a garbled cache: a clear message, and recovery."""

import resource
import sys
from contextlib import suppress
from functools import partial
from random import Random

import psutil
import pytest

from app.errors import describe
from app.jobs import runner, workflow
from app.services import activity, workers
from app.services.labels import suggestions
from app.services.models import scoring, training
from tests.support.rig import model_processes, until
from tests.support.trials import ROUNDS, start_run

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="limits another process")
UNLIMITED = (resource.RLIM_INFINITY, resource.RLIM_INFINITY)


@pytest.mark.postgresql
def test_a_run_its_worker_and_its_command_outlast_a_crash_of_the_database(
    workspace, corpus, cluster, rig, start_worker
):
    corpus(150)
    worker = start_worker()
    rig.joined(worker)
    command = rig.command("train", "--preset", "cpu")
    until(lambda: training.history(workspace, 1) and training.losses(workspace, 1), "the training begins")
    cluster.stop("immediate")
    until(lambda: "database server is lost" in rig.said(worker), "the worker says so")
    until(lambda: "Waiting up to a minute" in rig.said(command), "the command says so")
    cluster.start()
    assert command.wait() == 0, rig.said(command)
    assert rig.run(1).job.worker == rig.joined(worker).id
    assert "back at work" in rig.said(worker) and "Traceback" not in rig.said(worker) + rig.said(command)


@on_linux
def test_a_worker_waits_out_a_full_disk(workspace, corpus, rig, start_worker):
    corpus(150)
    worker, run = start_worker(), start_run(workspace, epochs=3)
    until(lambda: rig.run(run.id).round is not None, "the teacher is trained")
    with workspace.db.write():
        [model] = model_processes(worker.pid)
        model.rlimit(resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))  # no write succeeds
    assert "The disk is full" in until(lambda: workers.trouble(workspace, rig.run(run.id).job), "it says so")
    model.rlimit(resource.RLIMIT_FSIZE, UNLIMITED)
    run = rig.ended(run.id)
    assert (run.job.status, run.round) == ("done", ROUNDS)
    until(lambda: not workers.members(workspace)[0].trouble, "it stops saying so")


@on_linux
def test_too_little_memory_is_named_and_the_job_can_be_tried_again(
    workspace, corpus, rig, finish, monkeypatch
):
    corpus(30)
    monkeypatch.setenv("MALLOC_ARENA_MAX", "1")  # or the command's own threads would use up the limit
    limit = partial(resource.setrlimit, resource.RLIMIT_AS, (500_000_000, resource.RLIM_INFINITY))
    command = rig.command("predict", preexec_fn=limit)
    assert command.wait() == 1
    assert "memory" in rig.said(command).splitlines()[-1] and "Traceback" not in rig.said(command)
    job = activity.find(workspace, scoring.coverage(workspace, 1).key)
    assert job.status == "failed"
    activity.resume(workspace, job.id)
    finish(job.id)


@pytest.mark.parametrize("error", [MemoryError(), RuntimeError("can't start new thread")])
def test_too_little_memory_is_named_outside_the_model_process_too(error):
    assert "too little memory" in describe(error)


def test_a_model_process_that_keeps_being_killed_fails_its_job_and_no_other(
    workspace, corpus, rig, start_worker
):
    corpus(30)
    worker, job, killed = start_worker(), scoring.request(workspace, scoring.coverage(workspace, 1)), set()

    def has_failed():
        for model in model_processes(worker.pid):
            killed.add(model.pid)
            with suppress(psutil.NoSuchProcess):
                model.kill()
        return activity.get(workspace, job.id).status == "failed"

    until(has_failed, "the job fails")
    assert (activity.get(workspace, job.id).message, len(killed)) == (workflow.CRASHED, workflow.MOST_CRASHES)
    assert worker.poll() is None


def test_garbled_caches_and_queues_are_made_again(workspace, corpus, rig, start_worker, finish):
    corpus(60)
    finish(suggestions.read_ahead(workspace, 1).id)
    cache = workspace.folder("cache") / "cache.sqlite"
    cache.write_bytes(cache.read_bytes()[:4096] + Random(0).randbytes(50_000))
    (workspace.home / "queues.sqlite").write_bytes(Random(0).randbytes(50_000))
    (workspace.folder("logs") / "model.log").write_text("old\n" * runner.LOG_BYTES + "new\n")
    assert not any(card.probabilities for card in suggestions.next_cards(workspace, 1, 5))
    worker, job = start_worker(), suggestions.read_ahead(workspace, 1)
    until(lambda: activity.get(workspace, job.id).status == "done", "the texts are read again")
    assert all(card.probabilities for card in suggestions.next_cards(workspace, 1, 5))
    until(lambda: "The cache was damaged" in rig.said(worker), "the worker says so")
    log = workspace.folder("logs") / "model.log"
    until(lambda: log.stat().st_size <= runner.LOG_BYTES, "the log is cut")
    assert "old\nnew\n" in log.read_text()
