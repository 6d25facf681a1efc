"""Putting a target's rows into groups, and looking up the groups and their members."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from sqlalchemy import and_, delete, func, select
from sqlalchemy.orm import Session

from db.corpus.statements import insert_all, select_in, update_all
from db.engine.connection import Query
from db.labelling.resolution import EXCLUDED
from db.models import Label, Prediction, Row, Target, TargetRow, TargetText, Text
from db.models.groups import Copy, Group

# Rows are grouped by the file's column (by likeness where it is empty), by likeness alone, or not at all.
GROUPINGS = ("file", "likeness", "none")
_UNLABELLED = TargetText.state.in_(["open", "skipped", "rejected"]) & ~TargetText.audit


def _rows(target_id: int) -> Query:
    its_text = and_(TargetText.target_id == TargetRow.target_id, TargetText.text_id == TargetRow.text_id)
    return (
        select(TargetRow.row_id, TargetRow.text_id, TargetRow.group_id, Row.group_name)
        .join(Row, Row.id == TargetRow.row_id)
        .join(TargetText, its_text)
        .where(TargetRow.target_id == target_id)
        .order_by(TargetRow.row_id)
        .execution_options(yield_per=5000)
    )


def keyed(session: Session, target_id: int, grouping: str) -> Iterator[tuple[int, int, int | None, int]]:
    """For each row that has a text: its id, its text's id, its stored group, and its group's first row."""
    query = _rows(target_id).add_columns(Copy.first_id).outerjoin(Copy, Copy.text_id == TargetRow.text_id)
    firsts: dict[int | str, int] = {}
    for row_id, text_id, held, name, original in session.execute(query):
        key = (grouping == "file" and name) or (grouping != "none" and original) or text_id
        yield row_id, text_id, held, firsts.setdefault(key, row_id)


def assign(session: Session, target_id: int) -> None:
    """Give each of the target's rows its group."""
    rows = list(keyed(session, target_id, session.get_one(Target, target_id).grouping))
    sizes, repeats = Counter(first for *_, first in rows), Counter(text_id for _, text_id, *_ in rows)
    changes = [
        (row_id, group_id)
        for row_id, text_id, held, first in rows
        if (group_id := first if sizes[first] > 1 or repeats[text_id] > 1 else None) != held
    ]
    update_all(session, TargetRow, ["group_id"], ((target_id, *one) for one in changes))


def summarise(session: Session, target_id: int) -> int:
    """Count each group's rows in scope, and choose the text that represents the group.

    Returns the number of these groups minus the number of their texts, both in scope. It is mostly negative.
    """
    by_name = session.get_one(Target, target_id).grouping == "file"
    query = _rows(target_id).add_columns(TargetRow.exclusion_id, TargetText.shuffle)
    query = query.where(TargetRow.group_id.is_not(None))
    groups: dict[int, dict[str, Any]] = {}
    # A text whose rows are in several groups goes with the first that is in scope, preferring named ones.
    homes: dict[int, tuple[bool, bool, int, int]] = {}
    held: Counter[tuple[int, int]] = Counter()
    for _, text_id, group_id, name, exclusion_id, shuffle in session.execute(query):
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
    representatives: dict[int, int] = {}
    for excluded, _, group_id, shuffle in homes.values():
        if not excluded:
            groups[group_id]["texts"] += 1
            representatives[group_id] = min(shuffle, representatives.get(group_id, shuffle))
    places = {
        text_id: (group_id, shuffle != representatives.get(group_id), repeats[text_id] or 1, parts[text_id])
        for text_id, (*_, group_id, shuffle) in homes.items()
    }
    _place_texts(session, target_id, places)
    session.execute(delete(Group).where(Group.target_id == target_id))
    insert_all(session, Group, groups.values())
    return sum(bool(group["rows"]) - group["texts"] for group in groups.values())


def _place_texts(session: Session, target_id: int, places: dict[int, tuple[Any, ...]]) -> None:
    """Store the places that have changed. A text that has no place any more is alone again."""
    names = ("text_id", "group_id", "behind", "repeats", "part")
    query = select(*(getattr(TargetText, name) for name in names))
    query = query.where(TargetText.target_id == target_id, TargetText.group_id.is_not(None))
    for text_id, *held in session.execute(query):
        if places.setdefault(text_id, (None, False, 1, 1.0)) == tuple(held):
            del places[text_id]
    changes = ((text_id, *places[text_id]) for text_id in sorted(places))
    update_all(session, TargetText, names[1:], ((target_id, *one) for one in changes))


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
