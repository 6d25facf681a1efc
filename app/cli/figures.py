"""The commands that give a target's figures."""

import json
from collections.abc import Mapping, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from app.cli import comparing
from app.cli.comparing import Comparing
from app.cli.options import Home, Targets, open_targets
from app.terminal import printable, progress, say
from stance_engine.question import STANCES

if TYPE_CHECKING:
    from app.services.results.differences import Comparison
    from app.services.results.shares import Shares
    from app.storage.workspace import Workspace
    from stance_engine.prevalence.shares import Estimate

app = typer.Typer()

_CAMPAIGNS = 5
_Output = dict[str, Any] | list[str]  # JSON, or lines


@app.command("estimate")
def estimate(
    context: typer.Context,
    target: Targets = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
    by: comparing.By = None,
    period: comparing.Period = None,
    split: comparing.Split = "",
    group: comparing.Groups = None,
    date_order: comparing.DateOrder = None,
    between_targets: comparing.BetweenTargets = False,
    net: Annotated[bool, typer.Option("--net", help="Add favor less against to the JSON.")] = False,
    cluster: comparing.Cluster = None,
    per_cluster: comparing.PerCluster = False,
    per_group: comparing.PerGroup = False,
    now: comparing.Now = False,
    home: Home = None,
) -> None:
    """Print each stance's share with its 95% interval, corrected by the audit, or compare shares."""
    asked = Comparing(by, period, split, group, date_order, between_targets, cluster, per_cluster, per_group)
    workspace, chosen = open_targets(context, home, target)
    every = asked.shares(workspace, chosen, now=now)
    if comparisons := asked.comparisons(workspace, every):
        outputs = {one.target: _of_comparison(one, as_json, net) for one in comparisons}
    elif per_cluster:
        outputs = {one.models.definition.name: _of_clusters(workspace, one, as_json, net) for one in every}
    else:
        outputs = {one.models.definition.name: _of_shares(workspace, one, as_json, net, now) for one in every}
    if as_json or comparisons or per_cluster:
        say(*(f"“{one.models.definition.name}”: {note}" for one in every for note in _notes(one)))
    if as_json:
        print(json.dumps(outputs if len(outputs) > 1 else outputs.popitem()[1]))
    else:
        print(*(printable(line) for lines in outputs.values() for line in lines), sep="\n")


@app.command("report")
def report(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="The HTML file to write.")],
    target: Targets = None,
    by: Annotated[
        list[str] | None, typer.Option(help="A column to compare by; repeatable. Default: the usual ones.")
    ] = None,
    period: comparing.Period = None,
    split: comparing.Split = "",
    date_order: comparing.DateOrder = None,
    cluster: comparing.Cluster = None,
    no_quotes: Annotated[bool, typer.Option("--no-quotes", help="Quote none of the texts.")] = False,
    now: comparing.Now = False,
    home: Home = None,
) -> None:
    """Write one self-contained HTML file: shares, differences, reasons, model quality and methods."""
    from app.services import activity
    from app.services.corpus import scope
    from app.services.results import reporting

    workspace, chosen = open_targets(context, home, target)
    scope.require_rows(workspace, list(chosen))
    columns, cluster = comparing.for_report(workspace, chosen, by, period, split, date_order, cluster)
    contents = reporting.Contents(columns, not no_quotes, cluster)
    with progress() as show, activity.keeping_the_model(workspace):
        reporting.write(workspace, file, list(chosen), show, contents, now=now)
    say(f"Wrote the report to {file}.")


def _notes(found: "Shares") -> list[str]:
    from app.services.results import findings

    notes = [findings.basis(found), *findings.cautions(found.by_row)]
    if found.by_row.corrected() is None:
        notes.append("Audit on the Audit page, or bring in a random sample with `stancelab import --audit`.")
    return notes


def _named(name: str, values: Sequence[float]) -> dict[str, Any]:
    """A figure, with its interval if it has one."""
    return dict(zip_longest((name, "low", "high"), (round(value, 6) for value in values)))


