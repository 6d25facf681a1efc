"""The workflow on real DBOS queues, in this process. A stand-in for the model process notes each step."""

import asyncio
import sqlite3
import threading
from contextlib import ExitStack, closing, redirect_stderr

import pytest
from dbos import DBOS

from app.errors import UserError
from app.jobs import queues, retry, workflow
from app.jobs.heartbeat import Heartbeat
from app.jobs.retry import TransientError
from app.jobs.runner import CrashError, Runner
from app.machine import Device
from app.services import activity
from db import chunks, jobs
from db.models import Job
from tests.support.rig import until


@pytest.fixture
def steps(workspace, monkeypatch):
    """The name of the job at each attempt. A job's `plan` says how each of its attempts ends."""
    taken = []
    errors = {
        "crash": CrashError(),
        "away": TransientError("It is away.", brief=True),
        "full": TransientError("It is full.", brief=False),
    }

    def step(_runner, job_id, ticket):
        assert DBOS.workflow_id == ticket
        with workspace.db.write() as session:
            job = session.get_one(Job, job_id)
            name, plan = job.params.get("name", job.kind), job.params.get("plan", ["failed"])
            ending = plan[min(taken.count(name), len(plan) - 1)]
            taken.append(name)
            if ending in errors:
                raise errors[ending]
            job.status = ending

    monkeypatch.setattr(Runner, "step", step)
    monkeypatch.setitem(workflow._STEP, "max_interval_seconds", 0.01)
    return taken


@pytest.fixture
def add(workspace):
    def job(name, *plan, kind="score", owner=None):
        with workspace.db.write() as session:
            return jobs.add(session, kind, {"name": name, "plan": plan}, owner=owner).id

    return job


@pytest.fixture
def work_until(workspace, steps):
    """Does what a worker's loop does, until the check holds."""
    with ExitStack() as ending:
        me = Heartbeat(workspace, "worker", Device())
        me.join()
        ending.callback(me.leave)
        executor = ending.enter_context(closing(workflow.Executor(workspace, me)))
        yield lambda check: until(lambda: executor.dispatch() or check(), "the worker gets there")


@pytest.fixture
def status(workspace):
    return lambda job_id: activity.get(workspace, job_id).status


def test_long_jobs_take_turns_but_runs_train_one_at_a_time(add, steps, work_until, status, workspace):
    plan = ("running", "running", "done")
    both = [add("a", *plan), add("b", *plan)]
    work_until(lambda: {*map(status, both)} == {"done"})
    assert "".join(steps) == "ababab"
    both = [add("c", *plan, kind="train"), add("d", *plan, kind="train")]
    work_until(lambda: {*map(status, both)} == {"done"})
    assert "".join(steps[6:]) == "cccddd"


def test_only_crashes_use_up_a_steps_attempts(add, steps, work_until, status, workspace, capsys):
    patient = add("patient", "crash", *["away"] * 5, "crash", "running", "crash", "crash", "done")
    work_until(lambda: status(patient) == "done" and not activity.active(workspace))
    assert len(steps) == 11
    assert capsys.readouterr().err == "It is away.\nThe worker is back at work.\n"
    doomed = add("doomed", "crash")
    work_until(lambda: status(doomed) == "failed")
    assert steps.count("doomed") == workflow.MOST_CRASHES


def test_an_idle_worker_helps_through_a_queue_and_does_not_repeat_a_failure(
    add, steps, work_until, status, workspace, capsys
):
    led, own = add("led", owner="a command"), add("own", "running", "running", "done")
    with workspace.db.write() as session:
        job = session.get_one(Job, led)
        job.worker = job.owner
        chunks.begin(session, job, {"target": 1}, 10_000)
    work_until(lambda: "cannot help with the scoring" in capsys.readouterr().err)
    assert [one.queue_name for one in DBOS.list_workflows()] == ["long", "help"]
    later = add("later", "done", kind="map")
    work_until(lambda: status(later) == "done")
    assert steps == ["own", "own", "own", "help", "later"] and status(own) == "done"
    with workspace.db.read() as session:
        assert [job.id for job in jobs.active(session)] == [led]


def test_a_workflow_that_dbos_has_dropped_is_replaced(add, steps, work_until, status, monkeypatch):
    monkeypatch.setattr(workflow, "_START_SECONDS", 0.2)
    dropped = []
    with monkeypatch.context() as patch:
        patch.setattr("dbos._queue.execute_dequeued_workflow", lambda *_: dropped.append(True))
        job = add("a", "done")
        work_until(lambda: dropped)
    work_until(lambda: status(job) == "done")


def test_deleted_queues_are_filled_again_from_the_jobs(add, work_until, status, workspace, monkeypatch):
    monkeypatch.setattr(queues, "_CHECK_SECONDS", 0)
    work_until(lambda: True)
    (workspace.home / "queues.sqlite").unlink()
    job = add("a", "done")
    work_until(lambda: status(job) == "done")
    with closing(sqlite3.connect(workspace.home / "queues.sqlite")) as file:
        assert file.execute("SELECT queue_name FROM workflow_status").fetchall() == [("long",)]


def test_a_command_does_only_its_own_jobs_and_leaves_no_thread(add, steps, status, workspace):
    before = set(threading.enumerate())
    other = add("other", "done")
    with activity.attending(workspace, lambda job: None) as see_through:
        see_through(add("first", "crash", "running", "done"))
        see_through(add("second", "done", kind="rank"))
    assert steps == ["first"] * 3 + ["second"] and status(other) == "queued"
    until(lambda: set(threading.enumerate()) <= before, "its threads end")


def test_a_command_can_follow_one_whose_output_has_been_closed(add, steps, workspace, tmp_path):
    for name in "ab":
        command = activity.attending(workspace, lambda job: None)
        with (tmp_path / name).open("w") as output, redirect_stderr(output), command as see_through:
            see_through(add(name, "done"))
    assert steps == ["a", "b"]


def test_a_command_works_inside_an_event_loop(add, steps, workspace):
    async def notebook():
        with activity.attending(workspace, lambda job: None) as see_through:
            see_through(add("a", "done"))

    asyncio.run(notebook())
    assert steps == ["a"]


@pytest.mark.parametrize("error", ["full", "away"])
def test_a_command_gives_up_where_a_worker_would_wait(
    error, add, steps, status, workspace, monkeypatch, capsys
):
    monkeypatch.setattr(retry, "PATIENCE_SECONDS", 0.1)
    monkeypatch.setattr(retry, "_PAUSE_SECONDS", 0.1)
    job = add("a", error)
    with (
        pytest.raises(UserError, match=error),
        activity.attending(workspace, lambda job: None) as see_through,
    ):
        see_through(job)
    assert ("Waiting up to a minute" in capsys.readouterr().err) == (error == "away")
    assert activity.active(workspace) == [] and status(job) == "failed"
