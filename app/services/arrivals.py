"""What an import's rows do to the groups and the scope of each target."""

from collections import defaultdict
from collections.abc import Iterable

from sqlalchemy.orm import Session

from app.files.own_columns import EXCLUDED, TARGET_SEPARATOR
from app.files.records import Record
from app.services import scope
from db import copies, targets
from db.rows import GROUP, StoredRow


class Arrivals:
    def __init__(self, target_ids: list[int]) -> None:
        self._target_ids = target_ids
        self._changed: set[int] = set()
        self._regrouped: set[int] = set()
        self._marked: dict[int, list[str]] = defaultdict(list)

    def add(self, target_id: int, placed: Iterable[tuple[Record, StoredRow]]) -> None:
        for record, row in placed:
            if row.added or row.replaced:
                self._changed.add(target_id)
            if GROUP in row.replaced:
                self._regrouped.add(row.text_id)
            # Only new rows, or an old export would exclude again what has been brought back since.
            if row.added and _is_marked(record):
                self._marked[target_id].append(str(row.row_id))

    def settle(self, session: Session, copied: set[int], file: str, analyst: str) -> int:
        """`copied` are the texts whose near copies have changed. Returns how many more rows are excluded."""
        for target_id, row_ids in self._marked.items():
            scope.add(
                session, target_id, scope.Rule("rows", row_ids), f"marked as excluded in {file}", analyst
            )
        before = sum(targets.excluded_count(session, target_id) for target_id in self._target_ids)
        for target_id in sorted(self._changed | copies.targets_of(session, copied | self._regrouped)):
            scope.take_in(session, target_id)
        return sum(targets.excluded_count(session, target_id) for target_id in self._target_ids) - before


def _is_marked(record: Record) -> bool:
    """A long export says yes, and a wide one names the targets that exclude the row."""
    if not (cell := record.extra.get(EXCLUDED)):
        return False
    named = f"{TARGET_SEPARATOR}{record.target}{TARGET_SEPARATOR}"
    return cell.casefold() == "yes" or named in f"{TARGET_SEPARATOR}{cell}{TARGET_SEPARATOR}"
