"""A process that gives no sign of life is replaced. One that is only slow is left alone."""

import os

import psutil
import pytest

from app.jobs import supervisor
from app.services import activity
from tests.support.rig import is_running, model_processes, until

# Far more looks at a job than it takes to notice. The limit only keeps a broken test from hanging.
LOOKS = 100


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(supervisor, "FROZEN_SECONDS", 1)


def test_a_command_replaces_its_frozen_model_process(workspace, quick_job, capsys):
    frozen, looks = [], iter(range(LOOKS))

    def freeze_the_first(_job):
        if not frozen:
            frozen.extend(model_processes(psutil.Process().pid))
            for model in frozen:
                model.suspend()
        elif is_running(frozen[0]):
            assert next(looks, None) is not None, "it is never noticed"

    with activity.attending(workspace, freeze_the_first) as see_through:
        see_through(quick_job.id)
    assert frozen and activity.get(workspace, quick_job.id).status == "done"
    assert capsys.readouterr().err.count("no sign of life") == 1


def test_the_server_replaces_its_frozen_worker(rig):
    server = rig.python(
        "-c",
        "from app.config import load_config; from app.jobs import supervisor; "
        "supervisor.FROZEN_SECONDS = 0.5; supervisor.keep_a_worker(load_config())",
    )
    [worker] = until(psutil.Process(server.pid).children, "it starts a worker")
    until(lambda: "app.jobs.worker" in worker.cmdline(), "the worker runs")
    worker.suspend()
    until(lambda: "froze, and was ended. Another starts" in rig.said(server), "it says so")
    assert not is_running(worker)


SLOW = """
import sys, time
from app.jobs import supervisor
send = supervisor.hold()
time.sleep(1.5)
sys.setswitchinterval(99)  # as in a library that keeps Python's lock, so that no heartbeat is sent
end = time.time() + 1.5
while time.time() < end: pass
send(b"done\\n")
"""


def test_a_process_that_waits_or_computes_for_long_is_left_alone(workspace, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    (tmp_path / "slow.py").write_text(SLOW)
    with supervisor.Process("slow", workspace.config) as process:
        while (line := process.receive(0.25)) is None:
            pass
    assert line == b"done\n"
