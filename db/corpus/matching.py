"""Finding a target's rows by their words, their language, their group or a cell, in scope or not.

An extent here is that of one target.
"""

import re
from collections.abc import Collection, Iterator

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session

from db.corpus import groups
from db.corpus.extents import Extent
from db.corpus.statements import select_in
from db.corpus.targets import IN_SCOPE
from db.corpus.texts import containing
from db.models import Row, TargetRow, Text

# _LETTER matches part of a word, accents and Indic vowel signs included. It leaves out the scripts that put
# no space round a word: Thai to Burmese, Khmer, and those of China, Japan and Korea.
_UNSPACED = r"\u0e00-\u109f\u1780-\u17ff\u2e80-\ud7ff\uf900-\ufaff"
_LETTER = rf"(?:[^\W{_UNSPACED}]|[\u0300-\u036f\u0900-\u0963\u0980-\u0dff])"


def _rows(session: Session, extent: Extent, *which: ColumnElement[bool]) -> set[int]:
    return set(session.scalars(select(TargetRow.row_id).where(extent.of(TargetRow), *which)))


def every(session: Session, extent: Extent) -> set[int]:
    return _rows(session, extent)


def excluded(session: Session, extent: Extent) -> set[int]:
    return _rows(session, extent, TargetRow.exclusion_id.is_not(None))


def with_words(session: Session, extent: Extent, words: str) -> set[int]:
    """The rows that hold these whole words, in any letter case. A star at either end lets a word go on."""
    core = words.removeprefix("*").removesuffix("*") or words
    before = f"(?<!{_LETTER})" if re.match(_LETTER, words) else ""
    after = f"(?!{_LETTER})" if re.match(_LETTER, words[-1]) else ""
    pattern = re.compile(before + re.escape(core.strip().lower()) + after)
    query = select(TargetRow.row_id, Text.body).join(Text).where(extent.of(TargetRow))
    found = session.execute(query.where(containing(core)).execution_options(yield_per=500))
    return {row_id for row_id, body in found if pattern.search(body.lower())}


def in_languages(session: Session, extent: Extent, codes: Collection[str]) -> set[int]:
    return _rows(session, extent, Text.id == TargetRow.text_id, Text.language.in_(codes))


def grouped_with(session: Session, extent: Extent, row_ids: Collection[int], grouping: str) -> set[int]:
    """The rows that this way of grouping puts with these rows now. Some may lie outside the extent."""
    if extent.text_ids is not None:
        extent = extent._replace(text_ids={*extent.text_ids, *texts_of(session, row_ids)})
    found = groups.keyed(session, extent, dict.fromkeys(extent.target_ids, grouping))
    firsts = {row_id: first for _, row_id, *_, first in found}
    wanted = {firsts.get(row_id) for row_id in row_ids}
    return {row_id for row_id, first in firsts.items() if first in wanted}


def texts_of(session: Session, row_ids: Collection[int]) -> set[int]:
    return {text_id for (text_id,) in select_in(session, select(Row.text_id), Row.id, row_ids)}


def first_named(session: Session, target_id: int, group_name: str) -> int | None:
    query = select(func.min(Row.id)).join(TargetRow)
    return session.scalar(query.where(TargetRow.target_id == target_id, Row.group_name == group_name))


def cells(session: Session, extent: Extent, column: str) -> Iterator[tuple[int, str | None]]:
    """Each row's id and its cell in the column. The cell is None if the row's file had no such column."""
    query = select(TargetRow.row_id, TargetRow.extra).where(extent.of(TargetRow))
    for row_id, extra in session.execute(query.execution_options(yield_per=2000)):
        yield row_id, extra[column].strip() if column in extra else None


def languages(session: Session, target_id: int) -> dict[str, int]:
    """Rows in scope by language, the commonest first."""
    query = select(Text.language, func.count()).join(TargetRow, TargetRow.text_id == Text.id)
    query = query.where(TargetRow.target_id == target_id, IN_SCOPE).group_by(Text.language)
    return dict(session.execute(query.order_by(func.count().desc(), Text.language)).all())


def beginnings(session: Session, row_ids: Collection[int]) -> list[tuple[str, str]]:
    """The rows' ids in their files, and how their texts begin."""
    query = select(Row.file_id, func.substr(Text.body, 1, 600)).join(Text).order_by(Row.id)
    return [tuple(row) for row in select_in(session, query, Row.id, sorted(row_ids))]
