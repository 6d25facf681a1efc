"""The `stancelab` command. Each command imports what it needs, so that none waits for another's libraries."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.errors import UserError, describe
from app.terminal import progress, say

if TYPE_CHECKING:
    from app.workspace import Workspace

_app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)

_HOST, _PORT = "127.0.0.1", 8501

_Home = Annotated[Path | None, typer.Option(help="The workspace folder. Default: STANCELAB_HOME.")]
_Targets = Annotated[list[str] | None, typer.Option("--target", help="A target; repeatable. Default: all.")]
_Host = Annotated[str, typer.Option(help="A loopback address to listen on.")]
_Port = Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")]
_NoBrowser = Annotated[bool, typer.Option("--no-browser", help="Do not open a browser.")]


def _column(holds: str) -> object:
    return typer.Option(help=f'The column of {holds}; "" for none. Default: picked by its name.')


def _open(context: typer.Context, home: Path | None, *, create: bool = True) -> "Workspace":
    from app.config import load_config
    from app.workspace import Workspace

    return Workspace(load_config(home or context.obj), create=create)


@_app.callback(invoke_without_command=True)
def _stancelab(
    context: typer.Context,
    home: _Home = None,
    host: _Host = _HOST,
    port: _Port = _PORT,
    no_browser: _NoBrowser = False,
) -> None:
    """Who is for X, and who is against? With no command, starts the web app and its worker."""
    context.obj = home
    if context.invoked_subcommand is None:
        _serve(context, host, port, no_browser)
    elif (host, port, no_browser) != (_HOST, _PORT, False):
        raise UserError("--host, --port and --no-browser go after `serve`, and with no other command.")


@_app.command("serve")
def _serve(
    context: typer.Context,
    host: _Host = _HOST,
    port: _Port = _PORT,
    no_browser: _NoBrowser = False,
    home: _Home = None,
) -> None:
    """Start the web app and its worker."""
    from app import launcher

    launcher.check_address(host, port)
    launcher.serve(_open(context, home), host, port, browser=not no_browser)


@_app.command("import")
def _import(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="CSV, TSV, XLSX, JSON, JSONL, or one text a line.")],
    target: Annotated[
        list[str] | None, typer.Option(help="The target to ask about; repeatable. Default: the file's own.")
    ] = None,
    text_column: Annotated[str | None, typer.Option(help="The column of texts.")] = None,
    label_column: Annotated[str | None, _column("labels")] = None,
    id_column: Annotated[str | None, _column("ids")] = None,
    target_column: Annotated[str | None, _column("targets")] = None,
    context_column: Annotated[str | None, _column("the posts that the texts answer")] = None,
    group_column: Annotated[str | None, _column("groups, such as a form letter's campaign")] = None,
    analyst: Annotated[str | None, typer.Option(help="Who made the file's labels.")] = None,
    label_map: Annotated[str, typer.Option(help="What labels mean: 0=against,1=favor,2=none.")] = "",
    encoding: Annotated[str | None, typer.Option(help="Default: UTF-8, UTF-16 or Windows-1252.")] = None,
    sheet: Annotated[str | None, typer.Option(help="The sheet of a workbook.")] = None,
    home: _Home = None,
) -> None:
    """Bring in a file's texts and labels, all or nothing."""
    from app.files.mapping import Mapping, guess, parse_label_map
    from app.files.table import open_table
    from app.services import importing, targets

    analyst = analyst and targets.clean_name(analyst, "An analyst")
    columns = {
        "text": text_column,
        "label": label_column,
        "id": id_column,
        "target": target_column,
        "context": context_column,
        "group": group_column,
    }
    given = Mapping(**columns, labels=parse_label_map(label_map) if label_map else {})
    table = open_table(file, encoding=encoding, sheet=sheet, hints=[c for c in columns.values() if c])
    plan = importing.plan(table, guess(table, given), target or [])
    workspace = _open(context, home)
    with progress() as show:
        outcome = importing.run(
            workspace, plan, analyst or workspace.config.analyst, lambda done: show("Importing", done)
        )
    say(f"Read {table.name} as {table.description}.", str(outcome))


@_app.command("predict")
def _predict(context: typer.Context, target: _Targets = None, home: _Home = None) -> None:
    """Score every row with the active model."""
    from app.services import commands, targets

    workspace = _open(context, home, create=False)
    chosen = targets.find(workspace, target or [])
    with progress() as show:
        said = commands.predict(workspace, chosen, show)
    say(*said)


@_app.command("train")
def _train(
    context: typer.Context,
    target: _Targets = None,
    method: Annotated[str, typer.Option(help="stcc.")] = "stcc",
    preset: Annotated[str, typer.Option(help="auto, cpu, gpu or paper.")] = "auto",
    seed: Annotated[int, typer.Option(help="The same labels and seed give the same model.")] = 0,
    home: _Home = None,
) -> None:
    """Train a model, make it the active one, and score every row."""
    from app.services import commands, targets, training

    if method.lower() != "stcc":
        raise UserError(f"There is no method called {method!r}. Choose stcc.")
    workspace = _open(context, home, create=False)
    chosen = targets.find(workspace, target or [])
    request = training.Request(list(chosen), preset.lower(), {"seed": seed})
    with progress() as show:
        said = commands.train(workspace, request, show, named=bool(target))
    say(*said)


@_app.command("export")
def _export(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="Its extension chooses the format.")],
    target: _Targets = None,
    wide: Annotated[bool, typer.Option("--wide", help="Give each target its own columns.")] = False,
    format: Annotated[str | None, typer.Option(help="csv, xlsx or jsonl, whatever the extension.")] = None,
    home: _Home = None,
) -> None:
    """Write every row with its stance, and where that came from."""
    from app.services import exporting, targets

    workspace = _open(context, home, create=False)
    done = exporting.export(workspace, file, targets.find(workspace, target or []), wide=wide, format=format)
    say(f"Wrote {done.rows:,} rows to {file}.")
    if done.without_stance:
        say(f"With no stance: {done.without_stance:,}. `stancelab predict` scores any that no model has.")


@_app.command("worker")
def _worker(context: typer.Context, home: _Home = None) -> None:
    """Do the workspace's background jobs until stopped."""
    from app.jobs.worker import work

    work(_open(context, home))


def main() -> None:
    try:
        sys.exit(_app(prog_name="stancelab", standalone_mode=False))
    except typer.TyperException as error:
        say(" ".join(error.format_message().split()))
        sys.exit(error.exit_code)
    except Exception as error:
        say(describe(error))
        sys.exit(1)
