"""What a row's file held, beside the cleaned text, and the other names of an import's columns."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("rows", sa.Column("original", sa.String()))
    op.add_column("rows", sa.Column("original_stem", sa.String()))
    op.add_column("imports", sa.Column("aliases", sa.JSON(), nullable=False, server_default="{}"))
    cleaned = sa.text("original_stem IS NOT NULL")
    op.create_index(
        "ix_rows_original_stem", "rows", ["original_stem"], sqlite_where=cleaned, postgresql_where=cleaned
    )
