"""The commands that take rows, history and models away, and that use a model elsewhere."""

from pathlib import Path
from typing import Annotated

import typer

from app.cli.options import Home, Targets, open_targets, open_workspace
from app.errors import UserError
from app.terminal import progress, say

app = typer.Typer()

_FORMATS = (
    "csv, tsv, xlsx, json, jsonl, parquet, label-studio, doccano, prodigy, argilla or model, whatever the"
    " extension."
)
_DETAILS = "Add group, language and status, and what a regression needs to be corrected by the audit."


@app.command("export")
def export(
    context: typer.Context,
    file: Annotated[
        Path, typer.Argument(help="Its extension chooses the format; .safetensors is the model.")
    ],
    target: Targets = None,
    wide: Annotated[bool, typer.Option("--wide", help="Give each target its own columns.")] = False,
    format: Annotated[str | None, typer.Option(help=_FORMATS)] = None,
    details: Annotated[bool, typer.Option("--details", help=_DETAILS)] = False,
    now: Annotated[bool, typer.Option("--now", help="With --details, score no more texts first.")] = False,
    history: Annotated[bool, typer.Option("--history", help="Write every label event instead.")] = False,
    home: Home = None,
) -> None:
    """Write every row with its stance, the label history, or the trained model."""
    from app.files.exports.export import MODEL, export_format
    from app.services.models import model_files
    from app.services.results import exporting

    workspace, chosen = open_targets(context, home, target)
    format = export_format(file, format)
    if wide and (history or format == MODEL):
        raise UserError("Only an export of the rows can be wide. Leave out --wide.")
    if details and (history or format == MODEL):
        raise UserError("Only an export of the rows has groups and languages. Leave out --details.")
    if history:
        say(f"Wrote {exporting.export_history(workspace, file, chosen, format):,} events to {file}.")
    elif format == MODEL:
        run = model_files.only_model(workspace, chosen)
        model_files.save(workspace, run, file)
        say(f"Wrote {run.name} to {file}. `stancelab apply` uses it on other texts.")
    else:
        if details and not now:
            with progress() as show:
                exporting.score_for_details(workspace, chosen, show)
        done = exporting.export(workspace, file, chosen, wide=wide, format=format, details=details)
        say(f"Wrote {done.rows:,} rows to {file}.", *done.cautions)


@app.command("apply")
def apply(
    context: typer.Context,
    model: Annotated[Path, typer.Argument(help="A .safetensors file that `export` wrote.")],
    file: Annotated[Path | None, typer.Argument(help="New texts to import first.")] = None,
    target: Annotated[
        list[str] | None, typer.Option(help="The target that has, or gets, the texts. Default: the model's.")
    ] = None,
    home: Home = None,
) -> None:
    """Score texts with a downloaded model, and make it the active one."""
    from app.config import load_config
    from app.files.table import open_table
    from app.services import activity
    from app.services.corpus import targets
    from app.services.models import applying, model_files

    checked = model_files.check(load_config(home or context.obj), model)
    plan = applying.plan(checked, open_table(file), target or []) if file else None
    workspace = open_workspace(context, home, create=plan is not None)
    if plan:
        started = applying.to_file(workspace, checked, plan, workspace.config.analyst)
        say(started.imported)
    else:
        started = applying.to_targets(workspace, checked, target or [])
    assert started.run.job_id
    with (
        progress() as show,
        activity.attending(
            workspace, lambda job: show(activity.status_line(job), job.fraction)
        ) as see_through,
    ):
        see_through(started.run.job_id)
    names = targets.names(workspace) | targets.names(workspace, archived=True)
    for target_id in started.target_ids:
        name, texts = names[target_id], targets.counts(workspace, target_id).texts
        about = checked.question_for(name).target
        say(f"“{name}”: {texts:,} texts scored by {started.run.name}, for their stance on “{about}”.")
