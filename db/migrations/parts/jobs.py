import sqlalchemy as sa
from alembic import op


def upgrade() -> None:
    op.add_column("jobs", sa.Column("worker", sa.String(), nullable=True))
    op.add_column("jobs", sa.Column("takeovers", sa.Integer(), server_default="0", nullable=False))
    op.add_column("jobs", sa.Column("sweep", sa.JSON(), nullable=True))
    op.create_table(
        "chunks",
        sa.Column("job_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("text_ids", sa.JSON(), nullable=False),
        sa.Column("ticket", sa.String(), nullable=False),
        sa.Column("results", sa.JSON(), nullable=True),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"], name=op.f("fk_chunks_job_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("job_id", "number", name=op.f("pk_chunks")),
    )
