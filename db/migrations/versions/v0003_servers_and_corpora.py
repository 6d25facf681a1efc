"""Groups, scope, languages, oversampled audits, shared jobs, accounts and students."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    _groups_and_scope()
    _oversampled_audits()
    _shared_jobs()
    _accounts()
    op.add_column("predictions", sa.Column("answered_by", sa.String(), nullable=True))


def _groups_and_scope() -> None:
    op.add_column("texts", sa.Column("language", sa.String(), nullable=False, server_default=""))
    op.add_column("targets", sa.Column("grouping", sa.String(), nullable=False, server_default="file"))
    op.add_column("targets", sa.Column("corpus_version", sa.Integer(), nullable=True))
    for count in ("rows", "excluded_rows", "text_rows", "texts", "groups", "characters"):
        op.add_column("targets", sa.Column(count, sa.BigInteger(), nullable=False, server_default="0"))
    op.add_column("target_rows", sa.Column("group_id", sa.Integer(), nullable=True))
    op.add_column("target_rows", sa.Column("exclusion_id", sa.Integer(), nullable=True))
    op.add_column("target_texts", sa.Column("group_id", sa.Integer(), nullable=True))
    op.add_column(
        "target_texts", sa.Column("behind", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    op.add_column("target_texts", sa.Column("repeats", sa.Integer(), nullable=False, server_default="1"))
    op.add_column("target_texts", sa.Column("part", sa.Double(), nullable=False, server_default="1"))
    for table, column, where in (
        ("target_rows", "group_id", sa.text("group_id IS NOT NULL")),
        ("target_texts", "group_id", sa.text("group_id IS NOT NULL")),
        ("target_texts", "repeats", sa.text("repeats > 1")),
    ):
        name = op.f(f"ix_{table}_target_id_{column}")
        op.create_index(name, table, ["target_id", column], sqlite_where=where, postgresql_where=where)
    op.drop_index(op.f("ix_target_texts_target_id_length"), "target_texts")
    op.create_table(
        "sketches",
        sa.Column("last_text_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("scheme", sa.String(), nullable=False),
        sa.Column("packed", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("last_text_id", name=op.f("pk_sketches")),
    )
    op.create_table(
        "copies",
        sa.Column("text_id", sa.Integer(), nullable=False),
        sa.Column("first_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["text_id"], ["texts.id"], name=op.f("fk_copies_text_id")),
        sa.PrimaryKeyConstraint("text_id", name=op.f("pk_copies")),
    )
    op.create_table(
        "groups",
        sa.Column("target_id", sa.Integer(), nullable=False),
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("rows", sa.Integer(), nullable=False),
        sa.Column("texts", sa.Integer(), nullable=False),
        sa.Column("shuffle", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["target_id"], ["targets.id"], name=op.f("fk_groups_target_id")),
        sa.PrimaryKeyConstraint("target_id", "id", name=op.f("pk_groups")),
    )
    op.create_table(
        "exclusions",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("target_id", sa.Integer(), nullable=False),
        sa.Column("rule", sa.JSON(), nullable=False),
        sa.Column("words", sa.String(), nullable=False),
        sa.Column("rows", sa.Integer(), nullable=False),
        sa.Column("analyst", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["target_id"], ["targets.id"], name=op.f("fk_exclusions_target_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_exclusions")),
    )
    op.create_index(op.f("ix_groups_target_id_rows"), "groups", ["target_id", "rows"])


def _oversampled_audits() -> None:
    op.add_column("audits", sa.Column("boosts", sa.JSON(), nullable=False, server_default="[]"))
    op.add_column("audits", sa.Column("whole_at", sa.Integer(), nullable=True))
    op.add_column("draws", sa.Column("time", sa.Double(), nullable=True))
    op.add_column("draws", sa.Column("parts", sa.JSON(), nullable=True))


def _shared_jobs() -> None:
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


def _accounts() -> None:
    op.create_table(
        "accounts",
        sa.Column("folded_name", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("password_hash", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("folded_name", name=op.f("pk_accounts")),
    )
