"""Taking a job through its steps in the model's process. Workers and commands both do it this way."""

import json
import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from app.jobs import supervisor
from app.jobs.retry import TransientError, tell
from app.storage.workspace import Workspace
from db import jobs
from db.engine.errors import is_passing
from db.models import Job

POLL_SECONDS = 0.25
ATTEMPTS = 3
LOG_BYTES = 2_000_000
STOPPED = (
    f"The model's process stopped or froze {ATTEMPTS} times, perhaps for lack of memory. Close other "
    "programs, or choose a smaller backbone, and try again. Its log is logs/model.log in the workspace."
)
# The process's answers: the step is over; it is over, and the process should go. Any other names a setback.
DONE, SPENT = b"\n", b"spent\n"
_IDLE_SECONDS = 300


class Runner:
    """Owns one model process, which stays loaded from job to job."""

    def __init__(self, workspace: Workspace, watch: Callable[[Job], object] = id) -> None:
        self._workspace = workspace
        self._watch = watch
        self._process: supervisor.Process | None = None
        self._busy = threading.Lock()
        self._used = time.monotonic()

    def step(self, job_id: int, ticket: str) -> bool:
        """Do the job's next step. True if there is another to do on this ticket."""
        with self._busy:
            try:
                survived = any(self._attempt(job_id, ticket) for _ in range(ATTEMPTS))
            finally:
                self._used = time.monotonic()
                self._tidy()
        if not survived:
            with self._workspace.db.write() as session:
                if job := jobs.held(session, job_id, ticket):
                    job.status, job.message = "failed", STOPPED
        with self._workspace.db.read() as session:
            return jobs.held(session, job_id, ticket) is not None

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
        """False if the process died or froze."""
        if self._process and self._process.poll() is not None:
            self.stop()
        process = self._process or self._start()
        assert process.stdin
        with suppress(OSError):  # a dead process is found out below, by its silence
            process.stdin.write(f"{job_id} {ticket}\n".encode())
            process.stdin.flush()
        try:
            answer = self._await(process, job_id, ticket)
        except BaseException:
            self.stop()  # or its answer would be taken for the next step's
            raise
        if answer == DONE:
            return True
        if answer in (b"", SPENT):
            self.stop()
            return bool(answer)
        message, brief = json.loads(answer)
        raise TransientError(message, brief=brief)

    def _await(self, process: supervisor.Process, job_id: int, ticket: str) -> bytes:
        while (answer := process.receive(POLL_SECONDS)) is None:
            try:
                with self._workspace.db.read() as session:
                    job = session.get(Job, job_id)
            except Exception as error:
                if is_passing(error):  # the step may well outlast it
                    continue
                raise
            if job is None or job.ticket != ticket or job.status == "cancelled":
                return SPENT  # nothing gentler than the end of its process interrupts a step
            self._watch(job)
        if process.froze:
            tell(
                f"The model's process gave no sign of life for {supervisor.FROZEN_SECONDS} s, and was ended."
            )
        return answer

    def _start(self) -> supervisor.Process:
        with (self._workspace.folder("logs") / "model.log").open("ab") as log:
            self._process = supervisor.start("app.jobs.model_process", self._workspace.config, log)
        return self._process

    def _tidy(self) -> None:
        if self._workspace.cache.take_damage():
            tell(
                "The cache was damaged, and has been emptied. Its texts are read again; no label is affected."
            )
        log = self._workspace.folder("logs") / "model.log"
        with suppress(OSError):
            if log.stat().st_size > LOG_BYTES:
                # Cut in place, since other processes have it open and go on appending.
                with log.open("r+b") as file:
                    file.seek(-LOG_BYTES // 2, os.SEEK_END)
                    newest = file.read()
                    file.seek(0)
                    file.write(newest)
                    file.truncate()
