"""The commands that keep running: the web app and the worker."""

import os
from typing import Annotated

import typer

from app.cli.options import Home, open_workspace
from app.errors import NoWorkspaceError, UserError

app = typer.Typer()

_HOST, _PORT = "127.0.0.1", 8501

_Host = Annotated[str, typer.Option(help="The address to listen on. Any but loopback needs an account.")]
_Port = Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")]
_PublicUrl = Annotated[
    str | None,
    typer.Option(
        envvar="STANCELAB_PUBLIC_URL", help="The address by which a proxy offers it. Needs an account."
    ),
]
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
        serve(context, host, port, no_browser, public_url=os.environ.get("STANCELAB_PUBLIC_URL"))
    elif (host, port, no_browser) != (_HOST, _PORT, False):
        raise UserError("--host, --port and --no-browser go after `serve`, and with no other command.")


@app.command("serve")
def serve(
    context: typer.Context,
    host: _Host = _HOST,
    port: _Port = _PORT,
    no_browser: _NoBrowser = False,
    public_url: _PublicUrl = None,
    home: Home = None,
) -> None:
    """Start the web app and its worker."""
    from app.services import accounts
    from app.views import server
    from app.web.site import Site, origin

    site = Site(host, port, origin(public_url) if public_url else None)
    unguarded = UserError(
        f"With no account there is no sign-in, so Stancelab will not serve at {site.public_url or host}. "
        "Add one with `stancelab account add NAME`."
    )
    try:
        workspace = open_workspace(context, home, create=not site.is_public)
    except NoWorkspaceError:
        raise unguarded from None
    if site.is_public and not accounts.names(workspace):
        raise unguarded
    server.check_address(site)
    server.serve(workspace, site, browser=not no_browser)


@app.command("worker")
def worker(context: typer.Context, home: Home = None) -> None:
    """Do the workspace's background jobs until stopped."""
    from app.jobs.worker import work

    work(open_workspace(context, home))
