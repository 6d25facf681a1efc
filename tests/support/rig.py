"""A workspace's real processes, to be started, found and killed by the benchmark of kills and by tests."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import httpx2
import psutil

from app.jobs import heartbeat
from app.services import activity
from app.storage.workspace import Workspace
from db.models import Run
from db.models.jobs import Worker

T = TypeVar("T")
# Only what keeps a broken trial from hanging.
_LIMIT_SECONDS = 300


def until(check: Callable[[], T], what: str) -> T:
    deadline = time.monotonic() + _LIMIT_SECONDS
    while not (result := check()):
        assert time.monotonic() < deadline, f"It never happened: {what}"
        time.sleep(0.05)
    return result


def is_running(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def kill(pid: int) -> list[psutil.Process]:
    """`kill -9`. Returns the process and all that it had started, each of which must now end."""
    victim = psutil.Process(pid)
    family = [victim, *victim.children(recursive=True)]
    victim.kill()
    return family


def model_processes(pid: int) -> list[psutil.Process]:
    found = []
    for child in psutil.Process(pid).children():
        with suppress(psutil.Error):
            found += [child] if "app.jobs.model_process" in child.cmdline() else []
    return found


class Rig:
    def __init__(self, workspace: Workspace, logs: Path) -> None:
        self.workspace, self._logs = workspace, logs
        self._started: list[subprocess.Popen[bytes]] = []
        self.server: subprocess.Popen[bytes] | None = None
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self._port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self._port}"

    def python(self, *arguments: object, **options: Any) -> subprocess.Popen[bytes]:
        environment = os.environ | self.workspace.config.environment()
        with (self._logs / f"{len(self._started)}.log").open("wb") as log:
            command = [sys.executable, *map(str, arguments)]
            self._started.append(subprocess.Popen(command, env=environment, stderr=log, **options))
        return self._started[-1]

    def command(self, *arguments: object, **options: Any) -> subprocess.Popen[bytes]:
        return self.python("-m", "app", *arguments, **options)

    def said(self, process: subprocess.Popen[bytes]) -> str:
        return (self._logs / f"{self._started.index(process)}.log").read_text()

    def serve(self) -> None:
        """Unless the server is running."""

        def answers() -> bool:
            assert self.server and self.server.poll() is None, self.server and self.said(self.server)
            with suppress(httpx2.TransportError):
                return httpx2.get(f"{self.url}/_stcore/health", trust_env=False).is_success
            return False

        if self.server is None or self.server.poll() is not None:
            self.server = self.command("serve", "--port", self._port, "--no-browser")
            until(answers, "the server answers")

    def workers(self, role: str | None = None) -> list[Worker]:
        roles = [role] if role else ["server", "worker"]
        return [one for one in heartbeat.living(self.workspace) if one.role in roles]

    def joined(self, process: subprocess.Popen[bytes]) -> Worker:
        def entry() -> Worker | None:
            assert process.poll() is None, self.said(process)
            listening = "has joined" in self.said(process)
            return next((one for one in self.workers() if listening and one.pid == process.pid), None)

        found = until(entry, "the worker joins")
        assert found
        return found

    def holder(self, job_id: int | None) -> Worker | None:
        job = activity.get(self.workspace, job_id or 0)
        return next((one for one in self.workers() if job and one.id == job.worker), None)

    def run(self, run_id: int) -> Run:
        with self.workspace.db.read() as session:
            return session.get_one(Run, run_id)

    def ended(self, run_id: int) -> Run:
        until(lambda: self.run(run_id).job.status not in activity.ACTIVE, "the run ends")
        return self.run(run_id)

    def close(self) -> None:
        family = [one for started in self._started if started.poll() is None for one in kill(started.pid)]
        for started in self._started:
            started.wait()
        for process in family:
            with suppress(psutil.NoSuchProcess):
                process.kill()  # one that was stopped would never see its parent go
        until(lambda: not any(map(is_running, family)), "every process ends")
