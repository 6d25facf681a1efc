import sqlalchemy as sa
from alembic import op


def upgrade() -> None:
    op.create_table(
        "accounts",
        sa.Column("folded_name", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("password_hash", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("folded_name", name=op.f("pk_accounts")),
    )
