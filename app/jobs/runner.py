"""Taking a job through its steps in the model's process. The worker and the commands both do it this way."""

import queue
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from app.jobs import lifeline
from app.jobs.kinds import KINDS
from app.workspace import Workspace
from db import jobs
from db.models import Job

POLL_SECONDS = 0.25
_ATTEMPTS = 2
_IDLE_SECONDS = 300


class Runner:
    """Owns one model process, which stays loaded from job to job."""

    def __init__(self, workspace: Workspace, watch: Callable[[Job], object] = id) -> None:
        self._workspace = workspace
        self._watch = watch
        self._process: subprocess.Popen[bytes] | None = None
        self._answers: queue.Queue[bytes] = queue.Queue()
        self._busy = threading.Lock()
        self._used = time.monotonic()

    def step(self, job_id: int, ticket: str) -> bool:
        """Do the job's next step. True if there is another to do on this ticket."""
        with self._busy:
            survived = any(self._attempt(job_id, ticket) for _ in range(_ATTEMPTS))
            self._used = time.monotonic()
        with self._workspace.db.write() as session:
            job = jobs.held(session, job_id, ticket)
            if job is None:
                return False
            if not survived:
                job.status = "failed"
                job.message = (
                    "The model's process stopped twice, perhaps for lack of memory. "
                    "See logs/model.log in the workspace."
                )
            elif job.owner is None and _should_give_way(job, jobs.active(session)):
                jobs.queue(job)
            else:
                return True
        return False

    def rest(self) -> None:
        """Give the model's memory back if it has had nothing to do for a while."""
        if time.monotonic() - self._used > _IDLE_SECONDS and self._busy.acquire(blocking=False):
            self.stop()
            self._busy.release()

    def stop(self) -> None:
        process, self._process = self._process, None
        if process and process.stdin:
            process.kill()
            process.wait()
            with suppress(OSError):
                process.stdin.close()

    def _attempt(self, job_id: int, ticket: str) -> bool:
        """False if the process died."""
        process = self._process or self._start()
        assert process.stdin
        with suppress(OSError):  # a dead process is found out below, by its silence
            process.stdin.write(f"{job_id} {ticket}\n".encode())
            process.stdin.flush()
        while True:
            with suppress(queue.Empty):
                if self._answers.get(timeout=POLL_SECONDS):
                    return True
                self.stop()
                return False
            with self._workspace.db.read() as session:
                job = session.get(Job, job_id)
            if job is None or job.ticket != ticket or job.status == "cancelled":
                self.stop()  # nothing gentler interrupts a step
                return True
            self._watch(job)

    def _start(self) -> subprocess.Popen[bytes]:
        with (self._workspace.folder("logs") / "model.log").open("ab") as log:
            process = self._process = lifeline.start("app.jobs.child", self._workspace.config, log=log)
        answers = self._answers = queue.Queue()

        def listen() -> None:
            assert process.stdout
            with process.stdout:
                for line in process.stdout:
                    answers.put(line)
            answers.put(b"")

        threading.Thread(target=listen, daemon=True).start()
        return process


def _should_give_way(job: Job, active: list[Job]) -> bool:
    """Jobs in one queue take turns, so that hours of scoring hold up nothing. Runs train one at a time."""
    rivals = [
        other.kind
        for other in active
        if other.id != job.id and other.owner is None and KINDS[other.kind].queue == KINDS[job.kind].queue
    ]
    return bool(rivals) and not (job.kind == "train" and "train" in rivals)
