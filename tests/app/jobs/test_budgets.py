"""What is kept in the database to be used again stays within its budget."""

from random import Random

import pytest
from sqlalchemy import select, text

from app.jobs.context import Work
from db import jobs
from db.engine.shared_store import SharedStore
from db.modelling import runs
from db.models import Job, Run


@pytest.mark.postgresql
def test_shared_readings_keep_to_the_budget_and_those_in_use_stay(workspace):
    budget, random = 4_000_000, Random(0)
    store, used = SharedStore(workspace.db.engine, budget), {b"in use": random.randbytes(6000)}
    store.put(used, 1)
    for turn in range(30):
        newest = {bytes([turn, n]): random.randbytes(6000) for n in range(64)}
        store.put(newest, 1)
        assert store.get([*used, *newest]) == used | newest
        with workspace.db.read() as session:
            assert session.scalar(text("SELECT pg_total_relation_size('cached')")) <= budget
    assert store.present([bytes([0, 0]), bytes([26, 0])]) == {bytes([26, 0])}
    with workspace.db.read() as session:
        assert session.scalar(text("SELECT relpersistence FROM pg_class WHERE relname = 'cached'")) == "u"


@pytest.mark.both_databases
def test_old_maps_are_forgotten_but_not_the_job_of_a_run(workspace, monkeypatch):
    monkeypatch.setattr(jobs, "KEPT_BYTES", 2500)
    with workspace.db.write() as session:
        applied = jobs.add(session, "apply", {}, key="applied")
        applied.status = "done"
        runs.add(session, Run(key="r", method="stcc", name="stcc-1", backbone="b", job=applied), [])
    for number in range(5):
        with workspace.db.write() as session:
            job = jobs.add(session, "map", {}, key=f"map {number}")
        Work(workspace, job).finish(points="x" * 1000)
    with workspace.db.read() as session:
        assert set(session.scalars(select(Job.key))) == {"applied", "map 3", "map 4"}
