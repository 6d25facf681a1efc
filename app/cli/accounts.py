"""The commands that say who may sign in."""

import sys
from typing import Annotated

import typer

from app.cli.options import Home, open_workspace
from app.terminal import printable, say

app = typer.Typer()
_account = typer.Typer(help="Say who may sign in. Once there is an account, the app asks everyone to.")
app.add_typer(_account, name="account")

_Name = Annotated[str, typer.Argument(help="The analyst's name, as it is stored with their labels.")]


@_account.command("add")
def add(context: typer.Context, name: _Name, home: Home = None) -> None:
    """Add an account. Asks for its password, or reads one line of standard input."""
    from app.services import accounts

    workspace = open_workspace(context, home)
    name = accounts.check_new(workspace, name)
    accounts.add(workspace, name, _new_password())
    say(f"“{name}” can now sign in.")


@_account.command("list")
def list_(context: typer.Context, home: Home = None) -> None:
    """Print the accounts' names."""
    from app.services import accounts

    names = accounts.names(open_workspace(context, home, create=False))
    for name in names:
        print(printable(name))
    if not names:
        say("There is no account.")


@_account.command("password")
def password(context: typer.Context, name: _Name, home: Home = None) -> None:
    """Change a password, and sign that analyst out everywhere."""
    from app.services import accounts

    workspace = open_workspace(context, home, create=False)
    name = accounts.check_known(workspace, name)
    accounts.change_password(workspace, name, _new_password())
    say(f"“{name}” has a new password, and is signed out everywhere.")


@_account.command("remove")
def remove(context: typer.Context, name: _Name, home: Home = None) -> None:
    """Remove an account, and end its open pages. Its labels stay."""
    from app.services import accounts

    workspace = open_workspace(context, home, create=False)
    name = accounts.check_known(workspace, name)
    accounts.remove(workspace, name)
    say(f"“{name}” is removed and signed out. Their labels stay.")
    if not accounts.names(workspace):
        say("No account is left. A running app lets nobody in; started again, it is for this machine alone.")


def _new_password() -> str:
    if sys.stdin.isatty():
        return typer.prompt("New password", hide_input=True, confirmation_prompt=True, err=True)
    return sys.stdin.readline().rstrip("\r\n")
