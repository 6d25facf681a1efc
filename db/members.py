"""The texts of a group, and the groups that still have texts without a label."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import and_, func, select
from sqlalchemy.orm import Session

from db.models import Label, Prediction, TargetText, Text
from db.standing import EXCLUDED

UNLABELLED = TargetText.state.in_(["open", "skipped", "rejected"]) & ~TargetText.audit


def of(session: Session, target_id: int, group: int, run_id: int | None) -> Iterator[Any]:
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


def unlabelled(session: Session, target_id: int, limit: int) -> list[tuple[int, int]]:
    """For the groups with the most such texts, the id of one and how many there are."""
    query = select(func.min(TargetText.text_id), func.count()).group_by(TargetText.group_id)
    query = query.where(TargetText.target_id == target_id, TargetText.group_id.is_not(None), UNLABELLED)
    ordered = query.order_by(func.count().desc(), TargetText.group_id).limit(limit)
    return [(text_id, count) for text_id, count in session.execute(ordered)]
