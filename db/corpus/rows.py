"""Storing imported rows, and giving them to targets."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, exists, func, insert, literal, select, update
from sqlalchemy.orm import Session, aliased

from db.corpus.statements import Pair, insert_all, select_in, select_pairs
from db.corpus.targets import IN_SCOPE
from db.engine import ids
from db.engine.connection import Query, hold_labels
from db.models import Collection, Label, Row, TargetRow, TargetText, Text

# The name of a row's group among its columns. No imported column keeps this name.
GROUP = "stancelab_group"


class NewRow(NamedTuple):
    target_id: int
    file_id: str
    body: str
    context: str
    group: str
    extra: dict[str, str]
    original: str | None = None  # what the file's text column holds, if that is not the body
    original_context: str | None = None  # the same for its context column
    joined: Sequence[str] = ()  # the columns of `extra` that the body holds too

    @property
    def given(self) -> str:
        return self.body if self.original is None else self.original


class StoredRow(NamedTuple):
    row_id: int
    text_id: int
    added: bool  # False: the target had this row already
    # What the row had in each column that the file changes, or None if it had no such column.
    replaced: dict[str, str | None]
    differing: dict[str, str]  # the file's cells that the row does not take
    as_before: bool = False  # it keeps the text or the context that it first came with


def first_number(session: Session, digest: str) -> int:
    """The number from which the rows without ids are counted in the file with this digest."""
    known = session.scalar(select(Collection.first_number).where(Collection.digest == digest))
    return known or session.scalar(select(func.max(Collection.first_number + Collection.size))) or 1


def collection(session: Session, digest: str, name: str, size: int) -> Collection:
    """The collection of the file with this digest, which is made on its first import."""
    found = session.scalar(select(Collection).where(Collection.digest == digest))
    if found is None:
        found = Collection(digest=digest, name=name, size=size, first_number=first_number(session, digest))
        session.add(found)
        session.flush()
    return found


def compare_cells(held: dict[str, str], given: dict[str, str]) -> tuple[dict[str, str], dict[str, str]]:
    """The cells that a row gains when it comes again, and those that it does not take."""
    gained = {name: cell for name, cell in given.items() if cell and name not in held}
    return gained, {name: cell for name, cell in given.items() if held.get(name, gained.get(name)) != cell}


def store(
    session: Session, collection_id: int, rows: Sequence[NewRow], language_of: Callable[[str], str]
) -> list[StoredRow]:
    """Add one batch. A row whose id and text are there already is found, not added."""
    given, rows = rows, _as_known(session, rows)
    digests = [digest(row.body, row.context) for row in rows]
    text_ids = _store_texts(session, rows, digests, language_of)
    row_ids = _store_rows(session, collection_id, rows, text_ids)
    _give_texts(session, rows, text_ids, digests)
    regrouped = _name_groups(session, rows, row_ids)

    extras = _extras(session, {(row.target_id, row_id) for row, row_id in zip(rows, row_ids, strict=True)})
    stored, fresh, widened = [], [], []
    for row, new, row_id, text_id in zip(rows, given, row_ids, text_ids, strict=True):
        key = {"target_id": row.target_id, "row_id": row_id}
        extra = extras.get((row.target_id, row_id))
        gained, differing = ({}, {}) if extra is None else compare_cells(extra, row.extra)
        if extra is None:
            fresh.append(key | {"text_id": text_id, "extra": row.extra})
            extras[row.target_id, row_id] = row.extra
        elif gained:
            widened.append(key | {"extra": extra | gained})
        replaced = dict.fromkeys(gained) | ({GROUP: regrouped[row_id]} if row_id in regrouped else {})
        as_before = row.body != new.body or bool(new.context and not row.context)
        stored.append(StoredRow(row_id, text_id, extra is None, replaced, differing, as_before))
    insert_all(session, TargetRow, fresh)
    if widened:
        hold_labels(session)
        session.execute(update(TargetRow), widened)
    return stored


def _extras(session: Session, pairs: Iterable[Pair]) -> dict[Pair, dict[str, str]]:
    """The cells of those of the rows that their targets have."""
    query = select(TargetRow.target_id, TargetRow.row_id, TargetRow.extra)
    return {(target_id, row_id): extra for target_id, row_id, extra in select_pairs(session, query, pairs)}


def _as_known(session: Session, rows: Sequence[NewRow]) -> list[NewRow]:
    """A known row stays that row, though its file now has a context column, or none, or is cleaned otherwise.

    Its labels are about the text that it was first given, so it keeps that text.
    """
    stems = {_stem(row.file_id, body) for row in rows for body in {row.body, row.given}}
    query = select(Row.id, Row.file_id, Row.original, Text.body, Text.context).join(
        Text, Text.id == Row.text_id
    )
    known: dict[str, list[Any]] = defaultdict(list)
    for stem in (Row.stem, Row.original_stem):
        for one in session.execute(query.where(stem.in_(stems))):
            known[one.file_id].append(one)
    unclear = [
        row
        for row in rows
        if any((one.body, one.context) != (row.body, row.context) for one in known.get(row.file_id, ()))
    ]
    extras = _extras(session, {(row.target_id, one.id) for row in unclear for one in known[row.file_id]})

    def settled(row: NewRow) -> NewRow:
        others = known.get(row.file_id, ())
        own = [one for one in others if _is_same(row, one, extras.get((row.target_id, one.id)))]
        if own:
            one = max(own, key=lambda one: (one.body == row.body, one.context == row.context, -one.id))
            return row._replace(body=one.body, context=one.context)
        contexts = [one.context for one in others if one.body == row.body] or [row.context]
        if row.context in contexts or (row.context and "" not in contexts):
            return row
        return row._replace(context="" if row.context else contexts[0])

    return [settled(row) for row in rows] if unclear else list(rows)


def _is_same(row: NewRow, held: Any, extra: dict[str, str] | None) -> bool:
    """Whether a stored row with the same id is this one. `extra` is None if the target does not have it."""
    context = row.context if row.original_context is None else row.original_context
    if context and held.context not in ("", context, row.context):
        return False
    if extra is None:
        # Targets are compared on the rows that they share. Only other columns make a row another one.
        is_joined = row.joined or not row.given or held.body.endswith(f"\n\n{row.body}")
        return row.body != held.body and not is_joined and row.given in (held.body, held.original)
    if row.body == held.body:
        return True
    # Posts with no body differ only in their titles, and many files number their rows from 1.
    shared = {column: extra[column] == cell for column, cell in row.extra.items() if column in extra}
    return (
        row.given in (held.body, held.original)
        and all(shared.get(column, True) for column in row.joined)
        and (bool(row.given) or any(shared.values()) or not (shared or row.body))
    )


def _stem(file_id: str, body: str) -> str:
    return hashlib.blake2b(f"{file_id}\0{body}".encode(), digest_size=8).hexdigest()


def digest(body: str, context: str) -> str:
    return hashlib.blake2b(f"{body}\0{context}".encode(), digest_size=16).hexdigest()


def _store_texts(
    session: Session, rows: Sequence[NewRow], digests: list[str], language_of: Callable[[str], str]
) -> list[int]:
    found = dict(session.execute(select(Text.digest, Text.id).where(Text.digest.in_(digests))).all())
    fresh = {
        digest: {"digest": digest, "body": row.body, "context": row.context}
        for digest, row in zip(digests, rows, strict=True)
        if digest not in found
    }
    found |= zip(fresh, ids.unused(session, Text) if fresh else (), strict=False)
    texts = (text | {"id": found[key], "language": language_of(text["body"])} for key, text in fresh.items())
    insert_all(session, Text, texts)
    return [found[digest] for digest in digests]


def _store_rows(
    session: Session, collection_id: int, rows: Sequence[NewRow], text_ids: list[int]
) -> list[int]:
    keys = [f"{text_id}:{row.file_id}" for text_id, row in zip(text_ids, rows, strict=True)]
    found = dict(session.execute(select(Row.key, Row.id).where(Row.key.in_(keys))).all())
    fresh = {
        key: {
            "key": key,
            "stem": _stem(row.file_id, row.body),
            "original": row.original,
            "original_stem": None if row.original is None else _stem(row.file_id, row.original),
            "text_id": text_id,
            "collection_id": collection_id,
            "file_id": row.file_id,
            "group_name": row.group,
        }
        for key, row, text_id in zip(keys, rows, text_ids, strict=True)
        if key not in found
    }
    found |= zip(fresh, ids.unused(session, Row) if fresh else (), strict=False)
    insert_all(session, Row, (row | {"id": found[key]} for key, row in fresh.items()))
    return [found[key] for key in keys]


def _name_groups(session: Session, rows: Sequence[NewRow], row_ids: list[int]) -> dict[int, str]:
    """Store the rows' group names, and return the earlier name of each row whose name has changed.

    A file may come again with a group column. An empty cell takes no row out of its group.
    """
    names = {row_id: row.group for row, row_id in zip(rows, row_ids, strict=True) if row.group}
    held = session.execute(select(Row.id, Row.group_name).where(Row.id.in_(names))).all() if names else []
    changed = {row_id: name for row_id, name in held if name != names[row_id]}
    session.execute(update(Row), [{"id": row_id, "group_name": names[row_id]} for row_id in changed])
    return changed


def _give_texts(session: Session, rows: Sequence[NewRow], text_ids: list[int], digests: list[str]) -> None:
    fresh = {
        (row.target_id, text_id): {
            "target_id": row.target_id,
            "text_id": text_id,
            "shuffle": int(digest[:15], 16),
            "length": len(row.body),
        }
        for row, text_id, digest in zip(rows, text_ids, digests, strict=True)
        if row.body
    }
    for held in list(select_pairs(session, select(TargetText.target_id, TargetText.text_id), fresh)):
        del fresh[held[:]]
    insert_all(session, TargetText, fresh.values())


def not_read_otherwise(target_id: int) -> list[ColumnElement[bool]]:
    """Leaves out the rows that the target has from the same file, but joined to other columns."""
    theirs, own, held = aliased(Row), aliased(Row), aliased(TargetRow)
    is_held = exists().where(held.target_id == target_id, held.row_id == own.id)
    twin = exists().where(theirs.id == TargetRow.row_id, own.collection_id == theirs.collection_id)
    twin = twin.where(own.stem != theirs.stem, is_held)
    given = func.coalesce(theirs.original_stem, theirs.stem)
    return [~twin.where(stem == given).correlate(TargetRow) for stem in (own.stem, own.original_stem)]


def share(session: Session, target_id: int, *which: ColumnElement[bool]) -> int:
    """Give a target the chosen rows of another target, without their labels. Returns how many were new."""
    size = select(func.count()).where(TargetRow.target_id == target_id)
    before = session.scalar(size) or 0
    own_row, own_text = aliased(TargetRow), aliased(TargetText)
    rows = select(literal(target_id), TargetRow.row_id, TargetRow.text_id, TargetRow.extra).where(
        *which, ~exists().where(own_row.target_id == target_id, own_row.row_id == TargetRow.row_id)
    )
    session.execute(insert(TargetRow).from_select(["target_id", "row_id", "text_id", "extra"], rows))
    texts = select(literal(target_id), TargetText.text_id, TargetText.shuffle, TargetText.length).where(
        (TargetRow.target_id == TargetText.target_id) & (TargetRow.text_id == TargetText.text_id),
        *which,
        ~exists().where(own_text.target_id == target_id, own_text.text_id == TargetText.text_id),
    )
    columns = ["target_id", "text_id", "shuffle", "length"]
    session.execute(insert(TargetText).from_select(columns, texts.distinct()))
    return (session.scalar(size) or 0) - before


def _held(target_id: int) -> Query:
    query = (
        select(Row.id, Row.file_id, Row.original, Text.body, Text.context, TargetRow.extra)
        .add_columns(Label.stance, Label.analyst)
        .select_from(TargetRow)
        .join(Row)
        .join(Text, Text.id == Row.text_id)
        .outerjoin(Label, Label.id == TargetRow.label_id)
    )
    return query.where(TargetRow.target_id == target_id).execution_options(yield_per=500)


def with_text(session: Session, target_id: int) -> Iterator[Any]:
    """Each of the target's rows that has a text, not in the file's order."""
    return iter(session.execute(_held(target_id).where(Text.body != "").order_by(Row.stem.desc())))


def file_ids(session: Session, target_id: int) -> Iterator[Any]:
    """The id in its file and the text's id, of each of the target's rows that has a text."""
    query = select(Row.file_id, Row.text_id).join(TargetRow).join(Text, Text.id == Row.text_id)
    query = query.where(TargetRow.target_id == target_id, Text.body != "")
    return iter(session.execute(query.execution_options(yield_per=5000)))


def as_imported(session: Session, target_id: int) -> Iterator[Any]:
    return iter(session.execute(_held(target_id).order_by(TargetRow.row_id)))


def by_id(session: Session, target_id: int, row_ids: Iterable[int]) -> Iterator[Any]:
    """Some of the rows of `as_imported`, in that order."""
    return select_in(session, _held(target_id).order_by(TargetRow.row_id), TargetRow.row_id, sorted(row_ids))


def collections(session: Session, target_id: int) -> dict[Collection, int]:
    """The files that the rows in scope came from, with how many came from each."""
    query = select(Collection, func.count()).join(Row).join(TargetRow).group_by(Collection.id)
    return dict(session.execute(query.where(TargetRow.target_id == target_id, IN_SCOPE)).all())


def cleaned_count(session: Session, target_id: int) -> int:
    """How many rows in scope have another text than their file's text column held."""
    query = select(func.count()).select_from(Row).join(TargetRow).where(Row.original_stem.is_not(None))
    return session.scalar(query.where(TargetRow.target_id == target_id, IN_SCOPE)) or 0


def collections_of(session: Session, row_ids: Iterable[int]) -> set[int]:
    query = select(Row.collection_id).distinct()
    return {row.collection_id for row in select_in(session, query, Row.id, row_ids)}


def extra_columns(session: Session, target_ids: Sequence[int]) -> list[str]:
    """The other columns of the files that the targets' rows came from, in the files' order."""
    query = select(TargetRow.extra).where(TargetRow.target_id.in_(target_ids)).order_by(TargetRow.row_id)
    names: dict[str, str] = {}
    for extra in session.scalars(query.execution_options(yield_per=2000)):
        names |= extra
    return list(names)
