"""How every job is done: as a DBOS workflow that takes one step after another in the model process.

Pages and commands add a job to the `jobs` table in their own transactions, which DBOS cannot join. So that
table is an outbox, and `Executor.dispatch` passes it on. The workflow's id is the job's fencing token.
"""

import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import count

from dbos import DBOS, SetWorkflowID, StepOptions, WorkflowStatus

from app.errors import describe
from app.jobs import heartbeat, routing
from app.jobs.heartbeat import Heartbeat
from app.jobs.kinds import GPU_QUEUE, HELP_QUEUE, QUEUES
from app.jobs.queues import Queues
from app.jobs.retry import tell
from app.jobs.runner import CrashError, Runner
from app.storage.workspace import Workspace
from db import jobs
from db.models.jobs import Job, Worker

MOST_CRASHES = 3
CRASHED = (
    f"The model's process stopped or froze {MOST_CRASHES} times, perhaps for lack of memory. Close other "
    "programs, or choose a smaller backbone, and try again. Its log is logs/model.log in the workspace."
)
_STEP = StepOptions(
    name="step", retries_allowed=True, max_attempts=sys.maxsize, interval_seconds=0.25, max_interval_seconds=3
)
_CLOSE_SECONDS = 10
# How long DBOS may take from giving this process a job to starting it.
_START_SECONDS = 30


@DBOS.workflow(name="job")
def _job(queue: str, job_id: int, ticket: str) -> None:
    Executor.current.run(queue, job_id, ticket)


