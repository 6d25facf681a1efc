"""Random samples of rows."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from db.models.base import Base, now


class Audit(Base):
    """A random order of the rows that a target had at one time."""

    __tablename__ = "audits"
    id: Mapped[int] = mapped_column(primary_key=True)
    target_id: Mapped[int] = mapped_column(ForeignKey("targets.id"))
    seed: Mapped[int]
    # How many rows it was drawn from.
    rows: Mapped[int]
    # The file that brought its first rows. None: all were drawn here.
    file: Mapped[str | None]
    # The import that made this audit. It may have been taken back since.
    import_id: Mapped[int | None]
    analyst: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(default=now)
    # What it oversamples, or did: `app.services.audits.auditing.Stratum`, with a factor, a start and an end.
    boosts: Mapped[list[dict[str, Any]]] = mapped_column(JSON, default=list, server_default="[]")
    # The version of the target's corpus in which it covered every row in scope.
    whole_at: Mapped[int | None]


class Draw(Base):
    """A row's place in an audit, from 0."""

    __tablename__ = "draws"
    audit_id: Mapped[int] = mapped_column(ForeignKey("audits.id"), primary_key=True)
    place: Mapped[int] = mapped_column(primary_key=True)
    row_id: Mapped[int] = mapped_column(ForeignKey("rows.id"))
    # When the row was drawn, and its part in each boost then. None: the order is a simple random one.
    time: Mapped[float | None]
    parts: Mapped[list[float] | None] = mapped_column(JSON)
