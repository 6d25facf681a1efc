"""The commands that keep running: the web app and the worker."""

from typing import Annotated

import typer

from app.cli.options import Home, open_workspace
from app.errors import UserError

app = typer.Typer()

_HOST, _PORT = "127.0.0.1", 8501

_Host = Annotated[str, typer.Option(help="A loopback address to listen on.")]
_Port = Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")]
_NoBrowser = Annotated[bool, typer.Option("--no-browser", help="Do not open a browser.")]


def stancelab(
    context: typer.Context,
    home: Home = None,
    host: _Host = _HOST,
    port: _Port = _PORT,
    no_browser: _NoBrowser = False,
) -> None:
    """Who is for X, and who is against? With no command, starts the web app and its worker."""
    context.obj = home
    if context.invoked_subcommand is None:
        serve(context, host, port, no_browser)
    elif (host, port, no_browser) != (_HOST, _PORT, False):
        raise UserError("--host, --port and --no-browser go after `serve`, and with no other command.")


@app.command("serve")
def serve(
    context: typer.Context,
    host: _Host = _HOST,
    port: _Port = _PORT,
    no_browser: _NoBrowser = False,
    home: Home = None,
) -> None:
    """Start the web app and its worker."""
    from app import launcher

    launcher.check_address(host, port)
    launcher.serve(open_workspace(context, home), host, port, browser=not no_browser)


@app.command("worker")
def worker(context: typer.Context, home: Home = None) -> None:
    """Do the workspace's background jobs until stopped."""
    from app.jobs.worker import work

    work(open_workspace(context, home))
