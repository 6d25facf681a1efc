"""The worker: it hands waiting jobs to DBOS, which runs their steps and resumes them after a crash."""

import logging
import os
import signal
import sqlite3
import time
from contextlib import closing
from typing import NoReturn

from dbos import DBOS, DBOSPortableJSONSerializer, SetWorkflowID
from filelock import Timeout
from sqlalchemy import URL
from sqlalchemy.exc import DatabaseError

from app.config import load_config
from app.errors import UserError, describe
from app.jobs import lifeline
from app.jobs.kinds import KINDS, QUEUES
from app.jobs.runner import POLL_SECONDS, Runner
from app.workspace import Workspace
from db import jobs

# DBOS resumes only the workflows of its own version. Change this only with `_run_job`'s steps.
_WORKFLOW_VERSION = "1"
_runners: dict[str, Runner] = {}


@DBOS.step(name="step")
def _step(queue: str, job_id: int, ticket: str) -> bool:
    return _runners[queue].step(job_id, ticket)


@DBOS.workflow(name="job", max_recovery_attempts=20)
def _run_job(queue: str, job_id: int, ticket: str) -> None:
    while _step(queue, job_id, ticket):
        pass


def work(workspace: Workspace, *, wait: bool = False) -> NoReturn:
    """Run until stopped. With `wait`, stand by while another worker has the workspace."""
    lock = workspace.lock("worker")
    try:
        lock.acquire(timeout=-1 if wait else 2)  # pages take the lock for a moment to see if it is held
    except Timeout:
        raise UserError("A worker is already running on this workspace.") from None
    # Stopping is the same as crashing: the step in hand starts again from its checkpoint.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: os._exit(0))
    _runners.update({name: Runner(workspace) for name in QUEUES})
    _launch(workspace)
    while True:
        try:
            _dispatch(workspace)
        except DatabaseError as error:
            logging.getLogger(__name__).warning(describe(error))
            time.sleep(5)
        for runner in _runners.values():
            runner.rest()
        time.sleep(POLL_SECONDS)


def _launch(workspace: Workspace) -> None:
    path = workspace.home / "queues.sqlite"
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA journal_mode=WAL")
    DBOS(
        config={
            "name": "stancelab",
            "system_database_url": URL.create("sqlite", database=str(path)).render_as_string(),
            "application_version": _WORKFLOW_VERSION,
            "executor_id": "local",
            "serializer": DBOSPortableJSONSerializer(),
            "enable_otlp": False,
            "log_level": "WARNING",
        }
    )
    DBOS.launch()
    for name in QUEUES:
        DBOS.register_queue(name, worker_concurrency=1, polling_interval_sec=POLL_SECONDS)


def _dispatch(workspace: Workspace) -> None:
    with workspace.db.read() as session:
        waiting = [job for job in jobs.active(session) if job.owner is None]
    for job in waiting:
        workflow = DBOS.get_workflow_status(job.ticket)
        if workflow is None:
            name = KINDS[job.kind].queue
            queue = DBOS.retrieve_queue(name)
            assert queue
            with SetWorkflowID(job.ticket):  # so that a ticket is never queued twice
                queue.enqueue(_run_job, name, job.id, job.ticket)
        elif workflow.status not in ("ENQUEUED", "PENDING"):
            with workspace.db.write() as session:
                if stranded := jobs.held(session, job.id, job.ticket):
                    stranded.status, stranded.message = "failed", "The worker could not finish this job."


if __name__ == "__main__":
    lifeline.hold()
    work(Workspace(load_config()), wait=True)
