"""The process that runs models. It does one step for each line that it is sent, and answers with a line.

With `--device` it only prints this machine's device, so that a worker need not import torch to know it.
"""

import json
import os
import pickle
import pkgutil
import queue
import shutil
import sys
import traceback
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil

from app.config import load_config
from app.errors import EXPECTED, UserError, describe, lacks_memory
from app.jobs import supervisor
from app.jobs.context import SupersededError, Work
from app.jobs.kinds import KINDS
from app.jobs.retry import is_brief
from app.jobs.runner import DONE, SPENT
from app.storage.workspace import Workspace
from db import jobs, workers
from db.engine.errors import is_passing

_FROZEN_SECONDS = 30
TOO_LARGE = "The model does not fit in memory. Close other programs, or choose a smaller backbone."


def do_step(workspace: Workspace, job_id: int, ticket: str) -> bool:
    """False if the step ran out of memory. Raises what should pass, such as the database's being away."""
    with workspace.db.write() as session:
        job = jobs.held(session, job_id, ticket)
        if job is None:
            return True
        job.status = "running"
    work = Work(workspace, job)
    try:
        pkgutil.resolve_name(KINDS[job.kind].step)(work)
    except SupersededError:
        pass
    except Exception as error:
        if is_passing(error):
            raise
        _fail(work, error)
        return not lacks_memory(error)
    finally:
        work.predictors.clear()  # they refer back to `work`, so their weights would await the collector
    return True


def _fail(work: Work, error: Exception) -> None:
    message = TOO_LARGE if lacks_memory(error) else describe(error)
    if work.job.kind == "map" and isinstance(error, pickle.UnpicklingError | EOFError):
        shutil.rmtree(work.workspace.folder("compiled"), ignore_errors=True)
        message = "The cache of UMAP's compiled code was damaged, and has been emptied. Try again."
    if not isinstance(error, EXPECTED):
        with suppress(OSError):  # the log's disk may be full
            traceback.print_exc()
    with suppress(SupersededError), work.writing() as (_, failed):
        jobs.fail(failed, message)


def _give_way(niceness: int) -> None:
    """The browser and the pages come first."""
    if sys.platform != "win32":
        os.nice(niceness)
    elif niceness:
        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    # Linux shares the cores among sessions before it looks at a process's niceness: see sched(7).
    if sys.platform == "linux" and os.getsid(0) == os.getpid():
        with suppress(OSError):
            Path("/proc/self/autogroup").write_text(str(niceness))
    # When memory runs out, Linux should end this process and not the server: see proc(5).
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")


def main() -> None:
    requests: queue.Queue[bytes] = queue.Queue()
    send = supervisor.hold(requests.put)
    _give_way(load_config().niceness)
    # Threads that spin while they wait slow torch several times over whenever anything else needs a core.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    while True:
        job_id, ticket = requests.get().decode().split()
        try:
            # Memory that a failed step leaves behind goes back only with its process.
            answer = DONE if do_step(_workspace(), int(job_id), ticket) else SPENT
        except Exception as error:
            if not (is_passing(error) or isinstance(error, UserError)):
                raise
            answer = f"{json.dumps([describe(error), is_brief(error)])}\n".encode()
        send(answer)


@cache
def _workspace() -> Workspace:
    workspace = Workspace(load_config())
    workers.limit_silence(workspace.db.engine, _FROZEN_SECONDS)
    # UMAP compiles for a minute unless it finds its compiled code from last time.
    os.environ.setdefault("NUMBA_CACHE_DIR", str(workspace.folder("compiled")))
    return workspace


def _print_device() -> None:
    try:
        from stance_engine.backbone.device import device_name, has_gpu

        print(json.dumps([device_name(), has_gpu()]))
    except Exception as error:
        sys.exit(describe(error))


if __name__ == "__main__":
    _print_device() if "--device" in sys.argv else main()
