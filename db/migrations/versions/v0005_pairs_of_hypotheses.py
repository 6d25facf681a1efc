"""Several pairs of hypotheses for a target."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("definitions", sa.Column("pairs", sa.JSON(), nullable=False, server_default="[]"))
