"""The commands that give a target's figures."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from app.cli.options import Home, Targets, open_workspace
from app.terminal import printable, progress, say
from stance_engine.stances import STANCES

app = typer.Typer()

if TYPE_CHECKING:
    from app.services.shares import Shares


@app.command("estimate")
def estimate(
    context: typer.Context,
    target: Targets = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
    home: Home = None,
) -> None:
    """Print each stance's share with its 95% interval, corrected by the audit."""
    from app.services import findings, shares, targets

    workspace = open_workspace(context, home, create=False)
    chosen = targets.find(workspace, target or [])
    with progress() as show:
        found = {name: shares.up_to_date(workspace, target_id, show) for target_id, name in chosen.items()}
    for name, one in found.items():
        notes = [findings.basis(one), *findings.cautions(one)]
        if one.corrected() is None:
            notes.append(
                "Audit on the Label page, or bring in a random sample with `stancelab import --audit`."
            )
        if as_json:
            say(*(f"“{name}”: {note}" for note in notes))
        else:
            print(*map(printable, [name, *_table(one), *notes, ""]), sep="\n")
    if as_json:
        figures = {name: _figures(one) for name, one in found.items()}
        print(json.dumps(figures if len(figures) > 1 else figures.popitem()[1]))


def _figures(found: "Shares") -> dict[str, Any]:
    corrected = found.corrected()
    by_stance: dict[str, Any] = {stance: dict.fromkeys(("share", "low", "high")) for stance in STANCES}
    for n, figures in enumerate(by_stance.values()):
        known = corrected.shares[n] if corrected else [found.raw[n]] if found.raw else []
        figures.update(zip(list(figures), (round(value, 6) for value in known), strict=False))
    return {**by_stance, "audited": corrected.labels if corrected else 0}


def _table(found: "Shares") -> list[str]:
    from app.services.findings import percent, span

    columns = [["", *STANCES]]
    if corrected := found.corrected():
        columns.append(["share", *(percent(share.value) for share in corrected.shares)])
        columns.append(["95% interval", *map(span, corrected.shares)])
    if found.raw:
        columns.append(["raw count", *map(percent, found.raw)])
    padded = [[cell.rjust(max(map(len, column)) + 2) for cell in column] for column in columns]
    return ["".join(cells) for cells in zip(*padded, strict=True)] if columns[1:] else []


@app.command("report")
def report(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="The HTML file to write.")],
    target: Targets = None,
    home: Home = None,
) -> None:
    """Write one self-contained HTML file: shares, model quality, agreement, examples and methods."""
    from app.services import reporting, targets

    workspace = open_workspace(context, home, create=False)
    chosen = targets.find(workspace, target or [])
    with progress() as show:
        reporting.write(workspace, file, list(chosen), show)
    say(f"Wrote the report to {file}.")
