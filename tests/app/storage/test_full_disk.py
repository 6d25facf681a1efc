"""A limit on the size of files makes writes fail part-way, as a full disk does, and needs no privilege."""

import gc
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from random import Random

import pytest
from sqlalchemy import text
from sqlalchemy.exc import OperationalError

from app.config import load_config
from app.errors import describe
from app.services.labels import labelling
from app.storage.workspace import Workspace
from db import facts
from db.engine import errors
from db.engine.errors import is_passing
from stance_engine.backbone.store import Store
from tests.support.known_corpus import Corpus, up_to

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


# Too little for the index of a write-ahead log, and enough for what these tests take out.
NO_LOG = 30_000


@pytest.fixture(params=["closed", "killed"])
def left(request, stancelab, csv_file, home):
    """A workspace whose last change is in its file, or still in its log."""
    stancelab("import", csv_file("text,stance", ["Hello", "favor"]), "--target", "cars")
    script = (
        "import os, sqlite3; file = sqlite3.connect('stancelab.sqlite'); "
        "file.execute(\"UPDATE texts SET body = 'Last words'\"); file.commit(); "
        + ("file.close()" if request.param == "closed" else "os._exit(0)")
    )
    subprocess.run([sys.executable, "-c", script], cwd=home, check=True)


@pytest.fixture
def taken_out(stancelab, tmp_path):
    def check():
        stancelab("restore", tmp_path / "backup.zip", "--home", tmp_path / "other")
        stancelab("export", tmp_path / "restored.csv", "--home", tmp_path / "other")
        assert b"Last words,favor" in (tmp_path / "out.csv").read_bytes()
        assert (tmp_path / "out.csv").read_bytes() == (tmp_path / "restored.csv").read_bytes()

    return check


def test_a_workspace_on_a_full_disk_can_be_read(left, stancelab, csv_file, taken_out, tmp_path, request):
    gc.disable()  # writing again must not wait until a failed statement is collected
    request.addfinalizer(gc.enable)
    more = ("import", csv_file("text", ["More"]), "--target", "cars")
    with room(NO_LOG):
        stancelab("export", tmp_path / "out.csv")
        stancelab("backup", tmp_path / "backup.zip")
        assert "no account" in stancelab("account", "list")
        assert "1 rows in scope" in stancelab("exclude")
        stancelab("estimate", "--now")
        assert "disk is full" in stancelab(*more, fails=True)
    taken_out()
    stancelab(*more)


@pytest.mark.parametrize("left", ["closed"], indirect=True)
def test_a_read_only_workspace_can_be_read(left, home, taken_out, tmp_path, lacking):
    # Permissions bind root only once it has given up its right to override them.
    user = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    if user and not shutil.which("setpriv"):
        lacking("There is no setpriv")
    for path in (home, *home.rglob("*")):
        path.chmod(0o555)
    script = (
        "from app.cli import _app\n"
        "for line in ('export out.csv', 'backup backup.zip'): _app(line.split(), standalone_mode=False)"
    )
    subprocess.run([*user, sys.executable, "-c", script], cwd=tmp_path, check=True)
    taken_out()


def test_a_read_without_a_lock_is_not_trusted_if_a_writer_came_meanwhile(stancelab, csv_file):
    stancelab("import", csv_file("text", ["Hello"]), "--target", "cars")
    with room(NO_LOG):
        workspace = Workspace(load_config())
    with pytest.raises(errors.ChangedError) as changed, workspace.db.read() as session:
        with room(NO_LOG):
            facts.get(session, "identity")
        stancelab("import", csv_file("text", ["More"]), "--target", "cars")
    assert "cannot be trusted" in describe(changed.value)
    with workspace.db.write() as session:  # and there is no need to open it again
        facts.put(session, "room", True)
    workspace.db.close()


def test_totals_that_cannot_be_stored_are_summed_all_the_same(workspace, stancelab, csv_file):
    corpus = Corpus(workspace, stancelab, csv_file).add(up_to(10))
    corpus.score()
    stancelab("import", csv_file("text", ["A later text outdates the totals"]), "--target", "cars")
    workspace.db.close()
    with room(NO_LOG):
        stancelab("estimate", "--now")


def test_the_cache_can_be_read_on_a_full_disk(tmp_path):
    store = Store(tmp_path / "cache.sqlite", 10_000_000)
    store.put({b"key": b"value"}, 0)
    with room(NO_LOG):
        assert (store.get([b"key", b"other"]), store.present([b"key"])) == ({b"key": b"value"}, {b"key"})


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
