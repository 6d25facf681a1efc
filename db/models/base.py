"""What every table shares, and the facts about a workspace."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import JSON, MetaData
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column


def now() -> datetime:
    """The time in UTC, without a zone, as every table stores it."""
    return datetime.now(UTC).replace(tzinfo=None)


# SQLite can only alter a constraint that has a name.
_NAMES = {
    "pk": "pk_%(table_name)s",
    "fk": "fk_%(table_name)s_%(column_0_name)s",
    "uq": "uq_%(table_name)s_%(column_0_N_name)s",
    "ix": "ix_%(table_name)s_%(column_0_N_name)s",
}


class Base(DeclarativeBase):
    metadata = MetaData(naming_convention=_NAMES)


class Live(DeclarativeBase):
    """Tables of `Database.live`. They join no others, and no migration or backup holds them."""

    metadata = MetaData(naming_convention=_NAMES)


class Fact(Base):
    """A named value about the workspace, such as its identity or the measured reading speed."""

    __tablename__ = "facts"
    name: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[Any] = mapped_column(JSON)
