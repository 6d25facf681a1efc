"""Background work, and who does it."""

from datetime import datetime
from typing import Any

from sqlalchemy import DDL, JSON, BigInteger, ForeignKey, event
from sqlalchemy.orm import Mapped, mapped_column

from db.models.base import Base, Live, now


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
    # The fencing token, and the id of the job's DBOS workflow. It is new each time the job is queued.
    ticket: Mapped[str]
    # The command that does the job itself, as no worker is running. None: it goes through the queues.
    owner: Mapped[str | None]
    # Who has started on it, and how many workers have died on it since its last checkpoint.
    worker: Mapped[str | None]
    takeovers: Mapped[int] = mapped_column(default=0, server_default="0")
    # The pass over a target's texts that is under way: see `db.chunks`.
    sweep: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True))
    params: Mapped[dict[str, Any]] = mapped_column(JSON)
    state: Mapped[dict[str, Any]] = mapped_column(JSON, default=dict)
    fraction: Mapped[float] = mapped_column(default=0.0)
    message: Mapped[str] = mapped_column(default="")
    seconds_left: Mapped[float | None]
    created_at: Mapped[datetime] = mapped_column(default=now)
    updated_at: Mapped[datetime] = mapped_column(default=now, onupdate=now)


class Chunk(Base):
    """Some texts of a job's sweep, from when they are claimed until their predictions are published."""

    __tablename__ = "chunks"
    job_id: Mapped[int] = mapped_column(ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    text_ids: Mapped[list[int]] = mapped_column(JSON)
    ticket: Mapped[str]  # of the job that is scoring it
    results: Mapped[list[Any] | None] = mapped_column(JSON(none_as_null=True))


class Worker(Live):
    """A process that does jobs. Times are seconds on the database's clock, as machines' clocks differ."""

    __tablename__ = "workers"
    id: Mapped[str] = mapped_column(primary_key=True)
    role: Mapped[str]  # server (the worker that `serve` starts), worker or command
    host: Mapped[str]
    pid: Mapped[int]
    device: Mapped[str]
    gpu: Mapped[bool]
    joined: Mapped[float]
    seen: Mapped[float]
    # When it last came back after losing touch with the database.
    returned: Mapped[float] = mapped_column(default=0.0)
    # What it last wrote in the models folder, by which others know that they share it. 0: nothing.
    mark: Mapped[int] = mapped_column(default=0)
    trouble: Mapped[str] = mapped_column(default="")


class Cached(Live):
    """On PostgreSQL, the part of the cache that every machine shares: see `db.engine.shared_store`."""

    __tablename__ = "cached"
    key: Mapped[bytes] = mapped_column(primary_key=True)
    value: Mapped[bytes]
    position: Mapped[int] = mapped_column(BigInteger, index=True)


# It then adds nothing to the write-ahead log, and a crash empties it and cannot damage it.
event.listen(
    Cached.__table__, "after_create", DDL("ALTER TABLE cached SET UNLOGGED").execute_if(dialect="postgresql")
)
