"""Starting a process that ends with its parent, however the parent ends."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from typing import IO, NoReturn

from app.config import Config
from app.jobs.setbacks import tell

_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 1, 30


def start(
    module: str, config: Config, *arguments: str, log: IO[bytes] | None = None
) -> subprocess.Popen[bytes]:
    """With a log, the process's errors go there and its standard output is a pipe."""
    return subprocess.Popen(
        # -P keeps the current folder off the path, as it may hold the user's own app.py or db.py.
        [sys.executable, "-P", "-m", module, *arguments],
        env=os.environ | config.environment(),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE if log else None,
        stderr=log,
        start_new_session=True,  # Ctrl-C is for the parent to handle
    )


def hold(on_line: Callable[[bytes], object] = len) -> None:
    """In the started process: pass on what the parent writes, and exit when its end of the pipe closes."""

    def watch() -> None:
        # Not sys.stdin, whose lock the interpreter needs when it shuts down.
        with open(0, "rb", buffering=0, closefd=False) as pipe:
            for line in pipe:
                on_line(line)
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()


def keep_a_worker(config: Config) -> NoReturn:
    """Run the server's worker, and start another whenever it ends."""
    pause = _FIRST_PAUSE_SECONDS
    while True:
        started = time.monotonic()
        try:
            with start("app.jobs.worker", config) as worker:
                how = f"stopped with status {worker.wait()}"
        except OSError as error:
            how = f"could not be started: {error.strerror}"
        # One that cannot even start must not take a core with its attempts.
        lasted = time.monotonic() - started > _LONGEST_PAUSE_SECONDS
        pause = _FIRST_PAUSE_SECONDS if lasted else min(2 * pause, _LONGEST_PAUSE_SECONDS)
        tell(f"The worker {how}. Another starts in {pause} s.")
        time.sleep(pause)
