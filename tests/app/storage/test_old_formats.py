"""Each folder of tests/formats holds a workspace, and its export, as the code of that format wrote them."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import text

from app.config import load_config
from app.services.corpus import groups
from app.services.labels import bulk, labelling
from app.storage import location
from app.storage.backups.archive import Archive
from app.storage.workspace import Workspace
from db.engine import contents, formats, sqlite
from db.engine.connection import FORMAT, Database

KEPT = Path(__file__).parents[2] / "formats"
FORMATS = sorted(path.parent.name for path in KEPT.glob("*/stancelab.sql"))
# Later formats calibrate what the model said, so its probabilities may differ.
SAME = ("id", "target", "text", "stance", "source", "model", "district")


def unpack(name, path, more=""):
    path.parent.mkdir(exist_ok=True)
    with closing(sqlite3.connect(path)) as file:
        file.executescript((KEPT / name / "stancelab.sql").read_text("utf-8") + more)
        file.execute("PRAGMA journal_mode=WAL")


@pytest.fixture
def old(home, database, tmp_path):
    """Makes the test's workspace one of that format."""

    def make(name, more=""):
        if database == "sqlite":
            return unpack(name, home / location.FILE, more)
        unpack(name, tmp_path / "old.sqlite", more)
        server = Database(location.of(load_config()))
        with closing(server), server.write() as session, sqlite.looking(tmp_path / "old.sqlite") as source:
            connection = session.connection()
            formats.upgrade(connection, name)
            empty = {table.name: table for table in contents.tables(connection)}
            with contents.filling(connection, list(empty.values())):
                for table in contents.tables(source):
                    if rows := list(contents.rows(source, table)):
                        contents.add(connection, empty[table.name], table.columns.keys(), rows)
        return None

    return make


@pytest.fixture
def exports_as(stancelab, tmp_path):
    def check(name):
        stancelab("export", tmp_path / "now.jsonl")
        now, then = (
            [[json.loads(line)[column] for column in SAME] for line in path.read_text("utf-8").splitlines()]
            for path in (tmp_path / "now.jsonl", KEPT / name / "export.jsonl")
        )
        assert now == then

    return check


def stored():
    """The format, and every row."""
    with closing(Database(location.of(load_config()))) as database, database.read() as session:
        connection = session.connection()
        rows = {table.name: list(contents.rows(connection, table)) for table in contents.tables(connection)}
        return connection.scalar(text("SELECT version_num FROM alembic_version")), rows


def test_every_format_is_kept():
    assert [f"{number + 1:04}" for number in range(int(FORMAT))] == FORMATS, "run tests/formats/write.py"


@pytest.mark.both_databases
@pytest.mark.parametrize("name", FORMATS)
def test_a_workspace_is_upgraded_after_a_backup_that_restores(name, old, exports_as, stancelab, home):
    old(name)
    _, before = stored()
    exports_as(name)
    assert stored()[0] == FORMAT
    if name == FORMAT:
        assert not (home / "backups").exists()
        return
    [backup] = (home / "backups").iterdir()
    with Archive(backup, lambda *_: None) as archive:
        assert archive.manifest.format == name
        assert {table: sum(archive.batches(table), []) for table in before} == before  # noqa: RUF017
    stancelab("restore", backup, "--replace")
    exports_as(name)


