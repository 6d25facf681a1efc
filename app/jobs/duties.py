"""What a worker does: it hands waiting jobs to DBOS's queues, does those it is dealt, and helps when idle."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import partial

from dbos import DBOS, SetWorkflowID, WorkflowStatus

from app.jobs import heartbeat, queues, routing
from app.jobs.heartbeat import Heartbeat
from app.jobs.kinds import GPU_QUEUE, QUEUES
from app.jobs.retry import tell
from app.jobs.runner import POLL_SECONDS, Runner
from app.storage.workspace import Workspace
from db import jobs
from db.models import Job

_RETRY_SECONDS = 3
_CHECK_SECONDS = 3
_TIDY_SECONDS = 60
# How long DBOS may take from dealing this worker a job to starting it.
_START_SECONDS = 30


def begin(workspace: Workspace, me: Heartbeat) -> None:
    global _duties
    _duties = _Duties(workspace, me)

    def repeat(do: Callable[[], None], seconds: float) -> None:
        while True:
            with suppress(Exception):
                _duties.minding(do.__name__, do)
            time.sleep(seconds)

    _duties.queues.launch()
    for part in ((_duties.dispatch, POLL_SECONDS), (_duties.help, 1), (_duties.tidy, _TIDY_SECONDS)):
        threading.Thread(target=repeat, args=part, daemon=True).start()


@DBOS.step(name="step")
def _step(queue: str, job_id: int, ticket: str) -> bool:
    return _duties.step(queue, job_id, ticket)


@DBOS.workflow(name="job")
def _run_job(queue: str, job_id: int, ticket: str) -> None:
    _duties.holding[ticket] = queue
    try:
        while _step(queue, job_id, ticket):
            pass
    finally:
        del _duties.holding[ticket]


class _Duties:
    def __init__(self, workspace: Workspace, me: Heartbeat) -> None:
        self._workspace, self._me = workspace, me
        listened = [*QUEUES, GPU_QUEUE] if me.device.gpu else QUEUES
        self.runners = {name: Runner(workspace, partial(self._watch, name)) for name in listened}
        self.queues = queues.Queues(workspace, me.id, listened)
        self._checked = time.monotonic()  # when the queues' file last was
        self.holding: dict[str, str] = {}  # the queue of each ticket that is being worked on here
        self._unstarted: dict[str, float] = {}
        self._shunned: set[str] = set()  # sweeps that this worker has failed at, or found nothing left of
        self._troubles: dict[str, Exception] = {}
        self._changed: dict[str, datetime] = {}  # when each queue's job was last written, before its step

    def step(self, queue: str, job_id: int, ticket: str) -> bool:
        """True if there is another step to do on this ticket. Outlasts a full disk or a lost database."""
        while True:
            with suppress(Exception):
                return self.minding(queue, lambda: self._turn(queue, job_id, ticket))
            time.sleep(_RETRY_SECONDS)

    def minding(self, part: str, do: Callable[[], bool | None]) -> bool:
        """Keeps the worker's complaint in step with how each part of it last fared."""
        try:
            result = do()
            self._troubles.pop(part, None)
            return bool(result)
        except Exception as error:
            self._troubles[part] = error
            raise
        finally:
            self._me.complain(next(iter(list(self._troubles.values())), None))

    def _watch(self, queue: str, job: Job) -> None:
        """A step that writes again is over its trouble, however long it takes to end."""
        if job.updated_at != self._changed.get(queue):
            self._troubles.pop(queue, None)

    def _turn(self, queue: str, job_id: int, ticket: str) -> bool:
        with self._workspace.db.write() as session:
            if not (job := jobs.held(session, job_id, ticket)):
                return False
            job.worker = self._me.id
        self._changed[queue] = job.updated_at
        if not self.runners[queue].step(job_id, ticket):
            return False
        living = heartbeat.living(self._workspace, self._me.id)
        with self._workspace.db.write() as session:
            job = jobs.held(session, job_id, ticket)
            if job and routing.should_give_way(job, queue, jobs.active(session), living):
                jobs.queue(job)
                return False
        return job is not None

    def dispatch(self) -> None:
        """Every worker does this for every job, so that none of them is needed."""
        for runner in self.runners.values():
            runner.rest()
        # Not only on an error, since DBOS keeps those of its own threads to itself.
        if time.monotonic() - self._checked > _CHECK_SECONDS:
            self._checked = time.monotonic()
            self.queues.mend()
        with self._workspace.db.read() as session:
            active = [job for job in jobs.active(session) if job.owner is None or job.kind == "help"]
        if not active:
            return
        tickets = [job.ticket for job in active]
        found = DBOS.list_workflows(workflow_ids=tickets, load_input=False, load_output=False)
        workflows = {one.workflow_id: one for one in found}
        # Last, so that whoever has taken one of these jobs has joined by now.
        living = heartbeat.living(self._workspace, self._me.id)
        ids = {one.id for one in living} | {self._me.id}
        for job in active:
            name, workflow = routing.queue_of(job, living), workflows.get(job.ticket)
            if job.kind == "help":
                if job.owner not in ids:
                    self._drop(job)
            elif workflow is None and job.worker:  # it was in a file that has been made again
                self._change(job, jobs.queue)
            elif workflow is None:
                with SetWorkflowID(job.ticket):  # so that a ticket is never queued twice
                    DBOS.enqueue_workflow(name, _run_job, name, job.id, job.ticket)
                self._wake(name)
            elif workflow.status == "ENQUEUED":
                if workflow.queue_name != name:
                    self._change(job, jobs.queue)
                self._wake(name)
            elif workflow.status != "PENDING" or workflow.executor_id not in ids or self._lost(workflow):
                self._change(job, routing.take_over)

    def _wake(self, queue: str) -> None:
        if queue in self.runners and queue not in self.holding.copy().values():
            DBOS.wake_queue(queue)

    def _lost(self, workflow: WorkflowStatus) -> bool:
        """DBOS drops a workflow whose step it cannot record, as on a full disk, and leaves it pending."""
        ticket = workflow.workflow_id
        if workflow.executor_id != self._me.id or ticket in self.holding:
            self._unstarted.pop(ticket, None)
            return False
        return time.monotonic() - self._unstarted.setdefault(ticket, time.monotonic()) > _START_SECONDS

    def _change(self, seen: Job, change: Callable[[Job], None]) -> None:
        with self._workspace.db.write() as session:
            if job := jobs.held(session, seen.id, seen.ticket):
                change(job)

    def help(self) -> None:
        """Take chunks of another's sweep, until there are none or this worker is dealt a job."""
        if self._is_busy():
            return
        with self._workspace.db.read() as session:
            active = jobs.active(session)
        # One is left over if its step met a setback.
        own = next((job for job in active if job.kind == "help" and job.owner == self._me.id), None)
        if own is None:
            if not (needy := routing.needing_help(active, self._shunned)):
                return
            with self._workspace.db.write() as session:
                own = routing.add_help(session, needy, self._me.id)
        try:
            while not self._is_busy() and self.runners["long"].step(own.id, own.ticket):
                pass
        finally:
            ended = self._drop(own)
        if ended and ended.status in ("done", "failed"):
            self._shunned.add(own.params["sweep"])
            if ended.status == "failed":
                tell(f"This worker cannot help with the scoring, which goes on without it. {ended.message}")

    def _is_busy(self) -> bool:
        return bool({"long", GPU_QUEUE} & set(self.holding.copy().values()))

    def _drop(self, seen: Job) -> Job | None:
        with self._workspace.db.write() as session:
            if job := session.get(Job, seen.id):
                session.delete(job)
            return job

    def tidy(self) -> None:
        self._me.bury_the_dead()
        queues.forget_the_past(self._workspace)


_duties: _Duties
