"""The commands that give a target's figures."""

import json
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from app.cli.options import Home, Targets, open_targets
from app.terminal import printable, progress, say
from stance_engine.question import STANCES

if TYPE_CHECKING:
    from app.services.results.shares import Shares

app = typer.Typer()

_CAMPAIGNS = 5
_Now = Annotated[
    bool, typer.Option("--now", help="Answer from the texts that have been read so far, and score no more.")
]


@app.command("estimate")
def estimate(
    context: typer.Context,
    target: Targets = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
    per_group: Annotated[
        bool, typer.Option("--per-group", help="Count each campaign or lone text once, and not each row.")
    ] = False,
    now: _Now = False,
    home: Home = None,
) -> None:
    """Print each stance's share with its 95% interval, corrected by the audit."""
    from app.services.corpus import scope
    from app.services.results import campaigns, findings, shares

    workspace, chosen = open_targets(context, home, target)
    scope.require_rows(workspace, list(chosen))
    with progress() as show:
        found = {
            name: shares.of(workspace, target_id) if now else shares.up_to_date(workspace, target_id, show)
            for target_id, name in chosen.items()
        }
    for name, one in found.items():
        asked = one.by_group if per_group else one
        notes = [findings.basis(asked), *findings.cautions(one)]
        if one.corrected() is None:
            notes.append(
                "Audit on the Label page, or bring in a random sample with `stancelab import --audit`."
            )
        if as_json:
            say(*(f"“{name}”: {note}" for note in notes))
            continue
        lines = [f"{name}, per campaign" if per_group else name, *_table(asked), *notes, ""]
        if one.grouped and not per_group:
            lines += [f"{name}, per campaign", *_table(one.by_group), findings.basis(one.by_group), ""]
        if one.grouped:
            largest = campaigns.table(campaigns.largest(workspace, one)[:_CAMPAIGNS], one)
            lines += [findings.grouping(one), findings.LARGEST_CAMPAIGNS]
            lines += [*(f"  {c['Rows']}: {c['Stances, raw']}. {c['Campaign']}" for c in largest), ""]
        print(*map(printable, lines), sep="\n")
    if as_json:
        figures = {name: _figures(one.by_group if per_group else one, now) for name, one in found.items()}
        print(json.dumps(figures if len(figures) > 1 else figures.popitem()[1]))


@app.command("report")
def report(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="The HTML file to write.")],
    target: Targets = None,
    now: _Now = False,
    home: Home = None,
) -> None:
    """Write one self-contained HTML file: shares, model quality, agreement, examples and methods."""
    from app.services.corpus import scope
    from app.services.results import reporting

    workspace, chosen = open_targets(context, home, target)
    scope.require_rows(workspace, list(chosen))
    with progress() as show:
        reporting.write(workspace, file, list(chosen), show, now=now)
    say(f"Wrote the report to {file}.")


def _by_stance(figures: Sequence[Sequence[float]]) -> dict[str, Any]:
    """Each is a share, with its interval if it has one."""
    return {
        stance: dict(zip_longest(("share", "low", "high"), (round(value, 6) for value in known)))
        for stance, known in zip(STANCES, figures or [()] * len(STANCES), strict=True)
    }


def _figures(found: "Shares", now: bool) -> dict[str, Any]:
    corrected, raw = found.corrected(), [[share] for share in found.raw or ()]
    figures = _by_stance(corrected.shares if corrected else raw)
    figures["audited"] = corrected.labels if corrected else 0
    if now:
        figures |= {"read": round(found.count.read, 6), "raw": _by_stance(found.count.expected or raw)}
    return figures


def _table(found: "Shares") -> list[str]:
    from app.services.results.findings import percent, raw, span

    columns = [["", *STANCES]]
    if corrected := found.corrected():
        columns.append(["share", *(percent(share.value) for share in corrected.shares)])
        columns.append(["95% interval", *map(span, corrected.shares)])
    if found.raw:
        columns.append(["raw count", *(raw(found, n) for n in range(len(STANCES)))])
    padded = [[cell.rjust(max(map(len, column)) + 2) for cell in column] for column in columns]
    return ["".join(cells) for cells in zip(*padded, strict=True)] if columns[1:] else []
