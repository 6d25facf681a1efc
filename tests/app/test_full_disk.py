"""A limit on the size of files makes writes fail part-way, as a full disk does, and needs no privilege."""

from contextlib import contextmanager
from random import Random

import pytest
from sqlalchemy import text
from sqlalchemy.exc import OperationalError

from app.errors import describe
from app.services import labelling
from db.errors import is_passing

resource = pytest.importorskip("resource")


@contextmanager
def room(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.fixture
def large(csv_file):
    random = Random(0)
    return csv_file("id,text,junk", *((n, f"Text {n}", random.randbytes(10_000).hex()) for n in range(100)))


def test_each_command_says_so_changes_nothing_and_works_once_there_is_room(
    stancelab, csv_file, large, exported, tmp_path, home
):
    stancelab("import", csv_file("text", ["Hello"]), "--target", "cars")
    (tmp_path / "out.csv").write_text("an earlier export")
    for command in (
        ["import", large, "--target", "cars"],
        ["export", tmp_path / "out.csv"],
        ["export", tmp_path / "out.xlsx"],
        ["backup", tmp_path / "backup.zip"],
        ["restore", tmp_path / "backup.zip", "--replace"],
        ["--home", tmp_path / "other", "restore", tmp_path / "backup.zip"],
    ):

        def state():
            files = [path for path in tmp_path.rglob("*") if path.is_file() and path.parent.name != "locks"]
            return exported(), {path: path.parent == tmp_path and path.read_bytes() for path in files}

        exported()
        before = state()
        with room(600_000):
            assert "disk is full" in stancelab(*command, fails=True), command
        assert state() == before, command
        stancelab(*command)


def test_a_label_is_not_acknowledged_until_there_is_room(workspace, cars, press):
    one = press(20, "favor")
    with pytest.raises(OperationalError) as full, room(1000):
        labelling.save(workspace, [one])
    assert is_passing(full.value) and "disk is full" in describe(full.value)
    assert labelling.look_up(workspace, cars, [20])[20].stance is None
    assert labelling.save(workspace, [one]).stored == {one["key"]: True}


@pytest.mark.postgresql
def test_the_servers_full_disk_is_told_alike(workspace, cars, stancelab, csv_file, exported):
    before, command = exported(), ("import", csv_file("text,stance", ["Hello", "none"]), "--target", "buses")
    with workspace.db.write() as session:
        raises = "$$BEGIN RAISE disk_full; END$$"
        session.execute(text(f"CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS {raises}"))
        session.execute(text("CREATE TRIGGER no_room BEFORE INSERT ON labels EXECUTE FUNCTION no_room()"))
    assert "disk is full" in stancelab(*command, fails=True)
    assert exported() == before
    with workspace.db.write() as session:
        session.execute(text("DROP FUNCTION no_room CASCADE"))
    stancelab(*command)
