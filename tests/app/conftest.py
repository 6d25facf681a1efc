from uuid import uuid4

import pytest

from app.jobs.model_process import do_step
from app.services import activity
from app.services.corpus import targets
from app.services.labels import labelling
from app.services.models import training


@pytest.fixture
def finish(workspace):
    """Does a job's steps in this process, until it ends or pauses."""

    def run(job_id, expected="done"):
        while (job := activity.get(workspace, job_id)).status in activity.ACTIVE:
            do_step(workspace, job.id, job.ticket)
        assert job.status == expected, job.message
        return job

    return run


@pytest.fixture
def train(workspace, cars, finish):
    def run(*, pause=False, hold_out=False, **changes):
        request = training.Request(
            [cars], "cpu", {"rounds": 2, "teacher_epochs": 2} | changes, pause, hold_out
        )
        finish(training.start(workspace, request).job_id, "paused" if pause else "done")
        return training.history(workspace, cars)[0].run

    return run


@pytest.fixture
def press(workspace):
    """A key press on a card of the first target."""

    def make(text, stance=None, action="label", **more):
        definition = targets.definition(workspace, 1).id
        shown = {"definition": definition, "text": text, "analyst": "ana", "picked": "model"}
        return {"key": uuid4().hex, "action": action, "stance": stance} | shown | more

    return make


@pytest.fixture
def label(workspace, press):
    def save(*arguments, **more):
        one = press(*arguments, **more)
        assert labelling.save(workspace, [one]).stored == {one["key"]: True}
        return one["key"]

    return save


@pytest.fixture
def bring(workspace, stancelab, csv_file):
    """Imports a file of these rows."""

    def run(rows, *options, header="text,town", target="T"):
        return stancelab("import", csv_file(header, *rows), *["--target", target] * bool(target), *options)

    return run
