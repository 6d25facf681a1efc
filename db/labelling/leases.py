"""Which analyst holds which texts. Each lease is a row of the table `hands`."""

from collections.abc import Collection, Iterable

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from db.models import now
from db.models.people import Lease


def current(live: Session, target_id: int) -> list[Lease]:
    return list(live.scalars(select(Lease).where(Lease.target_id == target_id, Lease.expires_at > now())))


def of_others(live: Session, target_id: int, analyst: str) -> list[Lease]:
    return [lease for lease in current(live, target_id) if lease.analyst != analyst]


def forget_expired(live: Session) -> None:
    live.execute(delete(Lease).where(Lease.expires_at <= now()))


def forget(live: Session, analyst: str, *, but: str) -> None:
    live.execute(delete(Lease).where(Lease.analyst == analyst, Lease.queue != but))


def leaving(lease: Lease) -> dict[str, str]:
    """The texts that have just left the lease, and that the browser may still be showing."""
    present = now().isoformat()
    return {text_id: until for text_id, until in lease.leaving.items() if until > present}


def held(leases: Iterable[Lease]) -> set[int]:
    return {text_id for lease in leases for text_id in (*lease.text_ids, *map(int, leaving(lease)))}


def take_from(lease: Lease, text_ids: Collection[int]) -> None:
    lease.text_ids = [text_id for text_id in lease.text_ids if text_id not in text_ids]
    lease.leaving = {key: until for key, until in lease.leaving.items() if int(key) not in text_ids}