def _by_stance(shares: Sequence[Sequence[float]]) -> dict[str, Any]:
    return {stance: _named("share", shares[n] if shares else ()) for n, stance in enumerate(STANCES)}


def _net(found: "Estimate | None") -> dict[str, Any]:
    from stance_engine.prevalence.differences import net

    return _named("difference", net(found) if found else ())


def _of_shares(workspace: "Workspace", found: "Shares", as_json: bool, net: bool, now: bool) -> _Output:
    from app.services.results import campaigns, findings

    if as_json:
        corrected, raw = found.corrected(), [[share] for share in found.raw or ()]
        figures = _by_stance(corrected.shares if corrected else raw)
        figures["audited"] = corrected.labels if corrected else 0
        if now:
            figures |= {"read": round(found.count.read, 6), "raw": _by_stance(found.count.expected or raw)}
        return figures | ({"net": _net(corrected)} if net else {})
    name, each = found.models.definition.name, found.by_group
    lines = [f"{name}, per campaign" if found.per_group else name, *_table(found), *_notes(found), ""]
    if found.grouped and not found.per_group:
        lines += [f"{name}, per campaign", *_table(each), findings.basis(each), ""]
    if found.grouped:
        largest = campaigns.table(campaigns.largest(workspace, found)[:_CAMPAIGNS], found)
        lines += [findings.grouping(found), findings.LARGEST_CAMPAIGNS]
        lines += [*(f"  {c['Rows']}: {c['Stances, raw']}. {c['Campaign']}" for c in largest), ""]
    return lines


def _of_clusters(workspace: "Workspace", found: "Shares", as_json: bool, net: bool) -> _Output:
    from app.services.results import findings
    from app.services.results.breakdowns import Table

    whole = Table(workspace, found, per_cluster=True).group(found.models.definition.name)
    if as_json:
        figures = _by_stance(whole.shares) | {"audited": whole.audited if whole.corrected else 0}
        return figures | ({"net": _net(whole.corrected)} if net else {})
    table = _aligned(findings.groups_of(f"Per {found.cluster}", [whole], found.models.classes))
    return [*table, findings.per_cluster(found, whole), ""]


def _of_comparison(found: "Comparison", as_json: bool, net: bool) -> _Output:
    if not as_json:
        lines = [found.title, *_aligned(found.groups_table()), ""]
        if pairs := found.shown():
            lines += [*_aligned(found.table(pairs)), "", *found.sentences(pairs)]
        return [*lines, *found.notes(), ""]
    say(*found.notes(marks=False))
    groups = found.breakdown.groups
    differences = [
        {"first": pair.first.name, "second": pair.second.name, "stance": stance}
        | _named("difference", values)
        for pair in found.pairs()
        for stance, values in zip_longest(STANCES, pair.intervals or pair.raw, fillvalue=())
    ]
    figures = {"groups": {one.name: _by_stance(one.shares) for one in groups}, "differences": differences}
    return figures | ({"net": {one.name: _net(one.corrected) for one in groups}} if net else {})


def _table(found: "Shares") -> list[str]:
    from app.services.results.findings import net, percent, raw, span

    corrected, rows = found.corrected(), [{"": name} for name in found.models.classes.values()]
    for n, row in enumerate(rows):
        if corrected:
            row |= {"share": percent(corrected.shares[n].value), "95% interval": span(corrected.shares[n])}
        if found.raw:
            row["raw count"] = raw(found, n)
    lead = [net(corrected, found.models.classes)] if corrected else []
    return _aligned(rows) + lead if corrected or found.raw else []


def _aligned(rows: Sequence[Mapping[str, object]]) -> list[str]:
    columns = [[name, *(str(row[name]) for row in rows)] for name in (rows[0] if rows else ())]
    padded = [[cell.rjust(max(map(len, column)) + 2) for cell in column] for column in columns]
    return ["".join(cells) for cells in zip(*padded, strict=True)]
