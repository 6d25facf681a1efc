"""How much of which targets one pass takes on, so that it costs what has changed and not what is stored."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from db.corpus.statements import select_in
from db.engine.batches import batches_by_length
from db.models import Row, Target, TargetRow, TargetText
from db.models.groups import Copy

# A target is taken whole unless it has this many rows for each changed text, and some to begin with.
ROWS_PER_CHANGE, FEWEST_ROWS = 10, 500
# An extent's texts are the parameters of one statement.
MOST_TEXTS = 10_000
_TARGETS_AT_ONCE, _ROWS_AT_ONCE = 500, 20_000


class Extent(NamedTuple):
    """Whole targets, or some texts of one with all their rows. No group lies partly within it."""

    target_ids: Sequence[int]
    text_ids: Collection[int] | None = None

    def of(self, table: Any) -> ColumnElement[bool]:
        """The condition on a table that has both ids."""
        targets = table.target_id.in_(self.target_ids)
        return targets if self.text_ids is None else targets & table.text_id.in_(self.text_ids)


def covering(session: Session, changed: Mapping[int, Collection[int] | None]) -> Iterator[Extent]:
    """Extents that hold each target's changed texts. None stands for all of its texts."""
    query = select(Target.id, Target.rows + Target.excluded_rows, Target.grouping).order_by(Target.id)
    whole: dict[int, int] = {}  # with about how many rows each has now
    for target_id, rows, grouping in list(select_in(session, query, Target.id, sorted(changed))):
        texts = changed[target_id]
        is_little = texts and rows >= FEWEST_ROWS + ROWS_PER_CHANGE * len(texts)
        if texts and is_little and (reached := _reach(session, target_id, grouping, set(texts))):
            yield Extent([target_id], sorted(reached))
        else:
            whole[target_id] = rows + len(texts or ())
    yield from map(Extent, batches_by_length(whole, _TARGETS_AT_ONCE, _ROWS_AT_ONCE, whole.__getitem__))


def _reach(session: Session, target_id: int, grouping: str, changed: set[int]) -> set[int] | None:
    """The changed texts, and all that share a group with them or are about to. None: there are too many.

    A text may have rows in several groups, whose counts then depend on each other.
    """
    if len(changed) > MOST_TEXTS:
        return None
    own = TargetRow.target_id == target_id
    found = set(changed)
    if grouping != "none":
        firsts = select(Copy.first_id).where(Copy.text_id.in_(changed))
        asked = select(TargetText).where(
            TargetText.target_id == target_id, TargetText.text_id == Copy.text_id
        )
        found.update(session.scalars(select(Copy.text_id).where(Copy.first_id.in_(firsts), asked.exists())))
    if grouping == "file":
        its = select(TargetRow.row_id).where(own, TargetRow.text_id.in_(changed))
        names = set(session.scalars(select(Row.group_name).where(Row.id.in_(its)).distinct())) - {""}
        is_own = select(TargetRow).where(own, TargetRow.row_id == Row.id).exists()
        named = select_in(session, select(Row.text_id).where(is_own), Row.group_name, names)
        found.update(text_id for (text_id,) in named)
    fresh, known = set(found), set[int | None]([None])
    while fresh and len(found) <= MOST_TEXTS:
        held = select_in(session, select(TargetRow.group_id).where(own), TargetRow.text_id, fresh)
        known |= (groups := {group_id for (group_id,) in held} - known)
        members = select_in(session, select(TargetRow.text_id).where(own), TargetRow.group_id, groups)
        found |= (fresh := {text_id for (text_id,) in members} - found)
    return found if len(found) <= MOST_TEXTS else None
