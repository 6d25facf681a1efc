"""Finding a target's rows by their words, their language, their group or a cell, in scope or not."""

from collections.abc import Collection, Iterator

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session

from db.batches import batches
from db.groups import ROW_GROUP
from db.models import Row, TargetRow, Text
from db.texts import containing


def _rows(session: Session, target_id: int, *which: ColumnElement[bool]) -> set[int]:
    return set(session.scalars(select(TargetRow.row_id).where(TargetRow.target_id == target_id, *which)))


def every(session: Session, target_id: int) -> set[int]:
    return _rows(session, target_id)


def excluded(session: Session, target_id: int) -> set[int]:
    return _rows(session, target_id, TargetRow.exclusion_id.is_not(None))


def with_words(session: Session, target_id: int, words: str) -> set[int]:
    return _rows(session, target_id, Text.id == TargetRow.text_id, containing(words))


def in_languages(session: Session, target_id: int, codes: Collection[str]) -> set[int]:
    return _rows(session, target_id, Text.id == TargetRow.text_id, Text.language.in_(codes))


def grouped_with(session: Session, target_id: int, row_ids: Collection[int]) -> set[int]:
    """The rows of whichever groups these rows are in now."""
    keys = select(ROW_GROUP).where(TargetRow.target_id == target_id, TargetRow.row_id.in_(row_ids))
    return _rows(session, target_id, ROW_GROUP.in_(session.scalars(keys).all()))


def first_named(session: Session, target_id: int, group_name: str) -> int | None:
    query = select(func.min(Row.id)).join(TargetRow)
    return session.scalar(query.where(TargetRow.target_id == target_id, Row.group_name == group_name))


def cells(session: Session, target_id: int, column: str) -> Iterator[tuple[int, str | None]]:
    """Each row's id and cell. None: its file had no such column."""
    query = select(TargetRow.row_id, TargetRow.extra).where(TargetRow.target_id == target_id)
    for row_id, extra in session.execute(query.execution_options(yield_per=2000)):
        yield row_id, extra[column].strip() if column in extra else None


def languages(session: Session, target_id: int) -> dict[str, int]:
    """Rows in scope by language, the commonest first."""
    query = select(Text.language, func.count()).join(TargetRow, TargetRow.text_id == Text.id)
    query = query.where(TargetRow.target_id == target_id, TargetRow.exclusion_id.is_(None))
    return dict(
        session.execute(query.group_by(Text.language).order_by(func.count().desc(), Text.language)).all()
    )


def beginnings(session: Session, row_ids: Collection[int]) -> list[tuple[str, str]]:
    """The rows' ids in their files, and how their texts begin."""
    query = select(Row.file_id, func.substr(Text.body, 1, 300)).join(Text).order_by(Row.id)
    return [
        (file_id, start)
        for batch in batches(sorted(row_ids))
        for file_id, start in session.execute(query.where(Row.id.in_(batch)))
    ]
