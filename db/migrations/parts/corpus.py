import sqlalchemy as sa
from alembic import op


def upgrade() -> None:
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
