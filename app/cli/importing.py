"""The commands that bring files in, and take them back."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from app.cli.options import Home, agrees, open_workspace
from app.errors import NoWorkspaceError, UserError
from app.terminal import many, printable, progress, say

app = typer.Typer()

_LABELS_SHOWN = 5


def _column(holds: str) -> object:
    return typer.Option(help=f'The column of {holds}; "" for none. Default: picked by its name.')


@app.command("import")
def import_file(
    context: typer.Context,
    file: Annotated[
        Path,
        typer.Argument(help="A table, a list of texts, a labelling tool's export, or a folder of documents."),
    ],
    target: Annotated[
        list[str] | None, typer.Option(help="The target to ask about; repeatable. Default: the file's own.")
    ] = None,
    text_column: Annotated[
        list[str] | None, typer.Option(help="The column of texts. Repeat it to join several, in that order.")
    ] = None,
    label_column: Annotated[str | None, _column("labels")] = None,
    id_column: Annotated[str | None, _column("ids")] = None,
    target_column: Annotated[str | None, _column("targets")] = None,
    context_column: Annotated[str | None, _column("the posts that the texts answer")] = None,
    parent_column: Annotated[str | None, _column("the ids of those posts")] = None,
    group_column: Annotated[str | None, _column("campaigns, which wins over grouping by likeness")] = None,
    analyst_column: Annotated[
        str | None, typer.Option(help="The column that says who gave each label.")
    ] = None,
    audit: Annotated[
        bool, typer.Option("--audit", help="The labels are a blind random sample of the target's rows.")
    ] = False,
    predictions: Annotated[
        str | None, typer.Option(metavar="NAME", help="The stances are this model's answers, and not labels.")
    ] = None,
    tuned: Annotated[
        bool | None,
        typer.Option(
            "--tuned-on-audit/--not-tuned-on-audit",
            help="Whether that model or its prompt was tuned on the audit's rows. Default: you are asked.",
        ),
    ] = None,
    analyst: Annotated[str | None, typer.Option(help="Who made the file's labels.")] = None,
    label_map: Annotated[str, typer.Option(help="What labels mean: 0=against,1=favor,2=none.")] = "",
    encoding: Annotated[str | None, typer.Option(help="Default: UTF-8, UTF-16 or Windows-1252.")] = None,
    sheet: Annotated[str | None, typer.Option(help="The sheet of a workbook.")] = None,
    clean: Annotated[
        bool,
        typer.Option(help="Read HTML as plain text and reposts whole, add titles, and exclude placeholders."),
    ] = True,
    all_rows: Annotated[
        bool, typer.Option("--all-rows", help="Add every row without an id, even if it has come before.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what the import would do.")] = False,
    home: Home = None,
) -> None:
    """Bring in a file's texts and labels, all or nothing."""
    from app.files.cells import quoted
    from app.files.columns.labels import NO_CLASS_NAMES
    from app.files.columns.mapping import Mapping, guess, parse_label_map
    from app.files.table import open_table
    from app.services.corpus import languages, targets
    from app.services.imports import file_answers, importing

    if all_rows and audit:
        raise UserError("An audit is about rows that the target has. Leave out --all-rows.")
    if tuned is not None and predictions is None:
        raise UserError("Only a model can have been tuned. Name it with --predictions.")
    analyst = analyst and targets.clean_name(analyst, "An analyst")
    text, joined = (text_column[-1], tuple(text_column[:-1])) if text_column else (None, None)
    columns = {
        "text": text,
        "label": label_column,
        "id": id_column,
        "target": target_column,
        "context": context_column,
        "group": group_column,
        "analyst": analyst_column,
        "parent": parent_column,
    }
    model = None if predictions is None else importing.Predictions(predictions, tuned)
    try:
        workspace = open_workspace(context, home, create=False)
    except NoWorkspaceError:  # it is made only once the file is found to be good
        workspace = None
    classes = targets.class_names(workspace, target or []) if workspace else NO_CLASS_NAMES
    given = Mapping(
        **columns, labels=parse_label_map(label_map, classes), answers=bool(model), joined=joined, clean=clean
    )
    table = open_table(
        file,
        encoding=encoding,
        sheet=sheet,
        hints=list(columns.values()),
        classes=classes,
        label_column="" if model else label_column,  # a model's column is no annotator's answer
        labels=given.labels,
    )
    plan = importing.plan(table, guess(table, given), target or [], audit=audit, predictions=model)
    # Unlike the name in the sidebar, --analyst says who labelled this very file, so the labels are theirs.
    plan = replace(plan, all_rows=all_rows, second_analyst=True)
    workspace = workspace or open_workspace(context, home, create=not plan.mapping.by_id)
    unasked = bool(plan.predictions and tuned is None and file_answers.has_audit(workspace, plan))
    if plan.predictions and unasked and sys.stdin.isatty():
        question = printable(f"Was {plan.predictions.name}, or its prompt, tuned on the audit's rows?")
        tuned, unasked = typer.confirm(question, default=None, err=True), False
        plan = replace(plan, predictions=replace(plan.predictions, tuned=tuned))
    with progress() as show:
        outcome = importing.run(
            workspace, plan, analyst, lambda done: show("Importing", done), dry_run=dry_run
        )
    say(f"Read {table.name} as {table.description}.", *table.notes, str(outcome))
    if given.labels and label_column is None and not (plan.mapping.label or table.annotated or plan.remark):
        say("--label-map was not used, as no column of labels was found. Name one with --label-column.")
    if model:
        taken = plan.mapping.label and f"the column {quoted(plan.mapping.label)}"
        say(f"The answers are those of {taken or 'p_favor, p_against and p_none'}.")
    if clean and (outcome.about_cleaning or outcome.placeholders):
        say("With --no-clean, an import takes the texts as the file has them.")
    if unasked:
        say("If the model or its prompt was tuned on the audit's rows, import again with --tuned-on-audit.")
    if outcome.recognised.earlier:
        say("If they are other people's rows, use --all-rows.")
    say("Nothing was stored." if dry_run else f"`stancelab imports --undo {outcome.number}` takes this back.")
    if not model and (warning := languages.warning(workspace, languages.among(plan.survey.beginnings))):
        say(f"{warning} Use a multilingual backbone, or leave them out with `stancelab exclude --language`.")


