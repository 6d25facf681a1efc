"""Imported rows, their texts, and the targets that ask about them."""

from datetime import datetime

from sqlalchemy import JSON, BigInteger, ForeignKey, Index, false, text
from sqlalchemy.orm import Mapped, mapped_column

from db.models.base import Base, now

_GROUPED, _REPEATED = text("group_id IS NOT NULL"), text("repeats > 1")
_CLEANED = text("original_stem IS NOT NULL")


class Collection(Base):
    """An imported file."""

    __tablename__ = "collections"
    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    digest: Mapped[str] = mapped_column(unique=True)
    # Rows that came without an id are numbered from here, so that the same file gets the same ids again.
    first_number: Mapped[int] = mapped_column(BigInteger)
    size: Mapped[int]
    created_at: Mapped[datetime] = mapped_column(default=now)


class Text(Base):
    """A distinct text with its context, stored, read and shown once however many rows hold it."""

    __tablename__ = "texts"
    id: Mapped[int] = mapped_column(primary_key=True)
    digest: Mapped[str] = mapped_column(unique=True)
    body: Mapped[str]
    context: Mapped[str]
    # An ISO 639 code, or "unknown". Empty in a workspace that is being upgraded.
    language: Mapped[str] = mapped_column(server_default="")


class Row(Base):
    """A row of an imported file."""

    __tablename__ = "rows"
    __table_args__ = (Index(None, "original_stem", sqlite_where=_CLEANED, postgresql_where=_CLEANED),)
    id: Mapped[int] = mapped_column(primary_key=True)
    # The text's id and the row's id in the file, which together say whether a row is there already.
    key: Mapped[str] = mapped_column(unique=True)
    collection_id: Mapped[int] = mapped_column(ForeignKey("collections.id"), index=True)
    text_id: Mapped[int] = mapped_column(ForeignKey("texts.id"))
    file_id: Mapped[str]
    # A digest of the row's id and body, which finds the row whatever its context.
    stem: Mapped[str] = mapped_column(index=True)
    group_name: Mapped[str]
    # What the file's text column held, if that was cleaned or joined to others to make the text.
    original: Mapped[str | None]
    # The stem that the row would have with that as its body.
    original_stem: Mapped[str | None]


class Target(Base):
    __tablename__ = "targets"
    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    folded_name: Mapped[str] = mapped_column(unique=True)
    archived: Mapped[bool] = mapped_column(default=False)
    # None: the instant model where there are labels, else zero-shot.
    active_run_id: Mapped[int | None] = mapped_column(ForeignKey("runs.id"))
    created_at: Mapped[datetime] = mapped_column(default=now)
    # How many texts in a hundred go to two analysts.
    double_percent: Mapped[int] = mapped_column(server_default="0")
    # Labels given under an earlier version than this are queued for a second reading.
    reread_before: Mapped[int] = mapped_column(server_default="0")
    grouping: Mapped[str] = mapped_column(server_default="file")  # one of `db.corpus.groups.GROUPINGS`
    # Rises whenever the rows, their groups or the scope change. None: upgraded, and not yet grouped.
    corpus_version: Mapped[int | None] = mapped_column(default=0)
    # What is in scope, and the rows that are not. Derived, so that no page has to count them.
    rows: Mapped[int] = mapped_column(BigInteger, server_default="0")
    excluded_rows: Mapped[int] = mapped_column(BigInteger, server_default="0")
    text_rows: Mapped[int] = mapped_column(BigInteger, server_default="0")  # that have a text
    texts: Mapped[int] = mapped_column(BigInteger, server_default="0")
    groups: Mapped[int] = mapped_column(BigInteger, server_default="0")  # a text that is alone is one too
    characters: Mapped[int] = mapped_column(BigInteger, server_default="0")
    # What favor, against and none are called on pages and in reports. Empty: just that.
    class_names: Mapped[list[str]] = mapped_column(JSON, server_default="[]", default=list)


class Definition(Base):
    """One version of a target's name, hypotheses and guidelines. Never changed once written."""

    __tablename__ = "definitions"
    __table_args__ = (Index(None, "target_id", "version", unique=True),)
    id: Mapped[int] = mapped_column(primary_key=True)
    target_id: Mapped[int] = mapped_column(ForeignKey("targets.id"))
    version: Mapped[int]
    name: Mapped[str]
    favor: Mapped[str]
    against: Mapped[str]
    guidelines: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(default=now)
    # Further pairs of hypotheses, each as `[favor, against]`.
    pairs: Mapped[list[list[str]]] = mapped_column(JSON, server_default="[]", default=list)


class TargetRow(Base):
    """A row that a target asks about."""

    __tablename__ = "target_rows"
    __table_args__ = (
        Index(None, "target_id", "text_id"),
        Index(None, "row_id", "target_id"),
        Index(None, "target_id", "first_audit_id"),
        Index(None, "target_id", "group_id", sqlite_where=_GROUPED, postgresql_where=_GROUPED),
    )
    target_id: Mapped[int] = mapped_column(ForeignKey("targets.id"), primary_key=True)
    row_id: Mapped[int] = mapped_column(ForeignKey("rows.id"), primary_key=True)
    text_id: Mapped[int] = mapped_column(ForeignKey("texts.id"))
    # The file's other columns. They sit here because a file may give a row other values for each target.
    extra: Mapped[dict[str, str]] = mapped_column(JSON)
    # The row's own label. Derived from `labels`.
    label_id: Mapped[int | None] = mapped_column(ForeignKey("labels.id"))
    # The first audit that was drawn from this row, as every later one is too. None: no audit covers it.
    first_audit_id: Mapped[int | None]
    # None: the row is alone.
    group_id: Mapped[int | None]
    # The first rule that excludes the row. None: it is in scope.
    exclusion_id: Mapped[int | None]


class TargetText(Base):
    """A text that a target asks about, and where it stands. Derived from `labels`."""

    __tablename__ = "target_texts"
    __table_args__ = (
        Index(None, "target_id", "shuffle"),
        Index(None, "target_id", "state", "shuffle"),
        Index(None, "target_id", "group_id", sqlite_where=_GROUPED, postgresql_where=_GROUPED),
        Index(None, "target_id", "repeats", sqlite_where=_REPEATED, postgresql_where=_REPEATED),
        Index(None, "text_id"),
    )
    target_id: Mapped[int] = mapped_column(ForeignKey("targets.id"), primary_key=True)
    text_id: Mapped[int] = mapped_column(ForeignKey("texts.id"), primary_key=True)
    # The text's place in a fixed random order, so that any prefix is a fair sample.
    shuffle: Mapped[int] = mapped_column(BigInteger)
    length: Mapped[int]
    # open, skipped, rejected, labelled, disputed, waiting: for the second analyst of a double coding,
    # or excluded: none of its rows is in scope, whatever its label.
    state: Mapped[str] = mapped_column(default="open")
    # The stance of a pseudo-label that a person rejected.
    rejected: Mapped[str | None]
    label_id: Mapped[int | None] = mapped_column(ForeignKey("labels.id"))
    # An audit has labelled the text.
    audit: Mapped[bool] = mapped_column(server_default=false())
    group_id: Mapped[int | None]
    # Its rows in scope, or 1 if there are none.
    repeats: Mapped[int] = mapped_column(server_default="1")
    # What those rows amount to where each group counts once.
    part: Mapped[float] = mapped_column(server_default="1")
    # Another text stands for its group, on the Label page and in a training pool.
    behind: Mapped[bool] = mapped_column(server_default=false())
