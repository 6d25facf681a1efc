"""What differs on Windows, on old Linux and on Heroku, as far as any machine can show it."""

import io
import os
import sqlite3
import sys
from contextlib import closing
from pathlib import PureWindowsPath
from urllib.parse import unquote, urlsplit

import pytest

from app import cli
from app.config import load_config
from app.jobs import supervisor
from app.jobs.queues import Queues
from app.services import accounts
from app.services.corpus import targets
from app.storage.workspace import Workspace
from db.engine import sqlite

ECHO = """
import os, queue, sys
from app.jobs import supervisor
orders = queue.Queue()
send = supervisor.hold(orders.put)
send(b"%r " % sys.stdin.read() + orders.get())
orders.get()
"""


def test_a_started_process_takes_its_orders_off_standard_input(home, tmp_path, monkeypatch):
    (tmp_path / "echo.py").write_text(ECHO)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    with supervisor.Process("echo", load_config()) as process:
        process.stdin.write(b"go\n")
        process.stdin.flush()
        assert process.receive(60) == b"'' go\n"
    assert process.returncode == 0


@pytest.mark.parametrize("path", [r"\\files\team\a #1 100%.sqlite", r"C:\Zoë\a.sqlite", r"\\?\UNC\files\b\a"])
def test_a_windows_path_makes_a_uri_with_no_host(path):
    parts = urlsplit(sqlite.uri(PureWindowsPath(path)))
    assert (parts.netloc, unquote(parts.path), parts.query, parts.fragment) == ("", path, "", "")


def test_every_file_of_a_workspace_stays_in_a_folder_whose_name_looks_like_a_uri(home, tmp_path):
    name = "Zoë's 100%41 #1 & a=b" + ("" if sys.platform == "win32" else "?mode=ro")
    workspace = Workspace(load_config(tmp_path / "all" / name))
    with closing(workspace.db), closing(Queues(workspace, "me", ["long"])) as queues:
        workspace.check_writable()
        queues.connect()
    assert [path.name for path in (tmp_path / "all").iterdir()] == [name]
    for file, table in (("stancelab", "labels"), ("live", "workers"), ("queues", "workflow_status")):
        with closing(sqlite3.connect(workspace.home / f"{file}.sqlite")) as connection:
            assert connection.execute(f"SELECT * FROM {table}").fetchall() == []


def test_redirected_output_is_utf8_whatever_the_code_page(workspace, monkeypatch):
    targets.add(workspace, "地下鉄 🚇")
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(written := io.BytesIO(), "cp1252"))
    monkeypatch.setattr(sys, "argv", ["stancelab", "target", "地下鉄 🚇"])
    with pytest.raises(SystemExit):
        cli.main()
    sys.stdout.flush()
    assert "地下鉄 🚇" in written.getvalue().decode()


@pytest.mark.both_databases
def test_an_old_sqlite_is_refused_before_anything_is_made(stancelab, home, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    monkeypatch.setattr(sqlite3, "sqlite_version", "3.34.1")
    assert "has SQLite 3.34.1, and Stancelab needs 3.35" in stancelab("account", "add", "Ana", fails=True)
    assert not home.exists()


@pytest.mark.postgresql
def test_only_on_heroku_is_database_url_the_workspaces(stancelab, home, tmp_path, monkeypatch):
    theirs = load_config().database_url.get_secret_value()
    monkeypatch.setenv("DATABASE_URL", f"postgres://{theirs.partition('://')[2]}")
    monkeypatch.delenv("STANCELAB_DATABASE_URL")
    monkeypatch.delenv("DYNO", raising=False)
    assert load_config().database_url is None

    monkeypatch.setenv("DYNO", "run.1")
    monkeypatch.setattr(sys, "stdin", io.StringIO("Ana's password\n"))
    stancelab("account", "add", "Ana")
    another_dyno = Workspace(load_config(tmp_path / "fresh disk"), create=False)
    with closing(another_dyno.db):
        assert accounts.names(another_dyno) == ["Ana"]

    monkeypatch.setenv("STANCELAB_DATABASE_URL", "postgresql:///named")
    assert load_config().database_url.get_secret_value() == "postgresql:///named"


def test_a_dyno_with_nowhere_to_keep_an_account_refuses_it(stancelab, home, monkeypatch):
    monkeypatch.setenv("DYNO", "run.1")
    monkeypatch.delenv("DATABASE_URL", raising=False)
    assert load_config().home == home
    monkeypatch.delenv("STANCELAB_HOME")
    assert "disk is thrown away" in stancelab("account", "list", fails=True)
