"""Accounts, the browsers that are signed in, and the count of tried passwords."""

from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from db.labelling.resolution import person
from db.models import now
from db.models.people import Account, Attempts, SignIn


def account(session: Session, name: str) -> Account | None:
    return session.get(Account, person(name))


def names(session: Session) -> list[str]:
    return list(session.scalars(select(Account.name).order_by(Account.folded_name)))


def sign_in(live: Session, digest: str) -> SignIn | None:
    return live.scalar(select(SignIn).where(SignIn.digest == digest, SignIn.expires_at > now()))


def add_sign_in(live: Session, new: SignIn) -> None:
    live.execute(delete(SignIn).where(SignIn.expires_at <= now()))
    live.add(new)


def end_sign_in(live: Session, digest: str) -> None:
    live.execute(delete(SignIn).where(SignIn.digest == digest))


def count_try(live: Session, name: str, limits: Mapping[str, int], window: timedelta) -> datetime | None:
    """Count one try for each source. If any has reached its limit, count none and say when that ends."""
    live.execute(delete(Attempts).where(Attempts.expires_at <= now()))
    counts = [
        live.get(Attempts, (name, source))
        or Attempts(name=name, source=source, tries=0, expires_at=now() + window)
        for source in limits
    ]
    if ends := [count.expires_at for count in counts if count.tries >= limits[count.source]]:
        return max(ends)
    for count in counts:
        count.tries += 1
    live.add_all(counts)
    return None


def uncount_try(live: Session, name: str, sources: Iterable[str]) -> None:
    for source in sources:
        if count := live.get(Attempts, (name, source)):
            count.tries = max(count.tries - 1, 0)
