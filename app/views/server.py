"""Starts the web app and its worker, with no telemetry."""

import errno
import logging
import os
import socket
import threading
import time
import webbrowser
from contextlib import suppress
from pathlib import Path
from typing import Any

from starlette.middleware import Middleware

from app.errors import UserError
from app.jobs import supervisor
from app.storage.workspace import Workspace
from app.terminal import say
from app.web import presses, sign_in
from app.web.gate import NAME_HEADER, Door, Gate
from app.web.site import Site

# Set here, not in a file, so that an installed package has them and a stray config.toml changes nothing.
OPTIONS: dict[str, Any] = {
    "server.enableCORS": True,
    "server.enableXsrfProtection": True,
    "server.trustedUserHeaders": {NAME_HEADER: "analyst"},
    "server.enableAgentApi": False,
    "server.baseUrlPath": "",
    "server.headless": True,
    "server.fileWatcherType": "none",
    "server.maxUploadSize": 500,
    "browser.gatherUsageStats": False,
    "global.developmentMode": False,
    "logger.hideWelcomeMessage": True,
    "logger.enableRich": False,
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


def check_address(site: Site) -> None:
    family = socket.AF_INET6 if ":" in site.host else socket.AF_INET
    try:
        socket.create_server((site.host, site.port), family=family).close()
    except OSError as error:
        if error.errno not in (errno.EADDRINUSE, errno.EACCES):
            raise UserError(f"{site.host} is not an address of this machine. Check --host.") from error
        cause = "address already in use" if error.errno == errno.EADDRINUSE else "permission denied"
        raise UserError(f"Port {site.port} cannot be used: {cause}. Choose another with --port.") from error


def configure(site: Site, *, guarded: bool = False) -> dict[str, Any]:
    from streamlit import net_util
    from streamlit.web import bootstrap

    # Streamlit would ask a public service for this machine's address before it refuses a foreign page.
    net_util.get_external_ip = net_util.get_internal_ip = lambda: None  # type: ignore[assignment]
    options = OPTIONS | {
        "server.address": site.host,
        "server.port": site.port,
        "server.allowedHosts": site.names(guarded=guarded),
        "server.corsAllowedOrigins": [site.public_url] if site.public_url else [],
    }
    bootstrap.load_config_options(options)
    return options


def serve(workspace: Workspace, site: Site, *, browser: bool) -> None:
    import streamlit as st

    from app.components import trouble

    workspace.check_writable()
    door = Door(workspace, site)
    options = configure(site, guarded=door.guarded)
    os.environ.update(workspace.config.environment())
    threading.Thread(target=supervisor.keep_a_worker, args=[workspace.config], daemon=True).start()
    threading.Thread(target=_announce, args=[door, browser], daemon=True).start()
    logging.getLogger("streamlit.error_util").addFilter(trouble.is_news)
    app = st.App(
        Path(__file__).parent / "main.py",
        routes=[*sign_in.routes(door), presses.route(workspace)],
        middleware=[Middleware(Gate, door)],
        on_script_error=trouble.show,
    )
    with suppress(KeyboardInterrupt):
        app.run(config=options)


def _announce(door: Door, browser: bool) -> None:
    site = door.site
    while True:
        with suppress(OSError), socket.create_connection((site.local_host, site.port)):
            break
        time.sleep(0.1)
    url = f"{site.public_url} (here, {site.local_url})" if site.public_url else site.local_url
    asks = " It asks everyone to sign in." if door.guarded else ""
    say(f"Stancelab is at {url}, with the workspace {door.workspace.home}.{asks} Ctrl-C stops it.")
    if site.is_public and not (site.public_url or "").startswith("https:"):
        say("Other machines can reach it. Unless a proxy adds TLS, passwords and texts travel unencrypted.")
    if browser:
        webbrowser.open(site.local_url)
