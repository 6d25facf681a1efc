"""Starts the web app and its worker, for this machine alone and with no telemetry."""

import os
import socket
import threading
import time
import webbrowser
from contextlib import suppress
from pathlib import Path
from typing import Any

from app.errors import UserError
from app.jobs import lifeline
from app.terminal import say
from app.workspace import Workspace

LOOPBACK = ("127.0.0.1", "localhost", "::1")
# Set here, not in a file, so that an installed package has them and a stray config.toml changes nothing.
OPTIONS: dict[str, Any] = {
    "server.allowedHosts": LOOPBACK,
    "server.enableCORS": True,
    "server.enableXsrfProtection": True,
    "server.enableAgentApi": False,
    "server.baseUrlPath": "",
    "server.headless": True,
    "server.fileWatcherType": "none",
    "server.maxUploadSize": 500,
    "browser.gatherUsageStats": False,
    "global.developmentMode": False,
    "logger.hideWelcomeMessage": True,
    "logger.level": "warning",
    "client.toolbarMode": "minimal",
    "client.showErrorDetails": "none",
    "client.showErrorLinks": False,
    # A table's own CSV download would hand a leading "=" to a spreadsheet as a formula.
    "client.disableDataExport": True,
    "runner.magicEnabled": False,
    # A full collection after every key press would cost more than saving the label does.
    "runner.postScriptGC": False,
    "theme.primaryColor": "#2563a8",
}
_RESTART_SECONDS = 3


def check_address(host: str, port: int) -> None:
    if host not in LOOPBACK:
        raise UserError(
            f"Stancelab has no sign-in, so it listens only on {', '.join(LOOPBACK)}; not on {host}. "
            "To reach it from another machine, use an SSH tunnel."
        )
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        cause = os.strerror(error.errno or 0).lower()
        raise UserError(f"Port {port} cannot be used: {cause}. Choose another with --port.") from error


def configure(host: str, port: int) -> dict[str, Any]:
    from streamlit import net_util
    from streamlit.web import bootstrap

    # Streamlit would ask a public service for this machine's address before it refuses a foreign page.
    net_util.get_external_ip = net_util.get_internal_ip = lambda: None  # type: ignore[assignment]
    options = OPTIONS | {"server.address": host, "server.port": port}
    bootstrap.load_config_options(options)
    return options


def serve(workspace: Workspace, host: str, port: int, *, browser: bool) -> None:
    from streamlit.web import bootstrap

    os.environ.update(workspace.config.environment())
    threading.Thread(target=_keep_a_worker, args=[workspace], daemon=True).start()
    threading.Thread(target=_announce, args=[workspace, host, port, browser], daemon=True).start()
    bootstrap.run(str(Path(__file__).parent / "views" / "main.py"), False, [], configure(host, port))


def _keep_a_worker(workspace: Workspace) -> None:
    while True:
        with lifeline.start("app.jobs.worker", workspace.config) as worker:
            worker.wait()
        time.sleep(_RESTART_SECONDS)


def _announce(workspace: Workspace, host: str, port: int, browser: bool) -> None:
    while True:
        with suppress(OSError), socket.create_connection((host, port)):
            break
        time.sleep(0.1)
    url = f"http://{f'[{host}]' if ':' in host else host}:{port}"
    say(f"Stancelab is at {url}, with the workspace {workspace.home}. Ctrl-C stops it.")
    if browser:
        webbrowser.open(url)
