import hashlib
import json
import os
import stat
import subprocess
import sys
from contextlib import closing
from random import Random
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import numpy as np
import pytest
from sqlalchemy import update

from app.config import load_config
from app.errors import UserError
from app.services import backups
from app.services.labels import bulk, labelling
from app.storage.backups.archive import Archive
from app.storage.workspace import Workspace
from db import facts, jobs
from db.corpus import targets
from db.engine import contents
from db.models import Definition, Job
from stance_engine.models import modelfile

ODD = "nul \0, escape \ufdd0\ufdd1, \\u0000, 🚲 and\na line"


def opened():
    return closing(Workspace(load_config()).db)


def everything():
    """Every row and model of the workspace, but for what a restore renews."""
    with opened() as database, database.read() as session:
        connection = session.connection()
        held = {t.name: list(contents.rows(connection, t)) for t in contents.tables(connection)}
    held["facts"] = [row for row in held["facts"] if row[0] != "identity"]
    models = load_config().home / "models"
    return json.dumps(held, sort_keys=True), {path.name: path.read_bytes() for path in models.iterdir()}


@pytest.fixture
def filled(stancelab, csv_file, demo_rows, home):
    stancelab(
        "import", csv_file("id,text,stance", *demo_rows[:30], ["9" * 9000, "Long id", ""]), "--target", "cars"
    )
    workspace = Workspace(load_config())
    ticked = list(labelling.look_up(workspace, 1, [1, 2]).values())
    bulk.relabel(workspace, 1, ticked, "none", "ana", "search", replace=True)
    bulk.undo(workspace, 1, bulk.undoable(workspace, 1, "ana", "search")[0], "ana")
    with workspace.db.write() as session:
        session.execute(update(Definition).values(guidelines=ODD))
        facts.put(session, "odd", {ODD: [float("nan"), float("-inf"), 0.1, "NaN", "\ud83d", None]})
    modelfile.write(workspace.model_path("stcc-1"), {}, {"weights": np.random.default_rng(0).random(400)})
    workspace.db.close()


@pytest.fixture
def backup(filled, stancelab, tmp_path):
    assert "1 target, 31 rows" in stancelab("backup", tmp_path / "backup.zip")
    return tmp_path / "backup.zip"


@pytest.fixture
def move(tmp_path, monkeypatch, request):
    """Points the settings at a new folder, and a new database of this kind."""

    def to(kind, name="other"):
        url = request.getfixturevalue("cluster").create() if kind == "postgresql" else ""
        monkeypatch.setenv("STANCELAB_DATABASE_URL", url)
        monkeypatch.setenv("STANCELAB_HOME", str(tmp_path / name))
        return tmp_path / name

    return to


@pytest.fixture
def change(stancelab, csv_file, home):
    """Makes the workspace differ from its backup, in its rows and in its models."""

    def make():
        stancelab("import", csv_file("text", ["A later text"]), "--target", "buses")
        (home / "models" / "stcc-1.safetensors").write_bytes(b"later")
        (home / "models" / "stcc-2.safetensors").write_bytes(b"new")
        return everything()

    return make


def repack(path, edit):
    """Edit the members and the manifest, and make the digests fit."""
    with ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(members.pop("manifest.json"))
    edit(members, manifest)
    manifest["sha256"] = {
        getattr(n, "filename", n): hashlib.sha256(b).hexdigest() for n, b in members.items()
    }
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        for name, content in (members | {"manifest.json": json.dumps(manifest)}).items():
            archive.writestr(name, content)


@pytest.mark.both_databases
def test_a_workspace_moves_to_the_other_database_whole_and_goes_on(
    database, backup, move, stancelab, exported, csv_file
):
    before, export = everything(), exported()
    move("sqlite" if database == "postgresql" else "postgresql")
    stancelab("restore", backup)
    assert (everything(), exported()) == (before, export)
    stancelab("import", csv_file("text,stance", ["A later text", "favor"]), "--target", "buses")
    assert exported("target", "text", "stance")[-1] == ("buses", "A later text", "favor")


