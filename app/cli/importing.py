"""The command that brings files in."""

from pathlib import Path
from typing import Annotated

import typer

from app.cli.options import Home, open_workspace
from app.terminal import progress, say

app = typer.Typer()


def _column(holds: str) -> object:
    return typer.Option(help=f'The column of {holds}; "" for none. Default: picked by its name.')


@app.command("import")
def import_file(
    context: typer.Context,
    file: Annotated[
        Path, typer.Argument(help="CSV, TSV, XLSX, JSON, JSONL, lines, or a labelling tool's export.")
    ],
    target: Annotated[
        list[str] | None, typer.Option(help="The target to ask about; repeatable. Default: the file's own.")
    ] = None,
    text_column: Annotated[str | None, typer.Option(help="The column of texts.")] = None,
    label_column: Annotated[str | None, _column("labels")] = None,
    id_column: Annotated[str | None, _column("ids")] = None,
    target_column: Annotated[str | None, _column("targets")] = None,
    context_column: Annotated[str | None, _column("the posts that the texts answer")] = None,
    group_column: Annotated[str | None, _column("campaigns, which wins over grouping by likeness")] = None,
    analyst_column: Annotated[
        str | None, typer.Option(help="The column that says who gave each label.")
    ] = None,
    audit: Annotated[
        bool, typer.Option("--audit", help="The labels are a blind random sample of the target's rows.")
    ] = False,
    analyst: Annotated[str | None, typer.Option(help="Who made the file's labels.")] = None,
    label_map: Annotated[str, typer.Option(help="What labels mean: 0=against,1=favor,2=none.")] = "",
    encoding: Annotated[str | None, typer.Option(help="Default: UTF-8, UTF-16 or Windows-1252.")] = None,
    sheet: Annotated[str | None, typer.Option(help="The sheet of a workbook.")] = None,
    home: Home = None,
) -> None:
    """Bring in a file's texts and labels, all or nothing."""
    from app.files.mapping import Mapping, guess, parse_label_map
    from app.files.table import open_table
    from app.services import importing, languages, targets

    analyst = analyst and targets.clean_name(analyst, "An analyst")
    columns = {
        "text": text_column,
        "label": label_column,
        "id": id_column,
        "target": target_column,
        "context": context_column,
        "group": group_column,
        "analyst": analyst_column,
    }
    given = Mapping(**columns, labels=parse_label_map(label_map) if label_map else {})
    table = open_table(file, encoding=encoding, sheet=sheet, hints=[c for c in columns.values() if c])
    plan = importing.plan(table, guess(table, given), target or [], audit=audit)
    workspace = open_workspace(context, home)
    with progress() as show:
        outcome = importing.run(workspace, plan, analyst, lambda done: show("Importing", done))
    say(f"Read {table.name} as {table.description}.", str(outcome))
    if warning := languages.warning(workspace, languages.among(plan.survey.beginnings)):
        say(f"{warning} Use a multilingual backbone, or leave them out with `stancelab exclude --language`.")
