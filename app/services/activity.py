"""Asking for background jobs, watching them, and doing them when no worker will."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from typing import Any

from app.errors import UserError
from app.jobs import heartbeat
from app.jobs.heartbeat import Device, Heartbeat
from app.jobs.retry import patiently
from app.jobs.runner import POLL_SECONDS, Runner
from app.services.models.estimates import duration
from app.storage.workspace import Workspace
from app.terminal import say
from db import chunks, jobs
from db.engine.errors import BusyError, trouble
from db.models import Job

ACTIVE = jobs.ACTIVE
_ABANDONED = "The command that was doing this was stopped."


def worker_is_running(workspace: Workspace) -> bool:
    return any(one.role != "command" for one in heartbeat.living(workspace))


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
    wait: float | None = None,
) -> Job:
    """The job with this key, queued if it is new. With `again`, one that has ended starts afresh.

    Raises `BusyError` if it has had to `wait` that many seconds for an import.
    """
    job = find(workspace, key)
    if job and (job.status in ACTIVE or not again):
        return job
    with workspace.db.write() if wait is None else workspace.db.write(wait) as session:
        job = jobs.keyed(session, key)
        if job is None:
            return jobs.add(session, kind, params, key=key, target_id=target_id)
        if again and job.status not in ACTIVE:
            job.params, job.state, job.fraction = params, {}, 0.0
            chunks.end(session, job)
            jobs.queue(job)
        return job


def active(workspace: Workspace) -> list[Job]:
    """Queued and running jobs. One whose command was killed is marked as failed, and can be resumed."""
    with workspace.db.read() as session:
        found = [job for job in jobs.active(session) if job.kind != "help"]
    owned = [job for job in found if job.owner]
    living = {one.id for one in heartbeat.living(workspace)} if owned else set()
    orphans = [job for job in owned if job.owner not in living]
    for orphan in orphans:
        # A page must not wait for an import to say this.
        with suppress(BusyError), workspace.db.write(wait=POLL_SECONDS) as session:
            if job := jobs.held(session, orphan.id, orphan.ticket):
                job.status, job.message = "failed", _ABANDONED
    return [job for job in found if job not in orphans]


def status_line(job: Job) -> str:
    left = f", {duration(job.seconds_left)} left" if job.seconds_left is not None and job.message else ""
    return (job.message or ("Starting" if job.status == "running" else "Waiting for its turn")) + left


def cancel(workspace: Workspace, job_id: int) -> None:
    with workspace.db.write() as session:
        job = session.get(Job, job_id)
        if job and job.status in (*ACTIVE, "paused"):
            job.status, job.message, job.seconds_left = "cancelled", "", None
            for helping in jobs.active(session, "help"):
                if helping.params["job"] == job_id:
                    helping.status = "cancelled"


def resume(workspace: Workspace, job_id: int) -> None:
    """Go on from the checkpoint of a job that is paused, cancelled or failed."""
    with workspace.db.write() as session:
        job = session.get(Job, job_id)
        if job and job.status in ("paused", "cancelled", "failed"):
            jobs.queue(job)


@contextmanager
def attending(workspace: Workspace, watch: Callable[[Job], object]) -> Iterator[Callable[[int], None]]:
    """Gives a function that sees a job through: by watching the workers or, without any, by doing it."""
    runner = Runner(workspace, watch)

    @cache
    def say_once(line: str) -> None:
        say(line)

    def waiting(error: Exception) -> None:
        if trouble(error) != "rebuilt":
            say_once("The database cannot be reached. Waiting up to a minute for it.")

    @cache
    def me() -> Heartbeat:
        """Only once there is a job, so that a command that has none writes nothing."""
        joined = Heartbeat(workspace, "command", Device())
        joined.join()
        ending.callback(joined.leave)
        ending.callback(runner.stop)
        return joined

    def see_through(job_id: int) -> None:
        try:
            while patiently(lambda: _attend(workspace, job_id, me(), runner, watch), waiting):
                pass
        except KeyboardInterrupt:
            cancel(workspace, job_id)
            raise
        job = patiently(lambda: get(workspace, job_id))
        if job and job.status != "done":
            raise UserError(job.message or f"The job was {job.status} from the app.")

    with ExitStack() as ending:
        yield see_through


def _attend(
    workspace: Workspace, job_id: int, me: Heartbeat, runner: Runner, watch: Callable[[Job], object]
) -> bool:
    """A moment of seeing a job through. False once it has ended."""
    job = get(workspace, job_id)
    if job and job.owner == me.id and (job.status, job.message) == ("failed", _ABANDONED):
        resume(workspace, job_id)  # this command was only frozen, or out of touch
        return True
    if job is None or job.status not in ACTIVE:
        return False
    watch(job)
    if job.owner == me.id:
        runner.step(job.id, job.ticket)
    elif any(
        one.id == job.owner if job.owner else one.role != "command"
        for one in heartbeat.living(workspace, me.id)
    ):
        time.sleep(POLL_SECONDS)
    else:
        _take(workspace, job, me)
    return True


def _take(workspace: Workspace, seen: Job, me: Heartbeat) -> None:
    refusal = None
    try:
        if seen.kind == "train":
            me.share_models()
    except UserError as error:
        refusal = str(error)
    with workspace.db.write() as session:
        if job := jobs.held(session, seen.id, seen.ticket):
            jobs.queue(job, me.id)
            if refusal:
                job.status, job.message = "failed", refusal
