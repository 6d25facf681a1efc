"""The command that excludes rows, and brings them back."""

from typing import Annotated

import typer

from app.cli.options import Home, Targets, open_targets
from app.errors import UserError
from app.terminal import say

app = typer.Typer()


def _values(help: str) -> object:
    return typer.Option(help=f"{help}; repeatable.")


@app.command("exclude")
def exclude(
    context: typer.Context,
    target: Targets = None,
    search: Annotated[
        list[str] | None, _values("Rows with these whole words; advert* lets a word go on")
    ] = None,
    language: Annotated[list[str] | None, _values("Rows in this detected language, such as de")] = None,
    group: Annotated[list[str] | None, _values("The rows of this group, by its name or #number")] = None,
    column: Annotated[str | None, typer.Option(help="The column for --value, --before and --after.")] = None,
    value: Annotated[list[str] | None, _values("Rows with this in the column")] = None,
    before: Annotated[str, typer.Option(help="Rows dated before this day, such as 2024-03-01.")] = "",
    after: Annotated[str, typer.Option(help="Rows dated after this day.")] = "",
    others: Annotated[
        bool, typer.Option("--others", help="Keep those rows, and exclude the others.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say how many rows would go.")] = False,
    undo: Annotated[str | None, typer.Option(help='Drop the rule of this number, or "all".')] = None,
    home: Home = None,
) -> None:
    """Leave rows out of labelling, scoring and shares, or bring them back. With no rule, list the rules."""
    from app.services.corpus import scope, targets
    from app.services.corpus.scope import Rule

    rules = [
        Rule("search", search or (), others=others),
        Rule("language", language or (), others=others),
        Rule("group", group or (), others=others),
        Rule("column", value or (), column or "", others=others),
        Rule("date", (), column or "", before, after, others=others),
    ]
    given = [rule for rule in rules if rule.values or rule.before or rule.after]
    if (column is not None) != bool(value or before or after):
        raise UserError("--column goes with --value, or with --before and --after.")
    if len(given) > 1 or (others and not given):
        raise UserError("Give one rule at a time: --search, --language, --group or --column.")
    rule = next(iter(given), None)
    if undo is not None and (rule or dry_run or not (undo == "all" or undo.isdecimal())):
        raise UserError('--undo takes the number of a rule, or "all", and no other option but --target.')
    workspace, chosen = open_targets(context, home, target)
    if undo is not None:
        back = scope.bring_back(workspace, chosen, None if undo == "all" else [int(undo)])
        say(f"Rows brought back: {back:,}.")
    elif rule and dry_run:
        say(*(f"“{chosen[n]}”: {scope.preview(workspace, n, rule).said('Would exclude')}" for n in chosen))
    elif rule:
        effects = scope.exclude(workspace, chosen, rule, workspace.config.analyst)
        say(*(f"“{chosen[n]}”: {effect.said('Excluded')}" for n, effect in effects.items()))
    else:
        for target_id, name in chosen.items():
            say(f"“{name}”: {targets.counts(workspace, target_id).rows:,} rows in scope.")
            for one in scope.rules(workspace, target_id):
                say(f"  Rule {one.id} excludes {one.rows:,}: those {one.words}.")
