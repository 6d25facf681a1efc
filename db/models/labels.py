"""What people did about texts."""

from datetime import datetime

from sqlalchemy import ForeignKey, Index, false
from sqlalchemy.orm import Mapped, mapped_column

from db.models import groups  # noqa: F401
from db.models.base import Base, now


class Label(Base):
    """One thing that a person did about a text. An undo is a row too; only `deletion` alters any."""

    __tablename__ = "labels"
    __table_args__ = (Index(None, "target_id", "text_id"), Index(None, "target_id", "id"))
    id: Mapped[int] = mapped_column(primary_key=True)
    key: Mapped[str] = mapped_column(unique=True)
    target_id: Mapped[int] = mapped_column(ForeignKey("targets.id"))
    definition_id: Mapped[int] = mapped_column(ForeignKey("definitions.id"))
    text_id: Mapped[int] = mapped_column(ForeignKey("texts.id"))
    # Set where the label belongs to one row of a file, and not to every row with that text.
    row_id: Mapped[int | None] = mapped_column(ForeignKey("rows.id"))
    action: Mapped[str]  # label, clear, skip, reject or undo
    stance: Mapped[str | None]
    source: Mapped[str]  # analyst or reviewed
    off_topic: Mapped[bool]
    note: Mapped[str]
    analyst: Mapped[str]
    # import, model, random, rejected, search, map, review, audit, double, reread, settle or group
    picked: Mapped[str]
    suggestion: Mapped[str | None]  # the stance that was showing, if any
    run_id: Mapped[int | None] = mapped_column(ForeignKey("runs.id"))
    batch: Mapped[str | None] = mapped_column(index=True)
    undoes_id: Mapped[int | None] = mapped_column(ForeignKey("labels.id"), index=True)
    created_at: Mapped[datetime] = mapped_column(default=now)
    # Given without sight of other analysts' labels, so it stands beside them and does not replace them.
    independent: Mapped[bool] = mapped_column(server_default=false())
