"""Asking for background jobs, watching them, and doing them when no worker will."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from contextvars import ContextVar
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from app.errors import UserError
from app.jobs import heartbeat
from app.jobs.heartbeat import Heartbeat
from app.jobs.retry import patiently
from app.jobs.runner import POLL_SECONDS
from app.machine import Device
from app.services.models.estimates import duration
from app.storage.workspace import Workspace
from app.terminal import say
from db import chunks, jobs
from db.engine.errors import BusyError, trouble
from db.models import Job

if TYPE_CHECKING:
    from app.jobs.workflow import Executor

ACTIVE = jobs.ACTIVE
_ABANDONED = "The command that was doing this was stopped."
_kept: ContextVar["_Command | None"] = ContextVar("kept", default=None)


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
        found = jobs.active(session)
    owned = [job for job in found if job.owner]
    living = {one.id for one in heartbeat.living(workspace)} if owned else set()
    orphans = [job for job in owned if job.owner not in living]
    for orphan in orphans:
        # A page must not wait for an import to say this.
        with suppress(BusyError), workspace.db.write(wait=POLL_SECONDS) as session:
            if job := jobs.held(session, orphan.id, orphan.ticket):
                jobs.fail(job, _ABANDONED)
    return [job for job in found if job not in orphans and job.kind != "help"]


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
                    session.delete(helping)  # so that its worker offers again if the job is resumed


def resume(workspace: Workspace, job_id: int) -> None:
    """Go on from the checkpoint of a job that is paused, cancelled or failed."""
    with workspace.db.write() as session:
        job = session.get(Job, job_id)
        if job and job.status in ("paused", "cancelled", "failed"):
            jobs.queue(job)


@contextmanager
def keeping_the_model(workspace: Workspace) -> Iterator[None]:
    """Around a loop over targets: every `attending` within shares one model process, which takes seconds to
    start. Nothing starts until there is a job."""
    with _command(workspace) as command:
        before = _kept.set(command)
        try:
            yield
        finally:
            _kept.reset(before)


@contextmanager
def _command(workspace: Workspace) -> Iterator["_Command"]:
    kept = _kept.get()
    with ExitStack() as ending:
        yield kept if kept and kept.workspace is workspace else _Command(workspace, ending)


@contextmanager
def attending(workspace: Workspace, watch: Callable[[Job], object]) -> Iterator[Callable[[int], None]]:
    """Gives a command a function that waits for a job to be done, and raises if it ends in any other way."""
    with _command(workspace) as command:
        yield partial(command.see_through, watch)


@contextmanager
def attending_alone(
    workspace: Workspace, watch: Callable[[Job], object]
) -> Iterator[tuple[str, Callable[[int], None]]]:
    """Like `attending`, and with the owner under which to queue a job that no worker may take."""
    with _command(workspace) as command:
        yield command.me.id, partial(command.see_through, watch)


class _Command:
    """Watches the workers do its job. While there is none, it is a worker itself, for that job alone."""

    def __init__(self, workspace: Workspace, ending: ExitStack) -> None:
        self.workspace, self._ending = workspace, ending
        self._has_waited = False

    @cached_property
    def me(self) -> Heartbeat:
        """Only once there is a job, so that a command that has none writes nothing."""
        me = Heartbeat(self.workspace, "command", Device())
        me.join()
        self._ending.callback(me.leave)
        return me

    @cached_property
    def _executor(self) -> "Executor":
        from app.jobs.workflow import Executor  # pages and most commands can do without DBOS

        return self._ending.enter_context(closing(Executor(self.workspace, self.me)))

    def see_through(self, watch: Callable[[Job], object], job_id: int) -> None:
        try:
            while patiently(lambda: self._look(watch, job_id), self._waiting):
                pass
        except KeyboardInterrupt:
            cancel(self.workspace, job_id)
            raise
        job = patiently(lambda: get(self.workspace, job_id))
        if job and job.status != "done":
            raise UserError(job.message or f"The job was {job.status} from the app.")

    def _look(self, watch: Callable[[Job], object], job_id: int) -> bool:
        """False once the job has ended."""
        job = get(self.workspace, job_id)
        if job and (job.status, job.message) == ("failed", _ABANDONED) and job.owner == self.me.id:
            resume(self.workspace, job_id)  # this command was only frozen, or out of touch
            return True
        if job is None or job.status not in ACTIVE:
            return False
        watch(job)
        if job.owner == self.me.id:
            if not self._executor.is_running(job.ticket):
                # DBOS refuses a thread with an event loop, as a notebook's.
                with ThreadPoolExecutor() as thread:
                    thread.submit(self._executor.dispatch).result()
            self._executor.wait(POLL_SECONDS)
            if error := self._executor.error:  # a worker would wait for ever, but someone waits for a command
                raise error
        elif any(
            one.id == job.owner if job.owner else one.role != "command"
            for one in heartbeat.living(self.workspace, self.me.id)
        ):
            time.sleep(POLL_SECONDS)
        else:
            self._adopt(job)
        return True

    def _adopt(self, seen: Job) -> None:
        refusal = None
        try:
            if seen.kind == "train":
                self.me.share_models()
        except UserError as error:
            refusal = str(error)
        with self.workspace.db.write() as session:
            if job := jobs.held(session, seen.id, seen.ticket):
                jobs.queue(job, self.me.id)
                if refusal:
                    jobs.fail(job, refusal)

    def _waiting(self, error: Exception) -> None:
        if trouble(error) != "rebuilt" and not self._has_waited:
            self._has_waited = True
            say("The database cannot be reached. Waiting up to a minute for it.")
