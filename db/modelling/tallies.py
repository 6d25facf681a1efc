"""Counting stances as an export would give them: a label where there is one, and else a prediction."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from sqlalchemy import and_, case, func, select
from sqlalchemy.orm import Session, aliased

from db.corpus.targets import IN_SCOPE
from db.labelling.resolution import EXCLUDED
from db.modelling.predictions import STANCE, joined
from db.modelling.text_weights import ITS_GROUP, ROW_PART, Size, predicted
from db.models import Label, Prediction, TargetRow, TargetText
from db.models.groups import Group

Outcome = tuple[str | None, str | None]  # a stance, and its source
_events, _own = aliased(Label), aliased(Label)


class Change(NamedTuple):
    before: Outcome
    after: Outcome
    size: Size


def _from_model(stance: str | None) -> Outcome:
    return stance, "model" if stance else None


def changes(session: Session, target_id: int, run_id: int | None) -> Iterator[Change]:
    """What people made of the run's predictions. The work grows with their labels, and not with the rows."""
    # A prediction that a person rejected is no longer offered as the text's stance.
    of_text = (Prediction.stance, TargetText.rejected, Label.stance, Label.source)

    def outcome(model: str | None, rejected: str | None, stance: str | None, source: str | None) -> Outcome:
        return (stance, source) if stance else _from_model(None if model == rejected else model)

    touched = (
        select(*of_text, func.sum(TargetText.repeats), func.sum(TargetText.part))
        .select_from(TargetText)
        .outerjoin(Prediction, predicted(run_id))
        .outerjoin(Label, Label.id == TargetText.label_id)
        .where(TargetText.target_id == target_id, TargetText.state != EXCLUDED)
        .where(TargetText.text_id.in_(select(_events.text_id).where(_events.target_id == target_id)))
    )
    for *said, rows, groups in session.execute(touched.group_by(*of_text)):
        yield Change(_from_model(said[0]), outcome(*said), Size(rows, groups))

    its_text = and_(TargetText.target_id == TargetRow.target_id, TargetText.text_id == TargetRow.text_id)
    # A row with no text is in no group.
    part = case((TargetText.text_id.is_(None), 0.0), else_=ROW_PART)
    with_own = (
        select(_own.stance, _own.source, *of_text, func.count(), func.sum(part))
        .select_from(TargetRow)
        .join(_own, _own.id == TargetRow.label_id)
        .outerjoin(Group, ITS_GROUP)
        .outerjoin(TargetText, its_text)
        .outerjoin(Prediction, predicted(run_id))
        .outerjoin(Label, Label.id == TargetText.label_id)
        .where(TargetRow.target_id == target_id, IN_SCOPE)
        .where(TargetRow.row_id.in_(select(_events.row_id).where(_events.target_id == target_id)))
    )
    for stance, source, *said, rows, groups in session.execute(
        with_own.group_by(_own.stance, _own.source, *of_text)
    ):
        yield Change(outcome(*said), (stance, source), Size(rows, groups))


def of_groups(
    session: Session, target_id: int, run_id: int | None, group_ids: Collection[int]
) -> list[tuple[int, str | None, bool, int]]:
    """Each group's rows in scope, by stance and by whether that is a label."""
    columns = select(TargetRow.group_id, STANCE, Label.id.is_not(None).label("labelled"))
    rows = joined(columns, {target_id: run_id}).where(TargetRow.group_id.in_(group_ids)).subquery()
    return [tuple(row) for row in session.execute(select(rows, func.count()).group_by(*rows.c))]
