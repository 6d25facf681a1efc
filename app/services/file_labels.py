"""Which of a file's labels are news to the workspace."""

from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy.orm import Session

from app.errors import UserError
from app.files.records import Record
from app.files.table import Table
from db import labels, targets
from db.rows import StoredRow
from db.standing import Past, Standing, resolve


class FileLabels:
    """Gathers the labels of one import, batch by batch, and stores them at its end."""

    def __init__(self, session: Session, table: Table, digest: str, analyst: str) -> None:
        self._session, self._table, self._digest, self._analyst = session, table, digest, analyst
        self._said: dict[int, dict[int, tuple[int, int, str, bool]]] = defaultdict(dict)
        self._grown: dict[int, set[int]] = defaultdict(set)

    def add(self, target_id: int, placed: Sequence[tuple[Record, StoredRow]]) -> None:
        said = self._said[target_id]
        for record, row in placed:
            if row.added:
                self._grown[target_id].add(row.text_id)
            if record.stance is None:
                continue
            _, line, stance, _ = said.setdefault(
                row.row_id, (row.text_id, record.line, record.stance, record.reviewed)
            )
            if stance != record.stance:
                raise UserError(
                    f"{self._table.where(record.line)} has the same id and text as {line}, "
                    f"but the label {record.stance}, not {stance}."
                )

    def finish(self) -> tuple[int, int]:
        """How many labels were added, and how many were left as a person had since changed them."""
        added = kept = 0
        for target_id, said in self._said.items():
            # One more row can turn a text's label into a disagreement between its rows.
            known = set(labels.touched(self._session, target_id))
            labels.refresh(self._session, target_id, known & self._grown[target_id])
            histories = labels.histories(self._session, target_id, known & {t for t, *_ in said.values()})
            standings = {text_id: resolve(history) for text_id, history in histories.items()}
            changed = {text_id: _changed_in_app(history) for text_id, history in histories.items()}
            fresh = []
            for row_id, (text_id, _, stance, reviewed) in said.items():
                if text_id in standings:
                    if _stands(standings[text_id], row_id, stance, reviewed):
                        continue
                    if changed[text_id] & {(row_id, stance), (None, stance)}:
                        kept += 1
                        continue
                fresh.append(row_id)
            added += self._record(target_id, fresh)
        return added, kept

    def _record(self, target_id: int, row_ids: list[int]) -> int:
        definition_id, said = targets.definition(self._session, target_id).id, self._said[target_id]
        events = (
            labels.Event(
                key=f"import:{self._digest}:{target_id}:{row_id}",
                target_id=target_id,
                definition_id=definition_id,
                text_id=said[row_id][0],
                row_id=row_id,
                action="label",
                stance=said[row_id][2],
                source="reviewed" if said[row_id][3] else "analyst",
                analyst=self._analyst,
                picked="import",
            )
            for row_id in row_ids
        )
        return labels.record(self._session, events)


def _stands(standing: Standing, row_id: int, stance: str, reviewed: bool) -> bool:
    current = standing.own.get(row_id, standing.shared)
    return current is not None and current.stance == stance and (reviewed or current.source == "analyst")


def _changed_in_app(history: list[Past]) -> set[tuple[int | None, str | None]]:
    """The row and stance of each label from before a person's last word in the app.

    An old export still holds those, and must not bring them back.
    """
    last = max((e.id for e in history if e.picked != "import" and e.action != "skip"), default=0)
    return {(event.row_id, event.stance) for event in history if event.action == "label" and event.id < last}
