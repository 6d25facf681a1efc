"""Jobs and workers are tested on a tiny random model, as what it answers does not matter here."""

from contextlib import closing

import numpy as np
import pytest

from app.config import load_config
from app.jobs.model_process import do_step
from app.models import revisions
from app.services import activity
from app.services.labels import suggestions
from app.storage.workspace import Workspace
from stance_engine.backbone.cache import pack_reading
from stance_engine.question import Question
from tests.support import tiny
from tests.support.rig import Rig
from tests.support.trials import write_texts


@pytest.fixture(scope="session")
def tiny_folder(tmp_path_factory):
    return tiny.backbone(tmp_path_factory.mktemp("tiny"))


@pytest.fixture
def workspace(home, tiny_folder, monkeypatch):
    monkeypatch.setenv("STANCELAB_BACKBONE", str(tiny_folder))
    opened = Workspace(load_config())
    yield opened
    opened.db.close()


@pytest.fixture
def corpus(workspace, stancelab, tmp_path):
    """Adds a target with so many texts."""

    def add(count, labelled=18, name="cars"):
        seed = len(list(tmp_path.glob("*.csv")))
        stancelab("import", write_texts(tmp_path / f"{seed}.csv", count, labelled, seed), "--target", name)

    return add


@pytest.fixture
def quick_job(workspace, corpus):
    """A job that finds its texts in the cache, and so spares the model's process the import of torch."""
    corpus(20)
    readings = dict.fromkeys(tiny.texts(20, 0), pack_reading(np.full(3, 1 / 3), np.ones(4)))
    workspace.cache.put_readings(revisions.current(workspace), Question("cars"), readings)
    return suggestions.read_ahead(workspace, 1)


@pytest.fixture
def rig(workspace, tmp_path):
    with closing(Rig(workspace, tmp_path)) as made:
        yield made


@pytest.fixture
def start_worker(rig):
    """A real worker, with short waits. It is told its device, and so spares itself the import of torch."""

    def start(*, gpu=False, home=None, **options):
        code = (
            "from pathlib import Path; from app.config import load_config; "
            "from app.jobs import heartbeat, queues, worker; "
            "heartbeat.BEAT_SECONDS = queues._CHECK_SECONDS = 0.5; "
            f"opened = worker.Workspace(load_config(Path({str(home or rig.workspace.home)!r}))); "
            f"worker.work(opened, worker.Device({'a GPU' if gpu else 'a CPU'!r}, {gpu}))"
        )
        return rig.python("-c", code, **options)

    return start


@pytest.fixture
def elsewhere(workspace, tmp_path):
    """The home of another machine, which has mounted the models folder."""
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere" / "models").symlink_to(workspace.folder("models"))
    return tmp_path / "elsewhere"


@pytest.fixture
def finish(workspace):
    """Does a job's steps in this process, until it ends."""

    def run(job_id, on=workspace):
        while (job := activity.get(on, job_id)).status in activity.ACTIVE:
            do_step(on, job.id, job.ticket)
        assert job.status == "done", job.message
        return job

    return run
