"""Asking for background jobs, watching them, and doing them when no worker will."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any
from uuid import uuid4

from app.errors import UserError
from app.jobs.runner import POLL_SECONDS, Runner
from app.services.estimates import duration
from app.workspace import Workspace
from db import jobs
from db.models import Job

ACTIVE = jobs.ACTIVE


def worker_is_running(workspace: Workspace) -> bool:
    return workspace.is_held("worker")


def find(workspace: Workspace, key: str) -> Job | None:
    with workspace.db.read() as session:
        return jobs.keyed(session, key)


def get(workspace: Workspace, job_id: int) -> Job | None:
    with workspace.db.read() as session:
        return session.get(Job, job_id)


def request(
    workspace: Workspace,
    kind: str,
    key: str,
    params: dict[str, Any],
    target_id: int | None = None,
    *,
    again: bool = False,
) -> Job:
    """The job with this key, queued if it is new. With `again`, one that has ended starts afresh."""
    job = find(workspace, key)
    if job and (job.status in ACTIVE or not again):
        return job
    with workspace.db.write() as session:
        job = jobs.keyed(session, key)
        if job is None:
            return jobs.add(session, kind, params, key=key, target_id=target_id)
        if again and job.status not in ACTIVE:
            job.params, job.state, job.fraction = params, {}, 0.0
            jobs.queue(job)
        return job


def active(workspace: Workspace) -> list[Job]:
    """Queued and running jobs. One whose command was killed is marked as failed, and can be resumed."""
    with workspace.db.read() as session:
        found = jobs.active(session)
    orphans = [job for job in found if job.owner and not workspace.is_held(job.owner)]
    for orphan in orphans:
        with workspace.db.write() as session:
            if job := jobs.held(session, orphan.id, orphan.ticket):
                job.status, job.message = "failed", "The command that was doing this was stopped."
    return [job for job in found if job not in orphans]


def status_line(job: Job) -> str:
    left = f", {duration(job.seconds_left)} left" if job.seconds_left is not None and job.message else ""
    return (job.message or ("Starting" if job.status == "running" else "Waiting for its turn")) + left


def cancel(workspace: Workspace, job_id: int) -> None:
    with workspace.db.write() as session:
        job = session.get(Job, job_id)
        if job and job.status in (*ACTIVE, "paused"):
            job.status, job.message, job.seconds_left = "cancelled", "", None


def resume(workspace: Workspace, job_id: int) -> None:
    """Go on from the checkpoint of a job that is paused, cancelled or failed."""
    with workspace.db.write() as session:
        job = session.get(Job, job_id)
        if job and job.status in ("paused", "cancelled", "failed"):
            jobs.queue(job)


@contextmanager
def attending(workspace: Workspace, watch: Callable[[Job], object]) -> Iterator[Callable[[int], None]]:
    """Gives a function that sees a job through: by watching the worker or, without one, by doing it."""
    owner, runner = f"command-{uuid4().hex}", Runner(workspace, watch)

    def see_through(job_id: int) -> None:
        try:
            while (job := get(workspace, job_id)) and job.status in ACTIVE:
                watch(job)
                if job.owner == owner:
                    runner.step(job.id, job.ticket)
                elif workspace.is_held(job.owner or "worker"):
                    time.sleep(POLL_SECONDS)
                else:
                    with workspace.db.write() as session:
                        if unattended := jobs.held(session, job.id, job.ticket):
                            jobs.queue(unattended, owner)
        except KeyboardInterrupt:
            cancel(workspace, job_id)
            raise
        if job and job.status != "done":
            raise UserError(job.message or f"The job was {job.status} from the app.")

    lock = workspace.lock(owner)
    try:
        with lock:
            yield see_through
    finally:
        runner.stop()
        (workspace.folder("locks") / f"{owner}.lock").unlink(missing_ok=True)