class Executor:
    """This process's DBOS executor. A worker's does the jobs in the queues, and a command's only its own."""

    current: "Executor"  # DBOS has one for each process

    def __init__(self, workspace: Workspace, me: Heartbeat) -> None:
        Executor.current = self
        self._workspace, self._me = workspace, me
        self._owner = me.id if me.role == "command" else None
        names = [me.id] if self._owner else [*QUEUES, GPU_QUEUE] if me.device.gpu else QUEUES
        self._runners = {name: Runner(workspace, self._set_error) for name in names}
        if not self._owner:
            self._runners[HELP_QUEUE] = self._runners["long"]  # which has the model in memory already
        self.queues = Queues(workspace, me.id, [] if self._owner else list(self._runners))
        self._running: dict[str, str] = {}  # the queue of each ticket whose workflow runs here
        self._missed: dict[str, float] = {}  # when a pending workflow was first seen not to run
        self._errors: dict[str, Exception] = {}
        self._ended = threading.Condition()
        self._closed = False

    def run(self, queue: str, job_id: int, ticket: str) -> None:
        """The body of the workflow."""
        self._running[ticket] = queue
        try:
            try:
                while self._retried(ticket, partial(self._step, queue, job_id, ticket)):
                    pass
            except CrashError:
                self._retried(ticket, partial(self._change, job_id, ticket, partial(jobs.fail, why=CRASHED)))
            if queue == HELP_QUEUE:
                self._retried(ticket, partial(self._explain_failed_help, job_id))
        finally:
            self._set_error(ticket)
            with self._ended:
                self._running.pop(ticket, None)
                self._ended.notify_all()

    def _retried(self, ticket: str, do: Callable[[], bool | None]) -> bool:
        """A DBOS step. It outlasts a full disk or a lost database, but only a few crashes of the model."""
        crashes = count(1)

        def should_retry(error: BaseException) -> bool:
            return not isinstance(error, CrashError) or next(crashes) < MOST_CRASHES

        def attempt() -> bool:
            with self.reporting(ticket):
                return not self._closed and bool(do())

        return DBOS.run_step(_STEP | {"should_retry": should_retry}, attempt)

    def _step(self, queue: str, job_id: int, ticket: str) -> bool:
        """True if this workflow is to take the job's next step too."""
        if not self._change(job_id, ticket, lambda job: setattr(job, "worker", self._me.id)):
            return False
        self._runners[queue].step(job_id, ticket)
        living = heartbeat.living(self._workspace, self._me.id)
        with self._workspace.db.write() as session:
            job = jobs.held(session, job_id, ticket)
            if job and routing.should_give_way(job, queue, jobs.active(session), living, self._busy()):
                jobs.queue(job)
                return False
        return job is not None

    def _explain_failed_help(self, job_id: int) -> None:
        """No page shows a help job's message."""
        with self._workspace.db.read() as session:
            job = session.get(Job, job_id)
        if job and job.status == "failed":
            tell(f"This worker cannot help with the scoring, which goes on without it. {job.message}")

    def dispatch(self) -> None:
        """See that each job has a workflow. Every worker does this for all, so that none is indispensable."""
        self.queues.connect()
        for runner in self._runners.values():
            runner.rest()
        with self._workspace.db.read() as session:
            active = jobs.active(session)
        if not active:
            return
        tickets = [job.ticket for job in active]
        found = DBOS.list_workflows(workflow_ids=tickets, load_input=False, load_output=False)
        workflows = {one.workflow_id: one for one in found}
        # Last, so that whoever has taken one of these jobs has joined by now.
        living = heartbeat.living(self._workspace, self._me.id)
        for job in active:
            if job.owner == self._owner:
                self._dispatch(job, workflows.get(job.ticket), living)
        if not self._owner:
            self._take_work(active, living)

    def _dispatch(self, job: Job, workflow: WorkflowStatus | None, living: Sequence[Worker]) -> None:
        queue = routing.queue_of(job, living)
        if workflow is None and job.worker is None:
            with SetWorkflowID(job.ticket):  # DBOS makes one workflow, however many workers ask
                if job.owner:
                    DBOS.start_workflow(_job, queue, job.id, job.ticket)
                else:
                    DBOS.enqueue_workflow(queue, _job, queue, job.id, job.ticket)
        elif workflow is None or workflow.status == "ENQUEUED":
            # The queues' file has been made again, or a GPU has come or gone.
            if workflow is None or workflow.queue_name != queue:
                self._change(job.id, job.ticket, jobs.queue)
        elif workflow.status != "PENDING" or self._is_abandoned(workflow, living):
            self._change(job.id, job.ticket, routing.take_over)

    def _is_abandoned(self, workflow: WorkflowStatus, living: Sequence[Worker]) -> bool:
        if workflow.executor_id != self._me.id:
            return workflow.executor_id not in {one.id for one in living}
        # DBOS drops a workflow that it cannot load or record, as on a full disk, and leaves it pending.
        ticket, now = workflow.workflow_id, time.monotonic()
        return ticket not in self._running and now - self._missed.setdefault(ticket, now) > _START_SECONDS

    def _take_work(self, active: Sequence[Job], living: Sequence[Worker]) -> None:
        """Have DBOS look at the queues in which a job waits. With nothing else to do, offer to help."""
        waiting = {routing.queue_of(job, living) for job in active if job.worker is None}
        wanted = (waiting & set(self._runners)) - self._busy()
        if {"long", GPU_QUEUE} & (wanted | self._busy()):
            wanted.discard(HELP_QUEUE)
        elif HELP_QUEUE not in self._busy():
            routing.offer_help(self._workspace, active, self._me.id)
        for queue in wanted:
            DBOS.wake_queue(queue)

    def is_running(self, ticket: str) -> bool:
        return ticket in self._running

    def _busy(self) -> set[str]:
        return set(self._running.copy().values())

    def _change(self, job_id: int, ticket: str, change: Callable[[Job], None]) -> bool:
        with self._workspace.db.write() as session:
            if job := jobs.held(session, job_id, ticket):
                change(job)
        return job is not None

    @property
    def error(self) -> Exception | None:
        """What holds up a part of this process's work now."""
        return next(iter(self._errors.copy().values()), None)

    @contextmanager
    def reporting(self, part: str) -> Iterator[None]:
        try:
            yield
        except CrashError:  # another model process starts at once
            raise
        except Exception as error:
            self._set_error(part, error)
            raise
        self._set_error(part)

    def _set_error(self, part: str, error: Exception | None = None) -> None:
        """A worker tells of each change in its output and on the Train page. A command raises `error`."""
        if error:
            self._errors[part] = error
        else:
            self._errors.pop(part, None)
        trouble = describe(first) if (first := self.error) else ""
        if trouble != self._me.trouble and not self._owner:
            self._me.trouble = trouble
            tell(trouble or "The worker is back at work.")

    def wait(self, seconds: float) -> None:
        """For that long, or until a workflow ends."""
        with self._ended:
            self._ended.wait(seconds)

    def close(self) -> None:
        """Leave no process or thread behind. A job that is under way keeps its checkpoint."""
        self._closed = True
        for runner in self._runners.values():
            runner.close()
        with self._ended:
            self._ended.wait_for(lambda: not self._running, _CLOSE_SECONDS)
        self.queues.close()
