"""Starting a process that ends with its parent, however the parent ends, and that is ended if it freezes."""

import os
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO, NoReturn

import psutil

from app.config import Config
from app.jobs.retry import tell

FROZEN_SECONDS = 20
_HEARTBEAT, _HEARTBEAT_SECONDS = b"alive\n", 0.25
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 1, 30


class Process(subprocess.Popen[bytes]):
    """Runs a module that calls `hold`. With a log, its errors go there."""

    def __init__(self, module: str, config: Config, log: IO[bytes] | None = None) -> None:
        reading, writing = os.pipe()
        self._lines: queue.Queue[bytes] = queue.Queue()
        self._heartbeats, self._signs, self._silence = 0, (0, 0.0), 0.0
        self.froze = False
        threading.Thread(target=self._listen, args=[reading], daemon=True).start()
        with os.fdopen(writing, "wb") as pipe:
            super().__init__(
                # -P keeps the current folder off the path, as it may hold the user's own app.py or db.py.
                [sys.executable, "-P", "-m", module],
                env=os.environ | config.environment(),
                stdin=subprocess.PIPE,
                stdout=pipe,
                stderr=log,
                # Ctrl-C is for the parent to handle. Windows knows only the second of these.
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )

    def receive(self, seconds: float) -> bytes | None:
        """Its next line. None: there is none yet. Empty: it has ended, or was killed here as frozen."""
        with suppress(queue.Empty):
            return self._lines.get(timeout=seconds)
        # A process that waits has its heartbeat. One whose library keeps Python's lock has only its CPU time.
        with suppress(psutil.NoSuchProcess):
            signs = self._heartbeats, self._cpu_seconds()
            # Not by the clock, which also runs while this process is stopped or the laptop sleeps.
            self._signs, self._silence = signs, self._silence + seconds if signs == self._signs else 0.0
        if self._silence > FROZEN_SECONDS:
            self.froze = True
            self.kill()
        return None

    def _cpu_seconds(self) -> float:
        started = psutil.Process(self.pid)
        # On Windows, a virtual environment's python.exe only waits for the real one, which is its child.
        family = [started, *started.children()] if sys.platform == "win32" else [started]
        return sum(sum(one.cpu_times()) for one in family)

    def _listen(self, descriptor: int) -> None:
        with os.fdopen(descriptor, "rb") as pipe:
            for line in pipe:
                if line == _HEARTBEAT:
                    self._heartbeats += 1
                else:
                    self._lines.put(line)
        self._lines.put(b"")


def hold(on_line: Callable[[bytes], object] = lambda line: None) -> Callable[[bytes], object]:
    """In the started process: pass on what the parent writes, and exit when its end of the pipe closes.

    Returns a function that sends the parent a line.
    """
    orders, parent = os.dup(0), os.dup(1)
    # On Windows, loading SciPy looks at standard input, and would wait for as long as `watch` is reading it.
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)  # what a library prints goes to the log, and is never taken for a line

    def watch() -> None:
        with os.fdopen(orders, "rb", buffering=0) as pipe:
            for line in pipe:
                on_line(line)
        os._exit(0)

    def beat() -> None:
        with suppress(OSError):  # the parent has gone, which `watch` acts on
            while os.write(parent, _HEARTBEAT):
                time.sleep(_HEARTBEAT_SECONDS)

    for part in (watch, beat):
        threading.Thread(target=part, daemon=True).start()
    return lambda line: os.write(parent, line)


def keep_a_worker(config: Config) -> NoReturn:
    """Run the server's worker, and start another whenever it ends or freezes."""
    pause = _FIRST_PAUSE_SECONDS
    while True:
        started = time.monotonic()
        try:
            with Process("app.jobs.worker", config) as worker:
                while worker.receive(1) != b"":
                    pass
                how = "froze, and was ended" if worker.froze else f"stopped with status {worker.wait()}"
        except OSError as error:
            how = f"could not be started: {error.strerror}"
        # One that cannot even start must not take a core with its attempts.
        lasted = time.monotonic() - started > _LONGEST_PAUSE_SECONDS
        pause = _FIRST_PAUSE_SECONDS if lasted else min(2 * pause, _LONGEST_PAUSE_SECONDS)
        tell(f"The worker {how}. Another starts in {pause} s.")
        time.sleep(pause)