@pytest.mark.both_databases
def test_a_restore_overwrites_only_when_asked_and_keeps_what_was_there(backup, change, stancelab, home):
    first, second = everything(), change()
    assert "--replace" in stancelab("restore", backup, fails=True)
    assert everything() == second
    stancelab("restore", backup, "--replace")
    assert everything() == first
    [kept] = (home / "backups").iterdir()
    stancelab("restore", kept, "--replace")
    assert everything() == second


@pytest.mark.both_databases
def test_a_workspace_that_is_open_is_not_replaced(backup, workspace, stancelab):
    assert "in use" in stancelab("restore", backup, "--replace", fails=True)


@pytest.mark.both_databases
def test_a_backup_is_one_moment_and_waits_for_no_writer(
    database, filled, workspace, move, stancelab, tmp_path, relabel
):
    before = everything()

    def write_meanwhile(*_):
        relabel([3], "none")

    with workspace.db.write() as session:
        targets.add(session, "never committed", "", "")
        session.flush()
        backups.back_up(load_config(), tmp_path / "beside.zip", lambda *_: None)
        session.rollback()
    with pytest.MonkeyPatch.context() as patch:
        rows = contents.rows
        patch.setattr(contents, "rows", lambda *given: write_meanwhile() or rows(*given))
        stancelab("backup", tmp_path / "during.zip")
    assert everything() != before
    for name in ("beside", "during"):
        move("sqlite", name)
        stancelab("restore", tmp_path / f"{name}.zip")
        assert everything() == before


@pytest.mark.both_databases
def test_a_restore_queues_jobs_anew_and_disowns_what_browsers_still_hold(filled, stancelab, tmp_path, home):
    with opened() as database, database.write() as session:
        old = jobs.add(session, "read", {}, owner="a command")
        old.status, identity = "running", facts.get(session, "identity")
    (home / "queues.sqlite").touch()
    stancelab("backup", tmp_path / "backup.zip")
    stancelab("restore", tmp_path / "backup.zip", "--replace")
    with opened() as database, database.read() as session:
        job = session.get_one(Job, old.id)
        assert (job.status, job.owner, job.ticket == old.ticket) == ("queued", None, False)
        assert facts.get(session, "identity") not in (None, identity)
    assert not (home / "queues.sqlite").exists()


@pytest.mark.both_databases
@pytest.mark.parametrize(
    ("place", "happened"), [("db.facts:put", False), ("app.storage.backups.staging:_finish", True)]
)
def test_a_killed_restore_happened_or_did_not(place, happened, backup, change):
    first, second = everything(), change()
    module, name = place.split(":")
    script = f"import os, app.cli, {module}; {module}.{name} = lambda *_: os._exit(9); app.cli.main()"
    assert subprocess.run([sys.executable, "-c", script, "restore", backup, "--replace"]).returncode == 9
    assert everything() == (first if happened else second)


def test_a_damaged_database_can_be_replaced_and_is_kept(backup, stancelab, home):
    before = everything()
    (home / "stancelab.sqlite").write_text("notes " * 1000)
    assert "stancelab restore" in stancelab("export", home / "out.csv", fails=True)
    assert "--replace" in stancelab("restore", backup, fails=True)
    stancelab("restore", backup, "--replace")
    assert everything() == before
    assert next(home.glob("backups/*/stancelab.sqlite")).read_text() == "notes " * 1000


@pytest.mark.parametrize("spoil", [lambda whole: whole[:-8] + bytes(8), lambda whole: whole[:50]])
def test_a_damaged_model_is_named_and_the_rest_is_backed_up(spoil, filled, stancelab, home, tmp_path, move):
    tables, models = everything()
    (home / "models" / "stcc-2.safetensors").write_bytes(spoil(models["stcc-1.safetensors"]))
    said = stancelab("backup", tmp_path / "backup.zip")
    assert "1 model." in said and "Left out, as damaged or unreadable: stcc-2." in said
    move("sqlite")
    assert "Damaged" not in stancelab("restore", tmp_path / "backup.zip")
    assert everything() == (tables, models)


def test_a_restore_names_a_model_that_was_backed_up_damaged(backup, move, stancelab):
    repack(backup, lambda members, _: members.update({"models/stcc-1.safetensors": b"spoiled"}))
    move("sqlite")
    assert "Damaged before the backup was made: stcc-1." in stancelab("restore", backup)


