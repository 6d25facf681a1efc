"""Ways to pay once for real work that many tests need.

None of them changes an answer, or what a workspace and its cache hold.
"""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import cache

import typer
from sqlalchemy import Engine, event

from app.config import load_config
from app.jobs import supervisor
from app.jobs.heartbeat import Heartbeat
from app.jobs.model_process import do_step
from app.jobs.runner import Runner
from app.machine import Device
from app.services import activity
from app.storage.workspace import Workspace
from db import jobs
from db.engine.errors import is_passing


def keep_what_commands_build(monkeypatch):
    """A process builds its parser and compiles its SQL once. Here every command would do so again."""
    monkeypatch.setattr("typer.main.get_command", cache(typer.main.get_command))
    statements = _Statements()
    event.listen(Engine, "engine_connect", lambda made: made.execution_options(compiled_cache=statements))


class _Statements(dict):
    """SQLAlchemy's key begins with an engine's own dialect. By its class, all engines of a kind share."""

    def get(self, key):
        return super().get((type(key[0]), *key[1:]))

    def __setitem__(self, key, compiled):
        super().__setitem__((type(key[0]), *key[1:]), compiled)


def run_steps_in_this_process(monkeypatch):
    """Commands then start no model process, which would import torch and load the model each time."""

    def step(runner, job_id, ticket):
        do_step(runner._workspace, job_id, ticket)
        with runner._workspace.db.read() as session:
            return jobs.held(session, job_id, ticket) is not None

    monkeypatch.setattr(Runner, "step", step)


def start_no_worker():
    """In a server's process, whose jobs `worker_thread` does."""
    supervisor.keep_a_worker = lambda config: None


def look_for_no_components():
    """Streamlit would read every installed package's metadata, and the card is in none of them."""
    from streamlit.components.v2.component_manager import BidiComponentManager

    BidiComponentManager.discover_and_register_components = lambda *_, **__: None


@contextmanager
def worker_thread():
    """Stands in for the server's worker: it joins as that does, and gives each waiting job a step in turn."""
    workspace, ended = Workspace(load_config()), threading.Event()

    def work():
        while not ended.wait(0.1):
            try:
                for job in activity.active(workspace):
                    if job.owner is None:
                        do_step(workspace, job.id, job.ticket)
            except Exception as error:
                if not is_passing(error):
                    raise

    me = Heartbeat(workspace, "server", Device())
    me.join()
    with closing(workspace.db), ThreadPoolExecutor() as threads:
        working = threads.submit(work)
        try:
            yield
        finally:
            ended.set()
            working.result()
            me.leave()


def remember_the_frozen_layers(monkeypatch, backbone):
    """The backbone is loaded once, and its frozen layers read each view of a text once.

    This lies beneath the workspace's cache, which is empty at the start of each test as it is for a new user.
    """
    from stance_engine.backbone import trunk

    for owner, name, replacement in _remembering(trunk, backbone):
        monkeypatch.setattr(owner, name, replacement)


@cache
def _remembering(trunk, backbone):
    load, tokens, run = trunk.load_encoder, trunk.Tokens, trunk.Trunk._run
    encoder, states = load(backbone, trunk.best_device()), {}
    its_tokens = tokens(backbone, encoder.window, len(encoder.embeddings.words))

    def run_once(self, view, split, passages):
        if self.encoder is not encoder:
            return run(self, view, split, passages)
        keys = [(view.key, passage) for passage in passages]
        unread = [passage for passage in passages if (view.key, passage) not in states]
        states.update(zip([(view.key, one) for one in unread], run(self, view, split, unread), strict=True))
        return [states[key].clone() for key in keys]

    return (
        (trunk, "load_encoder", lambda one, *rest: encoder if one == backbone else load(one, *rest)),
        (trunk, "Tokens", lambda one, *rest: its_tokens if one == backbone else tokens(one, *rest)),
        (trunk.Trunk, "_run", run_once),
    )
