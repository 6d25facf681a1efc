"""Every row with its stance: counted, or written to a file."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sqlalchemy.orm import Session

from app.errors import UserError
from app.files.export import ExportRow, export_format, write_export
from app.lineup import lineup
from app.workspace import Workspace
from db import predictions, rows


@dataclass(frozen=True)
class Exported:
    rows: int
    without_stance: int


def _speakers(session: Session, workspace: Workspace, target_ids: list[int]) -> dict[int, int | None]:
    found = {
        target_id: lineup(session, target_id, workspace.config.backbone).speaker for target_id in target_ids
    }
    return {target_id: run.id if run else None for target_id, run in found.items()}


def tally(workspace: Workspace, target_id: int) -> Counter[tuple[str | None, str | None]]:
    """Rows by stance and source."""
    with workspace.db.read() as session:
        return Counter(
            predictions.tally(session, target_id, _speakers(session, workspace, [target_id])[target_id])
        )


def export(
    workspace: Workspace,
    path: Path,
    targets: dict[int, str],
    *,
    wide: bool = False,
    format: str | None = None,
) -> Exported:
    format = export_format(path, format)
    if path.resolve().name.startswith(("stancelab.sqlite", "queues.sqlite")):
        raise UserError(f"{path} is a workspace's own file. Export to another name.")
    without_stance = 0

    def converted(outcomes: Iterator[Any]) -> Iterator[ExportRow]:
        nonlocal without_stance
        for row in outcomes:
            without_stance += row.stance is None and bool(row.body)
            chances = None if row.model is None else (row.p_favor, row.p_against, row.p_none)
            target = targets[row.target_id]
            yield ExportRow(
                row.row_id,
                row.file_id,
                target,
                row.body,
                row.stance,
                row.source,
                chances,
                row.model,
                row.extra,
            )

    with workspace.db.read() as session:
        written = write_export(
            path,
            converted(predictions.outcomes(session, _speakers(session, workspace, list(targets)))),
            format=format,
            extra_columns=rows.extra_columns(session, list(targets)),
            wide_targets=list(targets.values()) if wide else None,
        )
    return Exported(written, without_stance)
