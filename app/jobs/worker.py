"""A worker's process, from joining the others to leaving them."""

import os
import queue
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

from app.config import load_config
from app.errors import describe
from app.jobs import supervisor
from app.jobs.heartbeat import BEAT_SECONDS, Heartbeat, NotSharedError
from app.jobs.retry import tell
from app.jobs.runner import POLL_SECONDS
from app.jobs.workflow import Executor
from app.machine import Device, probe
from app.storage.workspace import Workspace
from db import workers

_LEAVE_SECONDS = 2
_FROZEN_SECONDS = 10
_TIDY_SECONDS = 60


def work(workspace: Workspace, device: Device | None = None, *, role: str = "worker") -> NoReturn:
    """Run until stopped. With no `device`, this machine's is looked up."""
    workspace.check_writable()
    workers.limit_silence(workspace.db.engine, _FROZEN_SECONDS)
    me = Heartbeat(workspace, role, device or probe())
    me.share_models()
    endings: queue.SimpleQueue[Exception | None] = queue.SimpleQueue()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: endings.put(None))

    def run() -> None:
        try:
            me.join()
            executor = Executor(workspace, me)
            executor.queues.connect()
            _repeat(executor, executor.dispatch, POLL_SECONDS)
            _repeat(executor, executor.queues.forget_the_past, _TIDY_SECONDS)
            _repeat(executor, me.forget_the_dead, _TIDY_SECONDS)
            if role == "worker":
                tell(f"This worker has joined, on {me.device.name}. Ctrl-C stops it.")
            _watch_the_models_folder(me)
        except Exception as error:
            endings.put(error)

    # In a thread, since a signal waits for as long as its thread waits for the database.
    threading.Thread(target=run, daemon=True).start()
    while endings.empty():  # on Windows, Ctrl-C would not interrupt a wait on the queue
        time.sleep(POLL_SECONDS)
    error = endings.get()
    if error:
        tell(describe(error))
    # Stopping is much the same as crashing: the step in hand starts again from its checkpoint.
    leaving = threading.Thread(target=me.leave, daemon=True)
    leaving.start()
    leaving.join(_LEAVE_SECONDS)
    os._exit(1 if error else 0)


def _repeat(executor: Executor, do: Callable[[], None], seconds: float) -> None:
    def loop() -> None:
        while True:
            with suppress(Exception), executor.reporting(do.__name__):
                do()
            time.sleep(seconds)

    threading.Thread(target=loop, daemon=True).start()


def _watch_the_models_folder(me: Heartbeat) -> NoReturn:
    """Raises once the folder has looked wrong three times running, as a network's may for a moment."""
    misses = 0
    while True:
        time.sleep(BEAT_SECONDS)
        try:
            me.check_models()
            misses = 0
        except NotSharedError:
            if (misses := misses + 1) == 3:
                raise
        except Exception:  # the database is away, which `dispatch` reports
            continue


if __name__ == "__main__":
    supervisor.hold()
    try:
        opened = Workspace(load_config())
        # On one machine there is nobody to route to, and the look-up would cost every start some seconds.
        work(opened, None if opened.db.shared else Device(), role="server")
    except Exception as failure:
        sys.exit(describe(failure))
