"""Every row with its stance, or every label event, written to a file."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from sqlalchemy.orm import Session

from app.errors import UserError, describe
from app.files.cells import Value
from app.files.cleaning.placeholders import is_placeholder
from app.files.exports import history, own_columns
from app.files.exports.export import FORMATS, ExportRow, export_format, write_export
from app.files.formats.known import WRITERS
from app.files.replacing import replacing
from app.files.tools.known import TOOLS
from app.files.tools.task import OFF_TOPIC, Given
from app.files.tools.writing import LabelledRow, write_tasks
from app.models.active import TargetModels, models_of_all
from app.services import activity
from app.services.corpus.groups import name_of
from app.services.results import confidence, shares
from app.services.results.regression import Regression
from app.services.results.shares import Shares
from app.storage.workspace import Workspace
from app.terminal import Show, say
from db.corpus import groups, rows
from db.corpus.targets import disputed_count, excluded_count
from db.engine.batches import batches
from db.engine.errors import is_passing
from db.labelling import audits, exports
from db.modelling import predictions
from stance_engine.evaluation.calibration import Calibration

_BATCH = 500
_Batch = list[tuple[int, ExportRow]]  # each with its target's id

# Why a row has no stance, and what gives it one.
_BLANK = {
    "unscored": "that no model has scored yet (score them on Results, or with `stancelab predict`)",
    "unanswered": "that the active model has not answered (train a model on its answers, or choose another)",
    "disputed": "whose labels disagree",
    "rejected": "whose pseudo-label was rejected (label them on the Label page)",
    "excluded": "excluded",
    "empty": "with no text",
}


@dataclass(frozen=True)
class Exported:
    rows: int
    blank: Counter[str]  # by the reason; a wide export's row counts once for each target
    unsettled_texts: int
    excluded: int
    about_regression: list[str]
    cleaned: int = 0  # rows whose text as it was read is not in the export

    @property
    def cautions(self) -> list[str]:
        said = []
        if self.blank:
            reasons = "; ".join(
                f"{self.blank[why]:,} {words}" for why, words in _BLANK.items() if self.blank[why]
            )
            said.append(f"With no stance: {self.blank.total():,}. Of those, {reasons}.")
        if self.excluded:
            said.append(f"Excluded, and marked in the column stancelab_excluded: {self.excluded:,}.")
        if self.cleaned:
            said.append(
                f"Read as another text than the column text holds: {self.cleaned:,}. "
                "To get those texts too, add --details."
            )
        if self.unsettled_texts:
            said.append(f"Texts whose labels disagree, and are yet to be settled: {self.unsettled_texts:,}.")
        return said + self.about_regression


def score_for_details(workspace: Workspace, targets: dict[int, str], show: Show) -> None:
    """For callers that wait: score what a corrected regression needs, for each target that has an audit."""
    with workspace.db.read() as session:
        audited = audits.having(session, targets)
    with activity.keeping_the_model(workspace):
        for target_id in (n for n in targets if n in audited and shares.of(workspace, n).sample):
            try:
                shares.up_to_date(workspace, target_id, show)
            except Exception as error:
                # The rest of the export stands without it, and its cautions say what it lacks.
                if not (isinstance(error, UserError) or is_passing(error)):
                    raise
                say(f"The texts could not be scored. {describe(error)}")


def export(
    workspace: Workspace,
    path: Path,
    targets: dict[int, str],
    *,
    wide: bool = False,
    format: str | None = None,
    details: bool = False,
) -> Exported:
    """`details` adds the columns of `own_columns.DETAILS`. Excluded rows, if any, are always marked."""
    format = export_format(path, format)
    if wide and format in TOOLS:
        raise UserError(f"{TOOLS[format].name} takes a task for each row and target. Leave out --wide.")
    with workspace.db.read() as session:
        models = models_of_all(session, targets, workspace.backbone)
        with_audit = audits.having(session, targets) if details else ()
        run_ids = {target: one.active_run.id if one.active_run else None for target, one in models.items()}
    lacking = {
        target: "unanswered" if one.method.is_external else "unscored" for target, one in models.items()
    }
    calibrations = confidence.calibrations(workspace, run_ids)
    audited = {target: shares.of(workspace, target) for target in with_audit}
    blank: Counter[str] = Counter()
    cleaned = 0

    def converted(outcomes: Iterator[Any]) -> Iterator[_Batch]:
        nonlocal cleaned
        for batch in batches(outcomes, _BATCH):
            probabilities, regression = _calibrated(batch, calibrations), added.regression(batch)
            made = []
            for n, row in enumerate(batch):
                stance, source = added.answer(row)
                if stance is None:
                    blank[_why_blank(row, lacking[row.target_id])] += 1
                answer = stance, source, probabilities.get(n), row.model
                # A tool shows its annotators the text, so it gets the one that the analyst reads.
                text = row.body if row.original is None or format in TOOLS else row.original
                cleaned += text != row.body
                own = row.row_id, row.file_id, targets[row.target_id], text
                made.append(
                    (row.target_id, ExportRow(*own, *answer, row.extra | added.of(row), regression[n]))
                )
            yield made

    with workspace.db.read() as session:
        added = _Details(session, targets, models if details else {}, audited, wide=wide)
        found = converted(predictions.outcomes(session, run_ids))
        extra_columns = [*rows.extra_columns(session, list(targets)), *added.columns]
        if format in TOOLS:
            extra_columns += own_columns.REGRESSION * details
            written = write_tasks(path, TOOLS[format], _with_labels(session, found), extra_columns)
        else:
            written = write_export(
                path,
                (row for batch in found for _, row in batch),
                format=format,
                extra_columns=extra_columns,
                wide_targets=list(targets.values()) if wide else None,
                regression=details,
            )
        unsettled = disputed_count(session, targets)
    return Exported(written, blank, unsettled, added.excluded, added.cautions, 0 if details else cleaned)


class _Details:
    """The cells that an export adds to a row. With no `models`, they only mark an excluded one."""

    def __init__(
        self,
        session: Session,
        targets: dict[int, str],
        models: dict[int, TargetModels],
        audited: dict[int, Shares],
        *,
        wide: bool,
    ) -> None:
        self.excluded = excluded_count(session, *targets)
        self.columns = own_columns.ABOUT_ROW if models else (own_columns.EXCLUDED,) * bool(self.excluded)
        self._groups = groups.sizes_of_all(session, models)
        self._regressions = {
            n: Regression(session, one, audited.get(n), self._groups[n]) for n, one in models.items()
        }
        self._targets = targets
        self._whose = {target_id: f"{name}: " * wide for target_id, name in targets.items()}
        self._marks = targets if wide else dict.fromkeys(targets, "yes")

    def of(self, row: Any) -> dict[str, str]:
        cells = {own_columns.EXCLUDED: self._marks[row.target_id]} if row.exclusion_id else {}
        if not self._groups:
            return cells
        name, size = self._groups[row.target_id].get(row.group_id, (row.group_name, 1))
        drawn = self._regressions[row.target_id].drawn.get(row.row_id)
        status = drawn.state if drawn and drawn.stance is None else _status(row)
        return cells | {
            own_columns.GROUP: name_of(row.group_id, name) if row.group_id else name,
            own_columns.GROUP_SIZE: "" if row.exclusion_id else str(size),
            own_columns.LANGUAGE: row.language,
            own_columns.STATUS: status and self._whose[row.target_id] + status,
            own_columns.TEXT: "" if row.exclusion_id and is_placeholder(row.body) else row.body,
        }

    def answer(self, row: Any) -> tuple[str | None, str | None]:
        """The stance and its source. The audit's answer holds even if analysts dispute a copy of the row."""
        regression = self._regressions.get(row.target_id)
        drawn = regression.drawn.get(row.row_id) if regression else None
        return (drawn.stance, "analyst") if drawn and drawn.stance else (row.stance, row.source)

    def regression(self, batch: list[Any]) -> list[list[Value]]:
        own = defaultdict(list)
        for row in batch if self._regressions else ():
            own[row.target_id].append(row)
        cells = {target_id: iter(self._regressions[target_id].cells(own[target_id])) for target_id in own}
        return [next(cells[row.target_id]) if cells else [] for row in batch]

    @property
    def cautions(self) -> list[str]:
        return [
            f"“{self._targets[target_id]}”: " * (len(self._targets) > 1) + " ".join(said)
            for target_id, one in self._regressions.items()
            if (said := one.cautions)
        ]


