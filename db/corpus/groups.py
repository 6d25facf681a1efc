"""Putting a target's rows into groups, and looking up the groups and their members."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from sqlalchemy import and_, bindparam, delete, func, insert, select, update
from sqlalchemy.orm import Session

from db.engine.batches import batches
from db.labelling.resolution import EXCLUDED
from db.models import Label, Prediction, Row, Target, TargetRow, TargetText, Text
from db.models.groups import Copy, Group

# By the file's column where a row has a name there and else by likeness; by likeness alone; or not at all.
GROUPINGS = ("file", "likeness", "none")
_ITS_TEXT = and_(TargetText.target_id == TargetRow.target_id, TargetText.text_id == TargetRow.text_id)

UNLABELLED = TargetText.state.in_(["open", "skipped", "rejected"]) & ~TargetText.audit


def keyed(session: Session, target_id: int, grouping: str) -> Iterator[tuple[int, int, int | None, int]]:
    """Each row that has a text: its id, its text's, its group as stored, and its group's first row."""
    query = (
        select(TargetRow.row_id, TargetRow.text_id, TargetRow.group_id, Row.group_name, Copy.first_id)
        .join(Row, Row.id == TargetRow.row_id)
        .join(TargetText, _ITS_TEXT)
        .outerjoin(Copy, Copy.text_id == TargetRow.text_id)
        .where(TargetRow.target_id == target_id)
        .order_by(TargetRow.row_id)
    )
    firsts: dict[int | str, int] = {}
    for row_id, text_id, held, name, original in session.execute(query.execution_options(yield_per=5000)):
        key = (grouping == "file" and name) or (grouping != "none" and original) or text_id
        yield row_id, text_id, held, firsts.setdefault(key, row_id)


def assign(session: Session, target_id: int) -> bool:
    """Give each of the target's rows its group. True if that changed any."""
    rows = list(keyed(session, target_id, session.get_one(Target, target_id).grouping))
    sizes, repeats = Counter(first for *_, first in rows), Counter(text_id for _, text_id, *_ in rows)
    changes = [
        (row_id, group_id)
        for row_id, text_id, held, first in rows
        if (group_id := first if sizes[first] > 1 or repeats[text_id] > 1 else None) != held
    ]
    set_each(session, TargetRow, target_id, ("row_id", "group_id"), changes)
    return bool(changes)


def set_each(
    session: Session, table: Any, target_id: int, names: Sequence[str], values: Iterable[Sequence[Any]]
) -> None:
    """Update many of a target's rows or texts. The first of the names is the column that says which."""
    bound = [f"new_{name}" for name in names]
    statement = (
        update(table)
        .where(table.target_id == target_id, getattr(table, names[0]) == bindparam(bound[0]))
        .values({name: bindparam(new) for name, new in zip(names[1:], bound[1:], strict=True)})
    )
    for batch in batches(values, 10_000):
        session.connection().execute(statement, [dict(zip(bound, one, strict=True)) for one in batch])


def summarise(session: Session, target_id: int) -> int:
    """Count each group's rows in scope, and choose the text that stands for it.

    Returns by how many these groups outnumber their texts, in scope: mostly less than none.
    """
    by_name = session.get_one(Target, target_id).grouping == "file"
    columns = (
        TargetRow.group_id,
        TargetRow.text_id,
        TargetRow.exclusion_id,
        Row.group_name,
        TargetText.shuffle,
    )
    query = select(*columns).join(Row, Row.id == TargetRow.row_id).join(TargetText, _ITS_TEXT)
    query = query.where(TargetRow.target_id == target_id, TargetRow.group_id.is_not(None))
    groups: dict[int, dict[str, Any]] = {}
    # A text whose rows are in several groups goes with the first that is in scope, and a named one first.
    homes: dict[int, tuple[bool, bool, int, int]] = {}
    held: Counter[tuple[int, int]] = Counter()
    found: Iterable[Any] = session.execute(query.order_by(TargetRow.row_id).execution_options(yield_per=5000))
    for group_id, text_id, exclusion_id, name, shuffle in found:
        if group_id not in groups:
            key = {"target_id": target_id, "id": group_id}
            groups[group_id] = key | {"name": name * by_name, "rows": 0, "texts": 0, "shuffle": shuffle}
        groups[group_id]["rows"] += exclusion_id is None
        held[text_id, group_id] += exclusion_id is None
        home = exclusion_id is not None, not groups[group_id]["name"], group_id, shuffle
        homes[text_id] = min(home, homes.get(text_id, home))
    repeats: Counter[int] = Counter()
    parts: defaultdict[int, float] = defaultdict(float)
    for (text_id, group_id), rows in held.items():
        repeats[text_id] += rows
        parts[text_id] += rows and rows / groups[group_id]["rows"]
    fronts: dict[int, int] = {}
    for excluded, _, group_id, shuffle in homes.values():
        if not excluded:
            groups[group_id]["texts"] += 1
            fronts[group_id] = min(shuffle, fronts.get(group_id, shuffle))
    _place_texts(
        session,
        target_id,
        {t: (g, s != fronts.get(g), repeats[t] or 1, parts[t]) for t, (*_, g, s) in homes.items()},
    )
    session.execute(delete(Group).where(Group.target_id == target_id))
    for batch in batches(groups.values()):
        session.connection().execute(insert(Group), batch)
    return sum(bool(group["rows"]) - group["texts"] for group in groups.values())


