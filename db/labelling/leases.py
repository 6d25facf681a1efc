"""Which analyst holds which texts."""

from collections.abc import Collection

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from db.models import now
from db.models.people import Hand


def current(live: Session, target_id: int) -> list[Hand]:
    return list(live.scalars(select(Hand).where(Hand.target_id == target_id, Hand.expires_at > now())))


def forget_expired(live: Session) -> None:
    live.execute(delete(Hand).where(Hand.expires_at <= now()))


def forget(live: Session, analyst: str, *, but: str) -> None:
    live.execute(delete(Hand).where(Hand.analyst == analyst, Hand.queue != but))


def leaving(hand: Hand) -> dict[str, str]:
    present = now().isoformat()
    return {text_id: until for text_id, until in hand.leaving.items() if until > present}


def held(hand: Hand) -> set[int]:
    return {*hand.text_ids, *map(int, leaving(hand))}


def take_from(hand: Hand, text_ids: Collection[int]) -> None:
    hand.text_ids = [text_id for text_id in hand.text_ids if text_id not in text_ids]
    hand.leaving = {text_id: until for text_id, until in hand.leaving.items() if int(text_id) not in text_ids}
