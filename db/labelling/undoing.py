"""Listing and undoing batches. A batch is all that one action wrote to `labels`."""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from db.labelling import labels
from db.labelling.teams import IN_FORCE, by
from db.models import Label, Text


class Batch(NamedTuple):
    id: str
    texts: int
    decisions: list[tuple[str, str | None]]  # each action and stance that it holds
    created_at: datetime
    example: str  # the last of its texts


class Undone(NamedTuple):
    texts: int  # 0 if the batch was undone already, or is another analyst's
    changed_since: int  # those of the texts that keep a later label


def newest(session: Session, target_id: int, analyst: str, picked: str, limit: int) -> list[Batch]:
    """The analyst's batches from one page that have not been undone, the newest first."""
    own = Label.target_id == target_id, Label.picked == picked, by(analyst), IN_FORCE
    last = func.max(Label.id)
    query = select(Label.batch, func.count(), last).where(*own).group_by(Label.batch)
    found = []
    for batch, texts, last_id in session.execute(query.order_by(last.desc()).limit(limit)).all():
        label = session.get_one(Label, last_id)
        kinds = select(Label.action, Label.stance).where(Label.batch == batch).distinct()
        decisions = [(action, stance) for action, stance in session.execute(kinds)]
        example = session.get_one(Text, label.text_id).body
        found.append(Batch(str(batch), texts, decisions, label.created_at, example))
    return found


def undo(session: Session, target_id: int, batch: str, analyst: str) -> Undone:
    """Take back one of the analyst's own batches."""
    query = select(Label).where(Label.batch == batch, Label.target_id == target_id, by(analyst), IN_FORCE)
    events = session.scalars(query.order_by(Label.id)).all()
    text_ids = {event.text_id for event in events}
    before = _outcomes(session, target_id, text_ids)
    labels.undo(session, analyst, events)
    after = _outcomes(session, target_id, text_ids)
    return Undone(len(text_ids), sum(before[text_id] == after[text_id] for text_id in text_ids))


def _outcomes(session: Session, target_id: int, text_ids: Collection[int]) -> dict[int, object]:
    resolved = labels.resolutions(session, target_id, text_ids)
    return {n: (one.labels(), one.rejected, one.skipped, bool(one.audited)) for n, one in resolved.items()}
