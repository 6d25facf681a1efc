"""How much each text counts towards a share: for its rows in scope, and for its part of their groups."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Float, and_, cast, exists, func, literal_column, select
from sqlalchemy.orm import Session

from db.engine.batches import batches
from db.engine.connection import Query
from db.labelling.resolution import EXCLUDED
from db.models import Label, Prediction, Target, TargetRow, TargetText
from db.models.groups import Group

# A group counts once, and each of its rows in scope has an equal part in that.
ITS_GROUP = and_(Group.target_id == TargetRow.target_id, Group.id == TargetRow.group_id)
ROW_PART: ColumnElement[Any] = 1.0 / cast(func.coalesce(func.nullif(Group.rows, 0), 1), Float)
# With no parameter, or the database would not see that its partial index serves.
REPEATED = TargetText.repeats > literal_column("1")


class Size(NamedTuple):
    rows: float
    groups: float


class Portion(NamedTuple):
    text_id: int
    rows: int
    groups: float
    labelled: bool
    p_favor: float | None
    p_against: float | None
    p_none: float | None


def whole(session: Session, target_id: int) -> Size:
    """Of all that is in scope and has a text."""
    return Size(*session.execute(select(Target.text_rows, Target.groups).where(Target.id == target_id)).one())


def predicted(run_id: int | None) -> ColumnElement[bool]:
    # No run has the id 0. Asked for a null, SQLite would go through every prediction for each text.
    return and_(
        Prediction.run_id == (run_id or 0),
        Prediction.target_id == TargetText.target_id,
        Prediction.text_id == TargetText.text_id,
    )


def _query(run_id: int, target_id: int) -> Query:
    return (
        select(TargetText.text_id, TargetText.repeats, TargetText.part, TargetText.label_id.is_not(None))
        .add_columns(Prediction.p_favor, Prediction.p_against, Prediction.p_none)
        .select_from(TargetText)
        .outerjoin(Prediction, predicted(run_id))
        .where(TargetText.target_id == target_id, TargetText.state != EXCLUDED)
    )


def _portions(session: Session, query: Query) -> list[Portion]:
    return [Portion(*row) for row in session.execute(query)]


def first(session: Session, run_id: int, target_id: int, limit: int) -> list[Portion]:
    """In the fixed random order, read or not."""
    return _portions(session, _query(run_id, target_id).order_by(TargetText.shuffle).limit(limit))


def repeated(session: Session, run_id: int, target_id: int, fewest_rows: int) -> list[Portion]:
    return _portions(session, _query(run_id, target_id).where(REPEATED, TargetText.repeats >= fewest_rows))


def of_texts(session: Session, run_id: int, target_id: int, text_ids: Iterable[int]) -> list[Portion]:
    query = _query(run_id, target_id)
    return [
        one
        for batch in batches(text_ids)
        for one in _portions(session, query.where(TargetText.text_id.in_(batch)))
    ]


def out_of_turn(target_id: int, fewest_rows: int) -> tuple[ColumnElement[bool], ColumnElement[bool]]:
    """The texts that shares cannot do without: those that an audit has answered, and the large ones."""
    answered = select(Label.text_id).where(Label.target_id == target_id, Label.picked == "audit")
    return TargetText.text_id.in_(answered), REPEATED & (TargetText.repeats >= fewest_rows)


def unscored(session: Session, run_id: int | None, target_id: int, fewest_rows: int, limit: int) -> list[int]:
    """Of the texts that have so many rows, and of those that an audit has answered."""
    query = select(TargetText.text_id).where(
        TargetText.target_id == target_id, TargetText.state != EXCLUDED, ~exists().where(predicted(run_id))
    )
    audited, large = out_of_turn(target_id, fewest_rows)
    kinds = large, audited
    return list({n: None for kind in kinds for n in session.scalars(query.where(kind).limit(limit))})[:limit]


def most_rows(session: Session, target_id: int, below: int) -> int:
    """Of the texts that have fewer than so many."""
    query = select(TargetText.repeats).where(TargetText.target_id == target_id, REPEATED)
    return (
        session.scalar(query.where(TargetText.repeats < below).order_by(TargetText.repeats.desc()).limit(1))
        or 1
    )


def passed_on(session: Session, run_id: int, target_id: int) -> int:
    """How many texts in scope a student left to its teacher."""
    query = (
        select(func.count(Prediction.answered_by)).select_from(TargetText).join(Prediction, predicted(run_id))
    )
    return session.scalar(query.where(TargetText.target_id == target_id, TargetText.state != EXCLUDED)) or 0