def _status(row: Any) -> str:
    """What people made of the row that its stance does not show."""
    if row.off_topic:
        return "off-topic"
    if row.source in ("analyst", "reviewed") and row.state != "disputed":
        return "waiting" if row.state == "waiting" else ""
    return "disputed" if row.state == "disputed" else "rejected" if row.rejected else ""


def _why_blank(row: Any, lacking: str) -> str:
    return "excluded" if row.exclusion_id else (_status(row) or lacking) if row.body else "empty"


def _calibrated(batch: list[Any], calibrations: dict[int, Calibration]) -> dict[int, list[float]]:
    """The probabilities of the rows that have any, by their place in the batch."""
    raw: dict[int, dict[int, list[float]]] = defaultdict(dict)
    for place, row in enumerate(batch):
        if row.model is not None:
            raw[row.target_id][place] = [row.p_favor, row.p_against, row.p_none]
    found: dict[int, list[float]] = {}
    for target_id, own in raw.items():
        found.update(zip(own, calibrations[target_id].apply(list(own.values())).tolist(), strict=True))
    return found


def _with_labels(session: Session, found: Iterator[_Batch]) -> Iterator[LabelledRow]:
    row_labels = exports.RowLabels(session)
    for batch in found:
        resolved = row_labels.of([(target_id, row.row) for target_id, row in batch])
        for (_, row), (context, labels) in zip(batch, resolved, strict=True):
            given = [Given(e.analyst, OFF_TOPIC if e.off_topic else str(e.stance), e.source) for e in labels]
            # A task's data holds only text.
            cells = zip(own_columns.REGRESSION, row.regression, strict=False)
            extra = row.extra | {column: str(cell) for column, cell in cells if cell is not None}
            yield LabelledRow(replace(row, extra=extra), context, given)


def export_history(
    workspace: Workspace, path: Path, targets: dict[int, str], format: str | None = None
) -> int:
    """Write every label event, oldest first, and return how many there were."""
    format = export_format(path, format)
    if format not in FORMATS:
        raise UserError(f"The label history is a table. Choose one of {', '.join(FORMATS)}.")
    with workspace.db.read() as session, replacing(path) as draft:
        events = (_event(event, targets[event.target_id]) for event in exports.events(session, targets))
        return WRITERS[format](draft, list(history.COLUMNS), events)


def _event(event: Any, target: str) -> list[Any]:
    cells = event._asdict() | {
        "event": event.id,
        "time": f"{event.created_at.isoformat(timespec='milliseconds')}Z",
        "target": target,
        "id": event.file_id,
        "text": event.body,
        "undoes": event.undoes_id,
    }
    return [None if cells[column] == "" else cells[column] for column in history.COLUMNS]
