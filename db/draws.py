"""Changing the order in which an audit takes its rows."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from sqlalchemy import case, delete, insert, null, select
from sqlalchemy.orm import Session

from db.audits import covers
from db.batches import batches
from db.models import Audit, Draw, TargetRow
from db.models.groups import Group
from db.portions import ITS_GROUP, ROW_PART
from db.row_cells import ROW_LANGUAGE
from db.targets import IN_SCOPE


class Timed(NamedTuple):
    time: float
    row_id: int
    parts: list[float]


def candidates(session: Session, audit: Audit, *, columns: bool, languages: bool) -> Iterator[Any]:
    """Each row that the audit covers, with what oversampling may ask of it."""
    # The rows of a campaign that is wholly excluded must not pass for lone texts.
    part = case((Group.rows == 0, 0.0), else_=ROW_PART)
    query = (
        select(TargetRow.row_id, TargetRow.first_audit_id, IN_SCOPE.label("in_scope"), TargetRow.group_id)
        .add_columns(part.label("part"), (TargetRow.extra if columns else null()).label("extra"))
        .add_columns((ROW_LANGUAGE if languages else null()).label("language"))
        .select_from(TargetRow)
        .outerjoin(Group, ITS_GROUP)
        .where(covers(audit))
    )
    return iter(session.execute(query.order_by(TargetRow.row_id).execution_options(yield_per=5000)))


def stored(session: Session, audit: Audit) -> Sequence[Any]:
    """In scope or not. A simple random order has no times or parts."""
    query = select(Draw.time, Draw.row_id, Draw.parts).where(Draw.audit_id == audit.id)
    return session.execute(query.order_by(Draw.place)).all()


def replace(session: Session, audit: Audit, order: Iterable[Timed]) -> None:
    session.execute(delete(Draw).where(Draw.audit_id == audit.id))
    for batch in batches(enumerate(order)):
        draws = [{"audit_id": audit.id, "place": place, **one._asdict()} for place, one in batch]
        session.connection().execute(insert(Draw), draws)
