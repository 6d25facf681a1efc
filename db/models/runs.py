"""Models, and what they predict."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from db.models.base import Base, now
from db.models.jobs import Job


class Run(Base):
    """A model that makes predictions: zero-shot, instant, a trained one, or an external one."""

    __tablename__ = "runs"
    id: Mapped[int] = mapped_column(primary_key=True)
    key: Mapped[str] = mapped_column(unique=True)
    method: Mapped[str]
    name: Mapped[str]
    backbone: Mapped[str]  # empty for an external model, which has no file either
    revision: Mapped[str | None]
    settings: Mapped[dict[str, Any]] = mapped_column(JSON, default=dict)
    device: Mapped[str | None]
    # Unused: `RunLabel` says which labels a run has seen.
    last_label_id: Mapped[int] = mapped_column(default=0)
    # The last finished round; the teacher's is 0.
    round: Mapped[int | None]
    trained: Mapped[bool] = mapped_column(default=False)
    job_id: Mapped[int | None] = mapped_column(ForeignKey("jobs.id"))
    created_at: Mapped[datetime] = mapped_column(default=now)
    job: Mapped[Job | None] = relationship(lazy="joined")


class RunTarget(Base):
    __tablename__ = "run_targets"
    run_id: Mapped[int] = mapped_column(ForeignKey("runs.id"), primary_key=True)
    target_id: Mapped[int] = mapped_column(ForeignKey("targets.id"), primary_key=True)
    definition_id: Mapped[int] = mapped_column(ForeignKey("definitions.id"))


class RunLabel(Base):
    """A label that a run learned from."""

    __tablename__ = "run_labels"
    run_id: Mapped[int] = mapped_column(ForeignKey("runs.id"), primary_key=True)
    label_id: Mapped[int] = mapped_column(ForeignKey("labels.id"), primary_key=True)


class Loss(Base):
    __tablename__ = "losses"
    id: Mapped[int] = mapped_column(primary_key=True)
    run_id: Mapped[int] = mapped_column(ForeignKey("runs.id"), index=True)
    round: Mapped[int]
    fraction: Mapped[float]
    terms: Mapped[dict[str, float]] = mapped_column(JSON)


class _Scored:
    run_id: Mapped[int] = mapped_column(ForeignKey("runs.id"), primary_key=True, sort_order=-3)
    target_id: Mapped[int] = mapped_column(ForeignKey("targets.id"), primary_key=True, sort_order=-2)
    text_id: Mapped[int] = mapped_column(ForeignKey("texts.id"), primary_key=True, sort_order=-1)
    p_favor: Mapped[float]
    p_against: Mapped[float]
    p_none: Mapped[float]
    stance: Mapped[str]
    confidence: Mapped[float]


class Prediction(_Scored, Base):
    __tablename__ = "predictions"
    # The name of the teacher, where a student passed the text on to it.
    answered_by: Mapped[str | None]


class PseudoLabel(_Scored, Base):
    """What a run's latest round makes of a text in its pool."""

    __tablename__ = "pseudo_labels"
    # The round whose curriculum first took the text, or will take it next. None: not yet.
    round: Mapped[int | None]
    zero_shot_stance: Mapped[str | None]
    teacher_stance: Mapped[str]
    masked_stance: Mapped[str | None]


class Answer(Base):
    """What an external model said of a text. A run that learns from such answers keeps its own copy."""

    __tablename__ = "answers"
    run_id: Mapped[int] = mapped_column(ForeignKey("runs.id"), primary_key=True)
    target_id: Mapped[int] = mapped_column(ForeignKey("targets.id"), primary_key=True)
    text_id: Mapped[int] = mapped_column(ForeignKey("texts.id"), primary_key=True)
    # The number of the import that brought it, or of the time that the model was asked.
    batch: Mapped[int] = mapped_column(primary_key=True)
    # None: the reply was of no use.
    p_favor: Mapped[float | None]
    p_against: Mapped[float | None]
    p_none: Mapped[float | None]
