"""Who may sign in, and who holds which text."""

from datetime import datetime

from sqlalchemy import JSON
from sqlalchemy.orm import Mapped, mapped_column

from db.models.base import Base, Live, now


class Account(Base):
    __tablename__ = "accounts"
    folded_name: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]
    password_hash: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(default=now)


class SignIn(Live):
    """A browser that is signed in."""

    __tablename__ = "sign_ins"
    # Of the cookie, so that reading this table signs nobody in.
    digest: Mapped[str] = mapped_column(primary_key=True)
    folded_name: Mapped[str]
    # Of the password's hash at the time, so that a new password, or a new account of this name, ends it.
    seal: Mapped[str]
    expires_at: Mapped[datetime]


class Attempts(Live):
    """How many passwords have lately been tried for a name: from an address, from a browser, or in all."""

    __tablename__ = "attempts"
    # Digests, as people do type a password where the name goes.
    name: Mapped[str] = mapped_column(primary_key=True)
    source: Mapped[str] = mapped_column(primary_key=True)
    tries: Mapped[int]
    expires_at: Mapped[datetime] = mapped_column(index=True)


class Lease(Live):
    """The texts that one analyst has been given from one queue, and that nobody else gets meanwhile."""

    __tablename__ = "hands"
    target_id: Mapped[int] = mapped_column(primary_key=True)
    analyst: Mapped[str] = mapped_column(primary_key=True)
    queue: Mapped[str] = mapped_column(primary_key=True)
    text_ids: Mapped[list[int]] = mapped_column(JSON)
    # Texts that have just left the lease, each with the time until which the browser may still show it.
    leaving: Mapped[dict[str, str]] = mapped_column(JSON)
    expires_at: Mapped[datetime]
