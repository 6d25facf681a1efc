"""Gathering what a report says of each target, and writing it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from app.errors import UserError, describe
from app.files import report
from app.files.replacing import replacing
from app.models.llm.record import Asked
from app.services import commands
from app.services.corpus import columns
from app.services.corpus.columns import Column
from app.services.models import refilling
from app.services.results import (
    agreement,
    campaigns,
    findings,
    methods_paragraph,
    quality,
    shares,
    withholding,
)
from app.services.results.breakdowns import Breakdown, Table
from app.services.results.quality import Quality
from app.services.results.shares import Shares
from app.storage.workspace import Workspace
from app.terminal import Show, say
from db.corpus import texts
from db.engine.errors import is_passing
from db.modelling import predictions
from db.models import Definition
from stance_engine.evaluation.diagnostics import Curve
from stance_engine.question import STANCES

_EXAMPLES, _TEXTS_TO_LOOK_THROUGH = 3, 1000
_MOST_COLUMNS = 6


class Example(NamedTuple):
    body: str
    context: str
    source: str


@dataclass(frozen=True)
class Part:
    """What a report says of one target."""

    definition: Definition
    shares: Shares
    campaigns: list[dict[str, str]]
    breakdowns: list[Breakdown]
    omissions: list[str]  # why a breakdown is missing
    models: list[Quality]  # the active one first
    curve: Curve | None
    unread: str  # why the instant model's scores are missing or incomplete, if they are
    agreement: agreement.Summary
    examples: dict[str, list[Example]]
    methods: str
    instructions: str = ""  # of a language model that is active


def write(
    workspace: Workspace, path: Path, target_ids: Sequence[int], show: Show, *, now: bool = False
) -> None:
    """Read and score what is needed, unless `now`, and write. A failure leaves any old file as it was."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise UserError(f"A report is an HTML file. Give a name that ends in .html, not {path.name or path}.")
    with replacing(path) as draft:
        for target_id in () if now else target_ids:
            shares.up_to_date(workspace, target_id, show)
            try:
                commands.read_labelled(workspace, target_id, show)
            except Exception as error:
                # The shares stand without them, and the report says what it lacks.
                if not (isinstance(error, UserError) or is_passing(error)):
                    raise
                say(f"The report lacks some of the instant model's scores. {describe(error)}")
        draft.write_text(html(workspace, target_ids), encoding="utf-8")


def html(
    workspace: Workspace, target_ids: Sequence[int], by: Sequence[str] | None = None, *, examples: bool = True
) -> str:
    """`by` names the columns to break the shares down by. None: the usual ones."""
    parts = [_part(workspace, target_id, by, examples) for target_id in target_ids]
    return report.render(parts, findings=findings, percent=findings.percent, advice=quality.advice)


def usual(every: Sequence[Column]) -> list[str]:
    """Dates, and columns with a few values. One with many may be people's names."""
    wanted = [one.name for one in every if one.few_values or (one.dated and one.values > 1)]
    # The campaigns have a table of their own.
    return [name for name in wanted if name != columns.CAMPAIGN][:_MOST_COLUMNS]


def _part(workspace: Workspace, target_id: int, by: Sequence[str] | None, examples: bool) -> Part:
    found = shares.of(workspace, target_id)
    withheld = set() if examples else withholding.columns_of_text(workspace, target_id)
    found = found if examples else withholding.from_shares(found, withheld)
    breakdowns, omissions = _breakdowns(workspace, found, by)
    run = found.models.active_run
    active = run.name if run else found.models.name
    scored = [one for one in quality.of_models(workspace, target_id) if one.scores.count]
    with workspace.db.read() as session:
        paragraph = methods_paragraph.paragraph(session, found)
    return Part(
        found.models.definition,
        found,
        campaigns.table(campaigns.largest(workspace, found), found, quoting=examples),
        [withholding.from_breakdown(one) if one.column in withheld else one for one in breakdowns],
        omissions,
        sorted(scored, key=lambda one: one.model != active),
        quality.curve(workspace, target_id),
        refilling.caution(refilling.needed(workspace, target_id)),
        agreement.summary(workspace, target_id),
        _examples(workspace, found) if examples else {},
        paragraph,
        Asked.of(run).prompt.instructions if run and found.models.method.is_asked else "",
    )


def _breakdowns(
    workspace: Workspace, found: Shares, by: Sequence[str] | None
) -> tuple[list[Breakdown], list[str]]:
    every = columns.available(workspace, found.models.definition.target_id)
    dated = {column.name: column.dated for column in every}
    names = [name for name in (usual(every) if by is None else by) if name in dated]
    if not names:
        return [], []
    table, breakdowns, omissions = Table(workspace, found, names), [], []
    for name in names:
        try:
            breakdowns.append(table.over_time(name) if dated[name] else table.by_value(name))
        except UserError as error:
            omissions.append(str(error))
    return breakdowns, omissions


def _examples(workspace: Workspace, found: Shares) -> dict[str, list[Example]]:
    """Labelled texts, and for a stance that has too few, the model's predictions."""
    target_id, run = found.models.definition.target_id, found.models.active_run
    with workspace.db.read() as session:
        labelled = texts.sample(session, target_id, _TEXTS_TO_LOOK_THROUGH, state="labelled")
        others = texts.sample(session, target_id, _TEXTS_TO_LOOK_THROUGH, state="open")
        ids = [item.text_id for item in others]
        predicted = predictions.get(session, run.id, target_id, ids) if run else {}
    sources = {"analyst": "Labelled by an analyst", "reviewed": "A reviewed pseudo-label"}
    pool = [(item.stance, item, sources[str(item.source)]) for item in labelled if not item.off_topic]
    pool += [
        (STANCES[probabilities.index(max(probabilities))], item, "Predicted by the model, and not checked")
        for item in others
        if (probabilities := predicted.get(item.text_id))
    ]
    # A campaign gives at most one example of each stance.
    by_group: dict[str | None, dict[int, Example]] = defaultdict(dict)
    for stance, item, source in pool:
        by_group[stance].setdefault(item.group, Example(item.body, item.context, source))
    return {stance: list(by_group[stance].values())[:_EXAMPLES] for stance in STANCES if by_group[stance]}
