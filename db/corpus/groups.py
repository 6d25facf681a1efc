"""Putting a target's rows into groups, and looking up the groups and their members."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import groupby
from operator import itemgetter
from typing import Any

from sqlalchemy import ColumnElement, and_, case, delete, func, select
from sqlalchemy.orm import Session

from db.corpus.extents import Extent
from db.corpus.statements import Pair, insert_all, select_in, update_all
from db.engine.connection import Query
from db.labelling.resolution import EXCLUDED
from db.models import Label, Prediction, Row, Target, TargetRow, TargetText, Text
from db.models.groups import Copy, Group

# Rows are grouped by the file's column (by likeness where it is empty), by likeness alone, or not at all.
GROUPINGS = ("file", "likeness", "none")
_UNLABELLED = TargetText.state.in_(["open", "skipped", "rejected"]) & ~TargetText.audit
_PLACE, _ALONE = ("group_id", "behind", "repeats", "part"), (None, False, 1, 1.0)


def _rows(extent: Extent) -> Query:
    """The rows that have a text, by target and in the order of import."""
    its_text = and_(TargetText.target_id == TargetRow.target_id, TargetText.text_id == TargetRow.text_id)
    # To spare itself a sort, SQLite would go through all of a target's rows for those of a few texts.
    order = TargetRow.row_id if extent.text_ids is None else TargetRow.row_id + 0
    return (
        select(TargetRow.target_id, TargetRow.row_id, TargetRow.text_id, TargetRow.group_id, Row.group_name)
        .join(Row, Row.id == TargetRow.row_id)
        .join(TargetText, its_text)
        .where(extent.of(TargetRow))
        .order_by(TargetRow.target_id, order)
        .execution_options(yield_per=5000)
    )


def _groupings(session: Session, extent: Extent) -> dict[int, str]:
    query = select(Target.id, Target.grouping).where(Target.id.in_(extent.target_ids))
    return dict(session.execute(query).all())


def keyed(
    session: Session, extent: Extent, groupings: Mapping[int, str]
) -> Iterator[tuple[int, int, int, int | None, int]]:
    """For each row that has a text: its target's id, its own, its text's, its stored group, and its group's
    first row. `groupings` are by target."""
    query = _rows(extent).add_columns(Copy.first_id).outerjoin(Copy, Copy.text_id == TargetRow.text_id)
    for target_id, rows in groupby(session.execute(query), itemgetter(0)):
        grouping, firsts = groupings[target_id], dict[int | str, int]()
        for _, row_id, text_id, held, name, original in rows:
            key = (grouping == "file" and name) or (grouping != "none" and original) or text_id
            yield target_id, row_id, text_id, held, firsts.setdefault(key, row_id)


def assign(session: Session, extent: Extent) -> None:
    """Give each row its group."""
    changes = []
    for _, its in groupby(keyed(session, extent, _groupings(session, extent)), itemgetter(0)):
        rows = list(its)
        sizes, repeats = Counter(first for *_, first in rows), Counter(text_id for _, _, text_id, *_ in rows)
        changes += [
            (target_id, row_id, group_id)
            for target_id, row_id, text_id, held, first in rows
            if (group_id := first if sizes[first] > 1 or repeats[text_id] > 1 else None) != held
        ]
    update_all(session, TargetRow, ["group_id"], changes)


def summarise(session: Session, extent: Extent) -> None:
    """Count each group's rows in scope, and choose the text that represents the group."""
    groupings, groups, places = _groupings(session, extent), [], dict[Pair, tuple[Any, ...]]()
    query = (
        _rows(extent)
        .add_columns(TargetRow.exclusion_id, TargetText.shuffle)
        .where(_grouped(extent, TargetRow))
    )
    for target_id, rows in groupby(session.execute(query), itemgetter(0)):
        its_groups, its_places = _summary(rows, by_name=groupings[target_id] == "file")
        groups += its_groups
        places |= {(target_id, text_id): place for text_id, place in its_places.items()}
    _place_texts(session, extent, places)
    stale = delete(Group).where(Group.target_id.in_(extent.target_ids))
    if extent.text_ids is not None:
        stale = stale.where(Group.id.in_(select(TargetRow.row_id).where(extent.of(TargetRow))))
    session.execute(stale)
    insert_all(session, Group, groups)


def _grouped(extent: Extent, table: Any) -> ColumnElement[bool]:
    """For some texts, in a form that the index of all grouped ones cannot serve."""
    return (table.group_id if extent.text_ids is None else table.group_id + 0).is_not(None)


