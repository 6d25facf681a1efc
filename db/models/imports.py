"""What each import brought, so that it can be taken back."""

from datetime import datetime

from sqlalchemy import JSON
from sqlalchemy.orm import Mapped, mapped_column

from db.models.base import Base, now


class Import(Base):
    """One time that a file, or another target's rows, were brought in."""

    __tablename__ = "imports"
    id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    name: Mapped[str]
    analyst: Mapped[str]  # empty for those from before format 0004
    # The file's other columns, with `db.corpus.rows.GROUP` if it has one for groups.
    columns: Mapped[list[str]] = mapped_column(JSON, default=list)
    # Other names for those columns, such as a survey's code for a question.
    aliases: Mapped[dict[str, str]] = mapped_column(JSON, server_default="{}", default=dict)
    # The targets that came into being because the file named them.
    made_targets: Mapped[list[int]] = mapped_column(JSON, default=list)
    audit: Mapped[bool] = mapped_column(default=False)
    # That of the file's rows, if some of them took the ids of earlier rows.
    digest: Mapped[str] = mapped_column(default="")
    created_at: Mapped[datetime] = mapped_column(default=now)


# These two have no foreign keys, whose checks would slow every import.


class ImportRow(Base):
    """A row that an import holds for a target, whether or not it was the first to bring it."""

    __tablename__ = "import_rows"
    target_id: Mapped[int] = mapped_column(primary_key=True)
    import_id: Mapped[int] = mapped_column(primary_key=True)
    row_id: Mapped[int] = mapped_column(primary_key=True)
    # What the row had before in each column that the import changed. None there: it had no such column.
    replaced: Mapped[dict[str, str | None] | None] = mapped_column(JSON(none_as_null=True))
    # The import's cells that the row did not take: blanks, and those in columns that it had already.
    differing: Mapped[dict[str, str] | None] = mapped_column(JSON(none_as_null=True))


class ImportLabel(Base):
    """A label or a skip from a file that an import holds, whether or not it was the first to bring it."""

    __tablename__ = "import_labels"
    import_id: Mapped[int] = mapped_column(primary_key=True)
    label_id: Mapped[int] = mapped_column(primary_key=True)