@pytest.mark.both_databases
def test_what_format_0003_stored_means_the_same_and_can_be_taken_back(old, stancelab, exported):
    noon = "'2026-12-26 12:00:00'"

    def rule(number, kind, value):
        fields = json.dumps({"kind": kind, "values": [value], "column": "", "others": False})
        return f"INSERT INTO exclusions VALUES({number}, 1, '{fields}', 'words', 0, 'model', {noon});"

    def event(number, text, stance, analyst, picked):
        said = f"NULL, 'label', '{stance}', 'analyst', 0, '', '{analyst}', '{picked}', NULL, NULL, NULL, NULL"
        when = f"{noon}, {int(picked != 'settle')}"
        return f"INSERT INTO labels VALUES({number}, 'card:pressed-{number}', 1, 1, {text}, {said}, {when});"

    reopened = "UPDATE target_texts SET state = 'disputed', audit = 1 WHERE target_id = 1 AND text_id = 14;"
    events = event(30, 14, "favor", "cy", "settle") + event(31, 14, "none", "ana", "audit")
    old("0003", rule(1, "search", "lumbe") + rule(2, "group", "1") + events + reopened)
    with closing((workspace := Workspace(load_config())).db):
        groups.group_by(workspace, 1, "none")  # which applies the rules afresh
        assert labelling.look_up(workspace, 1, [14])[14].stance == "favor"
        assert [batch.id for batch in bulk.undoable(workspace, 1, "ana", "audit")] == ["pressed-31"]
    assert [row["text"][:5] for row in exported() if row["stancelab_excluded"]] == ["Three", "I'm a", "Three"]
    assert "Deleted 25 rows" in stancelab("imports", "--undo", "last", "--yes")
    assert not stored()[1]["texts"] and "stcc-1" not in str(stored())


@pytest.mark.both_databases
def test_processes_that_start_together_upgrade_once(old, database, exports_as, tmp_path):
    old("0001")
    # On PostgreSQL each has its own folder, and so shares no file lock, as on several machines.
    homes = [tmp_path / ("home" if database == "sqlite" else f"home{n}") for n in range(3)]
    script = "import app.storage.workspace, app.cli; print(flush=True); input(); app.cli.main()"
    started = [
        subprocess.Popen(
            [sys.executable, "-c", script, "--home", home, "export", tmp_path / "out.csv"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        for home in homes
    ]
    for process in started:
        process.stdout.readline()
    for process in started:
        process.stdin.write(b"\n")
        process.stdin.flush()
    for process in started:
        process.communicate()
    assert [process.returncode for process in started] == [0, 0, 0]
    assert len(list(tmp_path.glob("home*/backups/*"))) == 1
    exports_as("0001")


@pytest.mark.both_databases
def test_an_upgrade_that_fails_changes_nothing(old, home, monkeypatch):
    old("0002")
    before = stored()
    monkeypatch.setattr("db.facts.put", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        Workspace(load_config())
    assert stored() == before
    assert not list((home / "backups").iterdir())


def test_a_backup_leaves_an_old_workspace_in_its_format(old, stancelab, tmp_path):
    old("0001")
    before = stored()
    assert "stcc-1. Check --home" in stancelab("backup", tmp_path / "backup.zip")  # its file is not kept
    assert stored() == before


@pytest.mark.both_databases
def test_a_workspace_from_a_newer_release_is_refused_untouched(old, stancelab, home, tmp_path, csv_file):
    old("0002")
    stancelab("backup", tmp_path / "backup.zip")
    with closing(Database(location.of(load_config()))) as database, database.write() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))

    def files():
        return {path: path.is_file() and path.read_bytes() for path in home.rglob("*")}

    before = stored(), files()
    for command in (
        ["import", csv_file("text", ["Hello"]), "--target", "cars"],
        ["backup", tmp_path / "other.zip"],
        ["restore", tmp_path / "backup.zip", "--replace"],
    ):
        assert "newer" in stancelab(*command, fails=True)
    assert (stored(), files()) == before


def test_the_log_that_a_newer_release_left_behind_is_not_touched_either(old, stancelab, home):
    old("0002")
    change = "UPDATE alembic_version SET version_num = 'ffff_future'"
    script = f"import os, sqlite3; c = sqlite3.connect('{location.FILE}'); c.execute({change!r}); c.commit()"
    subprocess.run([sys.executable, "-c", f"{script}; os._exit(0)"], cwd=home, check=True)
    files = [home / location.FILE, home / f"{location.FILE}-wal"]
    before = [path.read_bytes() for path in files]
    assert "newer" in stancelab("predict", fails=True)
    assert [path.read_bytes() for path in files] == before
