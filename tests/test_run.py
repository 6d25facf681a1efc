"""`run.py`, with real environments and pip, on a small project that needs no network."""

import os
import runpy
import shutil
import sqlite3
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from zipfile import ZipFile

import pytest
from packaging.specifiers import SpecifierSet

from db.engine import sqlite

ROOT = Path(__file__).parents[1]
PROGRAM = "import sys, torch\ndef main(): print(torch.BUILD, sys.argv[1:]); return 3"
AS_3_14 = """
import platform, runpy, sys
platform.python_version = lambda: "3.14.0"
platform.python_version_tuple = lambda: ("3", "14", "0")
runpy.run_path(sys.argv.pop(1), run_name="__main__")
"""


def wheel(folder, name, version, code, entry_points=""):
    folder.mkdir(parents=True, exist_ok=True)
    path, info = folder / f"{name}-{version}-py3-none-any.whl", f"{name}-{version}.dist-info"
    with ZipFile(path, "w") as made:
        made.writestr(f"{name}.py", code)
        made.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
        made.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        made.writestr(f"{info}/entry_points.txt", entry_points)
        made.writestr(f"{info}/RECORD", "")
    (folder / "index.html").write_text(f'<!DOCTYPE html><a href="{path.name}">{path.name}</a>')


@pytest.fixture
def project(tmp_path, monkeypatch):
    folder = tmp_path / "my project"
    folder.mkdir()
    shutil.copy(ROOT / "run.py", folder)
    (folder / "pyproject.toml").touch()
    (folder / "requirements.txt").write_text("stancelab==1\ntorch==2\n")
    wheel(
        tmp_path / "usual/stancelab", "stancelab", "1", PROGRAM, "[console_scripts]\nstancelab=stancelab:main"
    )
    wheel(tmp_path / "usual/torch", "torch", "2", "BUILD = 'cuda'")
    wheel(tmp_path / "cpu/torch", "torch", "2+cpu", "BUILD = 'cpu'")
    for name in [name for name in os.environ if name.startswith("PIP_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_DISABLE_PIP_VERSION_CHECK", "1")
    monkeypatch.setenv("PIP_INDEX_URL", (tmp_path / "usual").as_uri())
    monkeypatch.setenv("STANCELAB_TORCH_INDEX", (tmp_path / "cpu").as_uri())
    return folder


@pytest.fixture
def script():
    return runpy.run_path(str(ROOT / "run.py"))


def run(project, *arguments, python=()):
    command = [sys.executable, *python, project / "run.py", *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def test_an_unfinished_environment_is_replaced_and_a_whole_one_is_kept(project, tmp_path):
    (project / ".venv").mkdir()
    (project / ".venv" / "half-installed").touch()
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(lambda _: run(project, "train", "a b"), range(2))
    assert second.stdout == first.stdout
    assert (first.returncode, first.stdout) == (3, "cpu ['train', 'a b']\n"), first.stderr
    assert not (project / ".venv" / "half-installed").exists()

    # An update that fails, as it does offline, must not cost the user the environment.
    requirements = (project / "requirements.txt").read_text()
    (project / "requirements.txt").write_text(f"{requirements}absent==1\n")
    assert "did not finish" in run(project).stderr
    (project / "requirements.txt").write_text(requirements)
    again = run(project, python=["-c", AS_3_14])
    assert (again.stdout, again.stderr) == ("cpu []\n", "")


def test_a_talkative_python_will_do_and_a_linked_environment_is_left_alone(project, script, tmp_path):
    talking = "import runpy, sys; print('Hello'); runpy.run_path(sys.argv.pop(1), run_name='__main__')"
    assert script["fault_of"]([sys.executable, "-c", talking]) == ""
    (tmp_path / "other").mkdir()
    (project / ".venv").symlink_to(tmp_path / "other")
    assert "is a link" in run(project).stderr and not list((tmp_path / "other").iterdir())


def test_a_failed_first_install_leaves_nothing(project, monkeypatch):
    script = runpy.run_path(str(project / "run.py"))

    def fail(command, **_):
        assert script["VENV"].exists()
        raise subprocess.CalledProcessError(1, command)

    monkeypatch.setattr(subprocess, "check_call", fail)
    with pytest.raises(SystemExit, match="did not finish"):
        script["install"](dev=False)
    assert not script["VENV"].exists()


def test_a_python_that_will_not_do_is_refused_in_one_line_or_gives_way(project, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("PYENV_VERSION", "")  # so that it is put back
    refused = run(project, python=["-c", AS_3_14])
    [line] = refused.stderr.splitlines()
    assert "needs Python 3.11 to 3.13" in line and "is version 3.14.0" in line
    assert refused.returncode == 1 and not (project / ".venv").exists()

    script = runpy.run_path(str(project / "run.py"))
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(SystemExit, match="has SQLite"):
        script["choose_python"]()
    (tmp_path / "python3.12").symlink_to(Path(sys.executable).resolve())
    assert script["choose_python"]() == ["python3.12"]


@pytest.mark.parametrize(
    ("system", "card", "build"),
    [("linux", None, "cpu"), ("linux", "yes", ""), ("win32", "yes", "cu130"), ("win32", None, "")],
)
def test_torch_has_cuda_only_with_an_nvidia_card(script, system, card, build, monkeypatch):
    monkeypatch.delenv("STANCELAB_TORCH_INDEX", raising=False)
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "which", {"nvidia-smi": card}.get)
        patch.setattr(sys, "platform", system)
        index = script["torch_index"]()
    assert index.rpartition("/")[2] == build


def test_every_file_names_the_same_versions(script):
    allowed = SpecifierSet(tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["requires-python"])
    assert set(allowed.filter(f"3.{minor}" for minor in range(30))) == set(script["VERSIONS"])
    assert (ROOT / ".python-version").read_text().strip() in script["VERSIONS"]
    assert script["OLDEST_SQLITE"] == sqlite.OLDEST