def test_no_flipped_or_missing_byte_goes_unnoticed(backup):
    whole, random, refused = backup.read_bytes(), Random(0), 0

    def held():
        with Archive(backup, lambda *_: None) as archive:
            return archive.manifest, [list(archive.batches(table)) for table in ("labels", "texts")]

    expected = held()
    for _ in range(300):
        at = random.randrange(len(whole))
        rest = bytes([whole[at] ^ 1 << random.randrange(8)]) + whole[at + 1 :]
        backup.write_bytes(whole[:at] + (rest if random.random() < 0.8 else b""))
        try:
            assert held() == expected  # as when a member's date has changed
        except UserError:
            refused += 1
    assert refused > 200


def link():
    member = ZipInfo("models/link.safetensors")
    member.external_attr = (stat.S_IFLNK | 0o777) << 16
    return member


def swap(table, old, new):
    name = f"tables/{table}.jsonl"
    return lambda members, _: members.update({name: members[name].replace(old, new, 1)})


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda members, _: members.update({"models/../../out.safetensors": b""}), "leaves the workspace"),
        (lambda members, _: members.update({"/tmp/out.safetensors": b""}), "leaves the workspace"),
        (lambda members, _: members.update({"..\\out.safetensors": b""}), "leaves the workspace"),
        (lambda members, _: members.update({"stancelab.sqlite": b""}), "not those of its manifest"),
        (lambda members, _: members.update({link(): b"../../out"}), "a link"),
        (lambda members, _: members.update({"models/vast.safetensors": bytes(20_000_000)}), "unpacks to"),
        (lambda _, manifest: manifest.update(format="9999"), "newer"),
        (lambda _, manifest: manifest.update(stancelab_backup=2, rows=None), "newer"),
        (lambda _, manifest: manifest.update(format="0000"), "damaged"),
    ],
)
def test_an_unfit_archive_is_refused_before_anything_is_made(edit, cause, backup, move, stancelab):
    repack(backup, edit)
    other = move("sqlite")
    assert cause in stancelab("restore", backup, fails=True)
    assert not other.exists()


@pytest.mark.both_databases
def test_rows_that_do_not_fit_change_nothing(backup, change, stancelab, home):
    whole, before = backup.read_bytes(), change()
    for edit in (
        swap("texts", b"[1,", b"[999,"),
        swap("texts", b"[2,", b"[1,"),
        swap("targets", b"[1,", b'["one",'),
        lambda _, manifest: manifest["rows"].update(labels=999),
        lambda _, manifest: manifest["columns"].pop("labels"),
    ):
        backup.write_bytes(whole)
        repack(backup, edit)
        assert "damaged" in stancelab("restore", backup, "--replace", fails=True)
        assert not list(home.rglob(".restore*"))
    assert everything() == before
    assert not list((home / "backups").iterdir())


def test_a_backup_is_private_and_holds_no_cache(filled, workspace, stancelab, tmp_path):
    (workspace.folder("cache") / "cache.sqlite").touch()
    (workspace.folder("models") / ".draft.safetensors").touch()
    stancelab("backup", tmp_path / "backup.zip")
    with ZipFile(tmp_path / "backup.zip") as archive:
        others = [name for name in archive.namelist() if not name.startswith("tables/")]
    assert others == ["models/stcc-1.safetensors", "manifest.json"]
    assert os.name != "posix" or (tmp_path / "backup.zip").stat().st_mode & 0o077 == 0


def test_mistaken_paths_are_named(stancelab, tmp_path, csv_file, home):
    assert "no workspace" in stancelab("backup", tmp_path / "backup.zip", fails=True)
    assert "no file" in stancelab("restore", tmp_path / "backup.zip", fails=True)
    assert "not a Stancelab backup" in stancelab("restore", csv_file("text", ["Hello"]), fails=True)
    assert not home.exists()


def test_the_most_repetitive_workspace_is_not_taken_for_a_bomb(workspace, stancelab, tmp_path, move):
    with workspace.db.write() as session:
        facts.put(session, "long", "x" * 20_000_000)
    stancelab("backup", tmp_path / "backup.zip")
    move("sqlite")
    stancelab("restore", tmp_path / "backup.zip")
    with opened() as database, database.read() as session:
        is_whole = facts.get(session, "long") == "x" * 20_000_000  # or a failure would compare them for hours
    assert is_whole
