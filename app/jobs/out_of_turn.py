"""The texts that a model must read out of turn before part of a corpus can speak for all of it."""

from sqlalchemy.orm import Session

from db import portions, texts
from db.texts import Item
from stance_engine.partly_read import large_from


def due(session: Session, target_id: int, run_id: int | None, limit: int) -> list[Item]:
    """The most repeated texts and those that an audit has answered, as far as the run has not scored them."""
    large = large_from(int(portions.whole(session, target_id).rows))
    return list(
        texts.by_id(session, target_id, portions.unscored(session, run_id, target_id, large, limit)).values()
    )
