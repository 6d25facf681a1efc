"""What several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from app.storage.workspace import Workspace

Home = Annotated[Path | None, typer.Option(help="The workspace folder. Default: STANCELAB_HOME.")]
Targets = Annotated[list[str] | None, typer.Option("--target", help="A target; repeatable. Default: all.")]


def open_workspace(context: typer.Context, home: Path | None, *, create: bool = True) -> "Workspace":
    from app.config import load_config
    from app.storage.workspace import Workspace

    workspace = Workspace(load_config(home or context.obj), create=create)
    context.call_on_close(workspace.db.close)
    return workspace


def open_targets(
    context: typer.Context, home: Path | None, names: list[str] | None
) -> tuple["Workspace", dict[int, str]]:
    """An existing workspace, and the names by id of the targets that were asked for, or else of all."""
    from app.services.corpus import targets

    workspace = open_workspace(context, home, create=False)
    return workspace, targets.find(workspace, names or [])


def agrees(question: str) -> bool:
    try:
        return typer.confirm(question, err=True)
    except typer.Abort:  # there is nobody to ask
        return False
