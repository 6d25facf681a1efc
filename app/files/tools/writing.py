"""Rows, with people's labels and the model's suggestions, as a labelling tool's tasks."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from app.files.exports.export import ExportRow
from app.files.exports.own_columns import escaped
from app.files.formats.json_values import write_records
from app.files.replacing import replacing
from app.files.tools.task import Given, Json, Outgoing, Suggestion, Tool
from stance_engine.question import STANCES


@dataclass(frozen=True, slots=True)
class LabelledRow:
    row: ExportRow
    context: str
    labels: list[Given]
    """Every label that stands, which for an unsettled row are of several stances."""


def write_tasks(path: Path, tool: Tool, rows: Iterable[LabelledRow], extra_columns: list[str]) -> int:
    """Returns how many rows were written. One with no text is no task."""
    names = {column: escaped(column, tool.reserved) for column in extra_columns}
    ids: Counter[str] = Counter()

    def records() -> Iterator[Json]:
        for labelled in rows:
            if labelled.row.text:
                own = labelled.row.id or ""
                ids[own] += 1
                yield from tool.write(_task(labelled, own if ids[own] == 1 else f"{own}#{ids[own]}", names))

    with replacing(path) as draft:
        # Argilla reads a file in the locale's encoding, and doccano can guess the encoding wrongly.
        write_records(draft, records(), as_list=tool.extension == "json", as_ascii=True)
    return ids.total()


def _task(labelled: LabelledRow, unique_id: str, names: dict[str, str]) -> Outgoing:
    row = labelled.row
    own = {"id": row.id or "", "target": row.target, "text": row.text}
    extra = {name: cell for column, name in names.items() if (cell := row.extra.get(column))}
    # A column of this name that is not the context would come back as the context.
    for name in [name for name in extra if name.casefold() == "context"]:
        if (cell := extra.pop(name)) != labelled.context:
            extra[f"file_{name}"] = cell
    if labelled.context:
        own["context"] = labelled.context
    suggestion = None
    if row.source == "model" and row.stance and row.probabilities is not None:
        confidence = round(float(row.probabilities[STANCES.index(row.stance)]), 6)
        suggestion = Suggestion(row.stance, confidence, row.model or "")
    return Outgoing(unique_id, own, extra, labelled.labels, suggestion)
