"""Which texts are near copies of each other, the groups that a target's rows fall into, and its scope."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON, BigInteger, ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from db.models.base import Base, now


class Sketch(Base):
    """The MinHash signatures of a run of texts, so that a later import need not read them again."""

    __tablename__ = "sketches"
    last_text_id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    # Signatures that were made in different ways cannot be compared.
    scheme: Mapped[str]
    packed: Mapped[bytes]


class Copy(Base):
    """A text that has near copies. Derived from `sketches`."""

    __tablename__ = "copies"
    text_id: Mapped[int] = mapped_column(ForeignKey("texts.id"), primary_key=True)
    # The earliest text among them.
    first_id: Mapped[int]


class Group(Base):
    """Rows of a target that a file's column, or their likeness, puts together. Derived."""

    __tablename__ = "groups"
    __table_args__ = (Index(None, "target_id", "rows"),)
    target_id: Mapped[int] = mapped_column(ForeignKey("targets.id"), primary_key=True)
    # The id of its first row.
    id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    # What the file calls it. Empty: it was found by likeness.
    name: Mapped[str]
    # How many of each are in scope.
    rows: Mapped[int]
    texts: Mapped[int]
    # That of its first text, which puts all of them on one side of a split.
    shuffle: Mapped[int] = mapped_column(BigInteger)


class Exclusion(Base):
    """A rule that keeps rows out of a target's scope, those of later imports too."""

    __tablename__ = "exclusions"
    id: Mapped[int] = mapped_column(primary_key=True)
    target_id: Mapped[int] = mapped_column(ForeignKey("targets.id"))
    rule: Mapped[dict[str, Any]] = mapped_column(JSON)
    words: Mapped[str]
    # The rows that it excludes, and that no earlier rule does.
    rows: Mapped[int] = mapped_column(default=0)
    analyst: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(default=now)
