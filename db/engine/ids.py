"""Ids that are never given twice. A key press that waits in a browser names its text by id, and SQLite would
give a deleted text's id to the next one."""

from collections.abc import Iterator
from itertools import count
from typing import Any

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from db import facts


def _last(session: Session, table: Any) -> int:
    return max(session.scalar(select(func.max(table.id))) or 0, facts.get(session, _name(table), 0))


def _name(table: Any) -> str:
    return f"last id of {table.__tablename__}"


def unused(session: Session, table: Any) -> Iterator[int]:
    """For the one writer of the table. Every insert into it must use this, as no sequence is advanced."""
    return count(_last(session, table) + 1)


def retire(session: Session, table: Any) -> None:
    """Before any of the table's rows is deleted."""
    facts.put(session, _name(table), _last(session, table))
