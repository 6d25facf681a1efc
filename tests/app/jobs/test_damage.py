"""A damaged file that is safe to delete is made again. Only the file of the labels calls for a backup."""

import sqlite3
from contextlib import closing
from random import Random

import pytest
from sqlalchemy import text
from sqlalchemy.exc import DBAPIError

from app.config import load_config
from app.errors import describe
from app.jobs.retry import patiently
from app.services import activity
from app.services.labels import assignment
from app.storage.workspace import Workspace
from db.labelling import leases
from tests.support.rig import model_processes, until

PAGE = 4096


def in_place(change):
    """As a disk spoils a file, under whoever has it open."""

    def spoil(path):
        with closing(sqlite3.connect(path, timeout=60)) as connection:
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")  # or the log would have sound pages
        path.write_bytes(change(path.read_bytes()))

    return spoil


DAMAGE = {
    "header": in_place(lambda whole: bytes(100) + whole[100:]),
    "middle": in_place(lambda whole: whole[: 2 * PAGE] + Random(0).randbytes(len(whole) - 2 * PAGE)),
    "cell": in_place(lambda whole: whole.replace(b"[1, 2]", b"[1, 2{")),
    "column": in_place(lambda whole: whole.replace(b"text_ids", b"text_idz")),
    "emptied": in_place(lambda whole: b""),
    "deleted": lambda path: path.unlink(),
}


def held(workspace):
    with workspace.db.live.read() as live:
        return {hand.analyst: hand.text_ids for hand in leases.current(live, 1)}


@pytest.mark.parametrize("damage", ["header", "middle", "cell"])
def test_the_live_file_is_made_again_at_the_start(damage, workspace, corpus, exported):
    corpus(5, labelled=3)
    before = exported()
    assignment.hold(workspace, 1, "ana", [1, 2])
    workspace.db.close()
    DAMAGE[damage](workspace.home / "live.sqlite")
    assert exported() == before
    assignment.hold(workspace, 1, "ben", [3])
    assert held(workspace) == {"ben": [3]}


@pytest.mark.parametrize("damage", DAMAGE)
def test_all_who_have_the_live_file_open_go_on_with_the_same_new_one(damage, workspace, monkeypatch):
    monkeypatch.setattr("app.jobs.retry._PAUSE_SECONDS", 0)
    other, said = Workspace(load_config()), []
    with closing(other.db):
        assignment.hold(other, 1, "ana", [1, 2])
        with workspace.db.live.write() as live:  # so that both have to read the file's pages again
            live.execute(text("CREATE TABLE spare (n)"))
        DAMAGE[damage](workspace.home / "live.sqlite")
        patiently(lambda: held(other), lambda error: said.append(describe(error)))
        assignment.hold(workspace, 1, "ben", [3])
        assignment.hold(other, 1, "cai", [4])
        assert held(workspace) == held(other) == {"ben": [3], "cai": [4]}
    assert len(said) <= 1 and all("holds no labels" in line and "backup" not in line for line in said)


def test_a_failed_query_does_not_empty_a_sound_live_file(workspace):
    assignment.hold(workspace, 1, "ana", [1, 2])
    with pytest.raises(DBAPIError), workspace.db.live.write() as live:
        live.execute(text("SELECT nothing FROM hands"))
    assert held(workspace) == {"ana": [1, 2]}


def test_a_running_worker_outlasts_damage_to_its_files(workspace, quick_job, rig, start_worker):
    worker = start_worker()
    [model] = until(lambda: model_processes(worker.pid), "it takes the job")
    model.suspend()  # so that the job is under way when the damage comes
    for name in ("queues.sqlite", "live.sqlite"):
        DAMAGE["middle"](workspace.home / name)

    def is_done():
        assert "backup" not in rig.said(worker)
        return activity.get(workspace, quick_job.id).status == "done"

    until(is_done, "the job is done")
    assert activity.get(workspace, quick_job.id).ticket != quick_job.ticket
    until(lambda: patiently(rig.workers), "its heartbeat is heard")


@pytest.mark.parametrize("damage", ["header", "middle"])
def test_damage_to_the_labels_file_names_it(damage, workspace, corpus, stancelab, tmp_path):
    corpus(20)
    workspace.db.close()
    DAMAGE[damage](workspace.home / "stancelab.sqlite")
    for command in ("export", "backup"):
        said = stancelab(command, tmp_path / "out.csv", fails=True)
        assert f"{workspace.home / 'stancelab.sqlite'} is damaged" in said and "stancelab restore" in said