def _summary(
    rows: Iterable[Any], *, by_name: bool
) -> tuple[list[dict[str, Any]], dict[int, tuple[Any, ...]]]:
    """For grouped rows of one target: their groups, and each text's cells in the columns of `_PLACE`."""
    groups: dict[int, dict[str, Any]] = {}
    # A text whose rows are in several groups goes with the first that is in scope, preferring named ones.
    homes: dict[int, tuple[bool, bool, int, int]] = {}
    held: Counter[tuple[int, int]] = Counter()
    for target_id, _, text_id, group_id, name, exclusion_id, shuffle in rows:
        if group_id not in groups:
            key = {"target_id": target_id, "id": group_id}
            groups[group_id] = key | {"name": name * by_name, "rows": 0, "texts": 0, "shuffle": shuffle}
        groups[group_id]["rows"] += exclusion_id is None
        held[text_id, group_id] += exclusion_id is None
        home = exclusion_id is not None, not groups[group_id]["name"], group_id, shuffle
        homes[text_id] = min(home, homes.get(text_id, home))
    repeats: Counter[int] = Counter()
    parts: defaultdict[int, float] = defaultdict(float)
    for (text_id, group_id), count in held.items():
        repeats[text_id] += count
        parts[text_id] += count and count / groups[group_id]["rows"]
    representatives: dict[int, int] = {}
    for excluded, _, group_id, shuffle in homes.values():
        if not excluded:
            groups[group_id]["texts"] += 1
            representatives[group_id] = min(shuffle, representatives.get(group_id, shuffle))
    places = {
        text_id: (group_id, shuffle != representatives.get(group_id), repeats[text_id] or 1, parts[text_id])
        for text_id, (*_, group_id, shuffle) in homes.items()
    }
    return list(groups.values()), places


def _place_texts(session: Session, extent: Extent, places: dict[Pair, tuple[Any, ...]]) -> None:
    """Store the places that have changed. A text that has no place any more is alone again."""
    query = select(TargetText.target_id, TargetText.text_id, *(getattr(TargetText, name) for name in _PLACE))
    for row in session.execute(query.where(extent.of(TargetText), _grouped(extent, TargetText))):
        if places.setdefault(row[:2], _ALONE) == row[2:]:
            del places[row[:2]]
    update_all(session, TargetText, _PLACE, ((*pair, *places[pair]) for pair in sorted(places)))


def surpluses(session: Session, target_ids: Collection[int]) -> dict[int, int]:
    """For each target with groups: their number minus that of their texts, both in scope. Mostly negative."""
    query = select(Group.target_id, func.sum(case((Group.rows > 0, 1), else_=0) - Group.texts))
    return dict(session.execute(query.where(Group.target_id.in_(target_ids)).group_by(Group.target_id)).all())


def count(session: Session, target_id: int) -> tuple[int, int]:
    """How many groups of several rows are in scope, and the rows in them."""
    query = select(func.count(), func.sum(Group.rows)).where(Group.target_id == target_id, Group.rows > 1)
    groups, rows = session.execute(query).one()
    return groups, rows or 0


def sizes(session: Session, target_id: int) -> dict[int, tuple[str, int]]:
    """Each group's name in its file, and its rows in scope."""
    return sizes_of_all(session, [target_id])[target_id]


def sizes_of_all(session: Session, target_ids: Collection[int]) -> dict[int, dict[int, tuple[str, int]]]:
    found: dict[int, dict[int, tuple[str, int]]] = {target_id: {} for target_id in target_ids}
    query = select(Group.target_id, Group.id, Group.name, Group.rows)
    for target_id, group_id, name, rows in select_in(session, query, Group.target_id, target_ids):
        found[target_id][group_id] = name, rows
    return found


def largest(session: Session, target_id: int, limit: int) -> list[tuple[Group, int, str]]:
    """The groups of several rows in scope, each with the id and the beginning of its first text."""
    query = select(Group).where(Group.target_id == target_id, Group.rows > 1)
    found = session.scalars(query.order_by(Group.rows.desc(), Group.id).limit(limit)).all()
    firsts = select(Row.id, Text.id, func.substr(Text.body, 1, 300)).join(Text)
    rows = select_in(session, firsts, Row.id, [group.id for group in found])
    texts = {row_id: (text_id, start) for row_id, text_id, start in rows}
    return [(group, *texts[group.id]) for group in found]


def members(session: Session, target_id: int, group: int, run_id: int | None) -> Iterator[Any]:
    """The texts in scope whose `Item.group` this is, in the order of import, with the run's predictions."""
    of_run = and_(Prediction.run_id == (run_id or 0), Prediction.target_id == target_id)
    query = (
        select(Text.id, Text.body, Text.context, TargetText.repeats, TargetText.state)
        .add_columns(_UNLABELLED.label("unlabelled"), Label.stance, Prediction.stance.label("predicted"))
        .select_from(TargetText)
        .join(Text)
        .outerjoin(Label, Label.id == TargetText.label_id)
        .outerjoin(Prediction, of_run & (Prediction.text_id == Text.id))
        .where(TargetText.target_id == target_id, TargetText.state != EXCLUDED)
        .where(TargetText.group_id == group if group > 0 else TargetText.text_id == -group)
    )
    return iter(session.execute(query.order_by(Text.id).execution_options(yield_per=1000)))


def with_unlabelled(session: Session, target_id: int, limit: int) -> list[tuple[int, int]]:
    """For each of the groups with the most unlabelled texts, the id of one and how many there are."""
    query = select(func.min(TargetText.text_id), func.count()).group_by(TargetText.group_id)
    query = query.where(TargetText.target_id == target_id, TargetText.group_id.is_not(None), _UNLABELLED)
    return list(session.execute(query.order_by(func.count().desc(), TargetText.group_id).limit(limit)))