@app.command("imports")
def imports(
    context: typer.Context,
    undo: Annotated[str | None, typer.Option(help='Take back the import of this number, or "last".')] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask before labels are deleted.")] = False,
    home: Home = None,
) -> None:
    """List the imports, or take one back for good."""
    from app.services.corpus import deleting

    wanted = undo and undo.strip().lower()
    if undo is not None and wanted != "last" and not (wanted and wanted.isdecimal() and len(wanted) < 10):
        raise UserError('--undo takes the number of an import, or "last".')
    workspace = open_workspace(context, home, create=False)
    if not wanted:
        every = deleting.every_import(workspace)
        for one in every:
            about = ", ".join(f"“{name}”" for name in one.targets[:3]) + " and more" * (len(one.targets) > 3)
            stances = f"the answers of {one.model}" if one.model else many(one.labels, "label")
            rows = f"{many(one.rows, 'row')} and " * bool(one.rows)
            held = f"{rows}{stances} for {about}"
            print(printable(f"{one.number}  {one.created_at:%Y-%m-%d %H:%M} UTC  {one.name}: {held}"))
        if not every:
            say("This workspace has no import.")
        return
    found = deleting.of_import(workspace, None if wanted == "last" else int(wanted))
    if found.needs_consent:
        say(*found.said("This deletes"))
        say(*(f"  {one.stance}, by {one.analyst}: {one.text[:70]}" for one in found.listed[:_LABELS_SHOWN]))
        if not (yes or agrees("Delete them for good?")):
            raise UserError("Nothing was deleted. To go ahead without being asked, add --yes.")
    say(*deleting.carry_out(workspace, found, workspace.config.analyst))
