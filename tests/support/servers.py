"""The app's server, for the browser tests."""

import multiprocessing
import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, suppress

from tests.support import shortcuts

# What a server imports before it has drawn its pages, which takes longer than most tests do.
_PRELOADED = """
    pytest tests.support.servers app.cli app.views.server uvicorn pandas pyarrow plotly.graph_objects
    app.views.targets.page app.views.label.page app.views.train.page app.views.review app.views.explore.page
    app.views.results.page alembic.command streamlit.emojis huggingface_hub.file_download
    anyio._backends._asyncio uvicorn.protocols.http.auto uvicorn.protocols.websockets.auto
    db.engine.postgresql
"""


class Server:
    """`stancelab serve` as users start it, with its worker and the worker's model processes."""

    def __init__(self, port, log):
        self.url, self._port, self._log = f"http://127.0.0.1:{port}", port, log
        self._running = ExitStack()

    def start(self, *arguments, program=(sys.executable, "-m", "app"), **options):
        command = [*program, *self._arguments(arguments)]
        process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options)
        # Reading to the end waits for the worker too, which shares the server's standard error.
        self._running.callback(lambda: self._note(process.communicate()[1]))
        self._running.callback(process.kill)
        for line in process.stderr:
            if self.url in line:
                return
            self._note(line)
        raise AssertionError(self.said())

    def kill(self):
        self._running.close()

    def said(self):
        return self._log.read_text("utf-8") if self._log.exists() else ""

    def _note(self, words):
        with self._log.open("a", encoding="utf-8") as log:
            log.write(words)

    def _arguments(self, arguments):
        return [*arguments, "--port", str(self._port), "--no-browser"]


class WarmServer(Server):
    """The same command in a process that has its imports already. The test's own process does the jobs."""

    def start(self, *arguments):
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(_PRELOADED.split())
        process = context.Process(
            target=_serve, args=(self._arguments(arguments), dict(os.environ), self._log)
        )
        process.start()
        self._running.callback(process.join)
        self._running.callback(process.kill)
        while not self._is_listening():
            assert process.is_alive(), self.said()
            time.sleep(0.05)
        self._running.enter_context(shortcuts.worker_thread())

    def _is_listening(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self._port)):
            return True
        return False


def _serve(arguments, environment, log):
    from app import cli

    os.environ.clear()
    os.environ.update(environment)
    os.dup2(os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND), 2)
    shortcuts.start_no_worker()
    shortcuts.look_for_no_components()
    sys.argv = ["stancelab", *arguments]
    cli.main()