def _place_texts(
    session: Session, target_id: int, places: dict[int, tuple[int | None, bool, int, float]]
) -> None:
    query = select(
        TargetText.text_id, TargetText.group_id, TargetText.behind, TargetText.repeats, TargetText.part
    )
    query = query.where(TargetText.target_id == target_id, TargetText.group_id.is_not(None))
    for text_id, *held in session.execute(query):
        if places.setdefault(text_id, (None, False, 1, 1.0)) == tuple(held):
            del places[text_id]
    changes = ((text_id, *places[text_id]) for text_id in sorted(places))
    set_each(session, TargetText, target_id, ("text_id", "group_id", "behind", "repeats", "part"), changes)


def count(session: Session, target_id: int) -> tuple[int, int]:
    """How many groups of several rows are in scope, and the rows in them."""
    query = select(func.count(), func.sum(Group.rows)).where(Group.target_id == target_id, Group.rows > 1)
    groups, rows = session.execute(query).one()
    return groups, rows or 0


def sizes(session: Session, target_id: int) -> dict[int, tuple[str, int]]:
    """Each group's name in its file, and its rows in scope."""
    query = select(Group.id, Group.name, Group.rows).where(Group.target_id == target_id)
    return {group_id: (name, rows) for group_id, name, rows in session.execute(query)}


def largest(session: Session, target_id: int, limit: int) -> list[tuple[Group, int, str]]:
    """The groups of several rows in scope, each with the id and the beginning of its first text."""
    query = select(Group).where(Group.target_id == target_id, Group.rows > 1)
    found = session.scalars(query.order_by(Group.rows.desc(), Group.id).limit(limit)).all()
    firsts = select(Row.id, Text.id, func.substr(Text.body, 1, 300)).join(Text)
    texts = {
        row_id: (text_id, start)
        for batch in batches(found)
        for row_id, text_id, start in session.execute(firsts.where(Row.id.in_([g.id for g in batch])))
    }
    return [(group, *texts[group.id]) for group in found]


def members(session: Session, target_id: int, group: int, run_id: int | None) -> Iterator[Any]:
    """The texts in scope whose `Item.group` this is, in the order of import, each with the run's guess."""
    guessed = and_(
        Prediction.run_id == run_id, Prediction.target_id == target_id, Prediction.text_id == Text.id
    )
    query = (
        select(Text.id, Text.body, Text.context, TargetText.repeats, TargetText.state)
        .add_columns(UNLABELLED.label("unlabelled"), Label.stance, Prediction.stance.label("guess"))
        .select_from(TargetText)
        .join(Text)
        .outerjoin(Label, Label.id == TargetText.label_id)
        .outerjoin(Prediction, guessed)
        .where(TargetText.target_id == target_id, TargetText.state != EXCLUDED)
        .where(TargetText.group_id == group if group > 0 else TargetText.text_id == -group)
    )
    return iter(session.execute(query.order_by(Text.id).execution_options(yield_per=1000)))


def with_unlabelled(session: Session, target_id: int, limit: int) -> list[tuple[int, int]]:
    """For the groups with the most such texts, the id of one and how many there are."""
    query = select(func.min(TargetText.text_id), func.count()).group_by(TargetText.group_id)
    query = query.where(TargetText.target_id == target_id, TargetText.group_id.is_not(None), UNLABELLED)
    ordered = query.order_by(func.count().desc(), TargetText.group_id).limit(limit)
    return [(text_id, count) for text_id, count in session.execute(ordered)]
