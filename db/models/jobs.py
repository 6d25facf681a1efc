"""Background work."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON
from sqlalchemy.orm import Mapped, mapped_column

from db.models.base import Base, now


class Job(Base):
    """Work for a model. `state` is its checkpoint."""

    __tablename__ = "jobs"
    __table_args__ = ({"sqlite_autoincrement": True},)
    id: Mapped[int] = mapped_column(primary_key=True)
    kind: Mapped[str]
    key: Mapped[str] = mapped_column(unique=True)
    # Not a foreign key, which would close a circle through `targets` and `runs`.
    target_id: Mapped[int | None]
    status: Mapped[str] = mapped_column(index=True)  # queued, running, paused, done, failed or cancelled
    # New each time the job joins a queue. Only the holder of the current ticket may work on the job.
    ticket: Mapped[str]
    # The command that is doing the job itself. None: the worker.
    owner: Mapped[str | None]
    params: Mapped[dict[str, Any]] = mapped_column(JSON)
    state: Mapped[dict[str, Any]] = mapped_column(JSON, default=dict)
    fraction: Mapped[float] = mapped_column(default=0.0)
    message: Mapped[str] = mapped_column(default="")
    seconds_left: Mapped[float | None]
    created_at: Mapped[datetime] = mapped_column(default=now)
    updated_at: Mapped[datetime] = mapped_column(default=now, onupdate=now)
