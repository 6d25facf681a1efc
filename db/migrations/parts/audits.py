import sqlalchemy as sa
from alembic import op


def upgrade() -> None:
    op.add_column("audits", sa.Column("boosts", sa.JSON(), nullable=False, server_default="[]"))
    op.add_column("audits", sa.Column("whole_at", sa.Integer(), nullable=True))
    op.add_column("draws", sa.Column("time", sa.Float(), nullable=True))
    op.add_column("draws", sa.Column("parts", sa.JSON(), nullable=True))
