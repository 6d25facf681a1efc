"""Having the model process do a step, and ending that process if the step is no longer wanted."""

import json
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from app.jobs import supervisor
from app.jobs.retry import TransientError, tell
from app.storage.workspace import Workspace
from db.engine.errors import is_passing
from db.models import Job

POLL_SECONDS = 0.25
LOG_BYTES = 2_000_000
# The process's answers: the step is over; it is over, and the process should go. Any other names an error.
DONE, SPENT = b"\n", b"spent\n"
_IDLE_SECONDS = 300


class CrashError(Exception):
    """The model process died or froze during a step."""


class Runner:
    """Owns one model process, which stays loaded from job to job."""

    def __init__(self, workspace: Workspace, on_progress: Callable[[str], object]) -> None:
        """`on_progress` is given the ticket whenever a step is seen to have written to its job."""
        self._workspace, self._on_progress = workspace, on_progress
        self._log = workspace.home / "logs" / "model.log"
        self._process: supervisor.Process | None = None
        self._busy = threading.Lock()
        self._used, self._closed = time.monotonic(), False

    def step(self, job_id: int, ticket: str) -> None:
        """Make one attempt at the job's next step. Raises `CrashError` or `TransientError`."""
        with self._busy:
            answer = b""
            try:
                answer = self._ask(job_id, ticket)
            finally:
                if answer in (b"", SPENT):  # also on an error here, or a late answer would be the next step's
                    self._stop()
                self._used = time.monotonic()
                self._tidy()
        if not answer:
            raise CrashError
        if answer not in (DONE, SPENT):
            message, brief = json.loads(answer)
            raise TransientError(message, brief=brief)

    def rest(self) -> None:
        """Give the model's memory back if it has had nothing to do for a while."""
        if time.monotonic() - self._used > _IDLE_SECONDS and self._busy.acquire(blocking=False):
            self._stop()
            self._busy.release()

    def close(self) -> None:
        self._closed = True
        with self._busy:
            self._stop()

    def _ask(self, job_id: int, ticket: str) -> bytes:
        """The process's answer, which is empty if it died or froze."""
        if self._process is None or self._process.poll() is not None:
            self._stop()
            self._log.parent.mkdir(exist_ok=True)
            with self._log.open("ab") as log:
                self._process = supervisor.Process("app.jobs.model_process", self._workspace.config, log)
        process, written = self._process, None
        assert process.stdin
        with suppress(OSError):  # a dead process is found out below, by its silence
            process.stdin.write(f"{job_id} {ticket}\n".encode())
            process.stdin.flush()
        while (answer := process.receive(POLL_SECONDS)) is None:
            if self._closed:
                return SPENT
            try:
                with self._workspace.db.read() as session:
                    job = session.get(Job, job_id)
            except Exception as error:
                if is_passing(error):  # the step may well outlast it
                    continue
                raise
            if job is None or job.ticket != ticket or job.status == "cancelled":
                return SPENT  # nothing gentler than the end of its process interrupts a step
            if written and job.updated_at != written:
                self._on_progress(ticket)
            written = job.updated_at
        if process.froze:
            tell(
                f"The model's process gave no sign of life for {supervisor.FROZEN_SECONDS} s, and was ended."
            )
        return answer

    def _stop(self) -> None:
        process, self._process = self._process, None
        if process and process.stdin:
            process.kill()
            process.wait()
            with suppress(OSError):
                process.stdin.close()

    def _tidy(self) -> None:
        if self._workspace.cache.take_damage():
            tell(
                "The cache was damaged, and has been emptied. Its texts are read again; no label is affected."
            )
        with suppress(OSError):
            if self._log.stat().st_size > LOG_BYTES:  # not renamed, as other processes go on appending to it
                self._log.write_bytes(self._log.read_bytes()[-LOG_BYTES // 2 :])
