"""The commands and the worker, with real processes."""

import re
import signal
import socket
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
import typer

from app import cli
from app.services import activity
from app.services.corpus import targets
from app.services.models import training


@pytest.fixture
def start(home):
    started = []

    def run(*arguments):
        # A shell starts its background jobs deaf to Ctrl-C, and their children inherit that.
        hear = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
        started.append(subprocess.Popen([sys.executable, "-m", "app", *arguments], preexec_fn=hear))
        return started[-1]

    yield run
    for process in started:
        process.kill()
        process.wait()


def model_processes(home):
    """The ids of the processes that run a model for this workspace."""
    if not Path("/proc/self/environ").exists():
        pytest.skip("needs /proc")
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if b"app.jobs.model_process" in (process / "cmdline").read_bytes():
                found += [int(process.name)] if bytes(home) in (process / "environ").read_bytes() else []
        except OSError:
            continue
    return found


def test_predict_and_train_do_their_own_work(with_model, workspace, cars, stancelab, exported, home):
    targets.reuse_texts(workspace, targets.add(workspace, "buses"), cars, "ana")
    stancelab("predict", "--target", "A CAR-FREE CITY CENTRE")
    assert set(exported("target", "model")) == {("a car-free city centre", "instant"), ("buses", "")}
    stancelab("train", "--seed", "3", "--preset", "cpu")
    assert set(exported("target", "model")) == {
        ("a car-free city centre", "stcc-1"),
        ("buses", "zero-shot+transfer"),
    }
    assert training.history(workspace, cars)[0].run.settings["seed"] == 3
    assert model_processes(home) == []


@pytest.mark.skipif(not Path("/proc/self/autogroup").exists(), reason="needs Linux's autogroups")
def test_the_model_gives_way_to_other_sessions(with_model, cars, start, eventually, home, monkeypatch):
    monkeypatch.delenv("STANCELAB_NICENESS", raising=False)
    own = Path("/proc/self/autogroup").read_text()
    start("train")
    (model,) = eventually(lambda: model_processes(home))
    eventually(lambda: Path(f"/proc/{model}/autogroup").read_text().endswith("nice 10\n"))
    assert Path("/proc/self/autogroup").read_text() == own


@pytest.mark.parametrize(("sent", "status"), [(signal.SIGINT, "cancelled"), (signal.SIGKILL, "failed")])
def test_a_stopped_command_stops_its_run(sent, status, with_model, workspace, cars, start, eventually, home):
    command = start("train")
    eventually(lambda: model_processes(home))
    command.send_signal(sent)
    assert command.wait()
    eventually(lambda: not model_processes(home))
    assert activity.active(workspace) == []
    assert training.history(workspace, cars)[0].run.job.status == status


def test_offline_the_message_names_the_missing_model(cars, stancelab):
    assert "nobody/no-such-model is not on this machine" in stancelab("predict", fails=True)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["train", "--target", "buses"], "no labels"),
        (["train", "--method", "magic"], "no method"),
        (["train", "--preset", "fast"], "no preset"),
        (["train", "--seed", "-1"], "seed"),
        (["train", "--seed", "one"], "--seed"),
        (["predict", "--target", "busses"], "Did you mean “buses”"),
        (["export", "out.pdf"], "--format"),
        (["export", "no/such/folder.csv"], "does not exist"),
        (["export", "home/stancelab.sqlite", "--format", "csv"], "workspace's own"),
        (["import", "missing.csv", "--target", "x"], "no file"),
        (["serve", "--host", "0.0.0.0"], "no sign-in"),
        (["--port", "9000", "predict"], "after `serve`"),
        (["dance"], "No such command"),
    ],
)
def test_bad_input_gets_one_line_and_starts_nothing(
    arguments, cause, workspace, cars, stancelab, monkeypatch
):
    monkeypatch.chdir(workspace.home.parent)
    targets.add(workspace, "buses")
    assert cause in stancelab(*arguments, fails=True)
    assert activity.active(workspace) == training.history(workspace, cars) == []


def test_a_port_in_use_is_named(stancelab):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in stancelab("--port", taken.getsockname()[1], fails=True)


@pytest.mark.parametrize("name", ["STANCELAB_CACHE_GB", "STANCELAB_DATABASE_URL"])
def test_a_setting_that_cannot_be_honoured_is_named(name, stancelab, monkeypatch):
    monkeypatch.setenv(name, "lots")
    assert name in stancelab("predict", fails=True)


@pytest.mark.parametrize("arguments", [["predict"], ["train"], ["export", "out.csv"]])
def test_a_mistyped_home_is_named_and_not_made(arguments, stancelab, home):
    assert str(home) in stancelab(*arguments, fails=True)
    assert not home.exists()


def test_the_reference_has_every_command_and_flag():
    reference = (Path(__file__).parents[3] / "docs" / "reference.md").read_text()
    for name, command in typer.main.get_command(cli._app).commands.items():
        assert f"stancelab {name}" in reference
        for flag in (flag for option in command.params for flag in option.opts if flag.startswith("--")):
            assert re.search(rf"{flag}\b", reference), flag
