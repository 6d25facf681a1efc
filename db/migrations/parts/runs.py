import sqlalchemy as sa
from alembic import op


def upgrade() -> None:
    op.add_column("predictions", sa.Column("answered_by", sa.String(), nullable=True))
