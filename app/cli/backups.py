"""The commands that copy a workspace, and bring it back."""

from pathlib import Path
from typing import Annotated

import typer

from app.cli.options import Home
from app.terminal import progress, say

app = typer.Typer()


@app.command("backup")
def backup(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="The archive to write, such as backup.zip.")],
    home: Home = None,
) -> None:
    """Write a checked copy of the data and the models. The app may be running."""
    from app.config import load_config
    from app.services import backups

    with progress() as show:
        outcome = backups.back_up(load_config(home or context.obj), file, show)
    say(outcome)


@app.command("restore")
def restore(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="An archive that `backup` wrote.")],
    replace: Annotated[
        bool, typer.Option("--replace", help="Overwrite the workspace that is there, after backing it up.")
    ] = False,
    home: Home = None,
) -> None:
    """Make a workspace from a backup, on either database, all or nothing."""
    from app.config import load_config
    from app.services import backups

    with progress() as show:
        outcome = backups.restore(load_config(home or context.obj), file, show, replace=replace)
    say(outcome)
