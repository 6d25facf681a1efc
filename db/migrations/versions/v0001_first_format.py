"""The first format."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "collections",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("digest", sa.String(), nullable=False),
        sa.Column("first_number", sa.BigInteger(), nullable=False),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_collections")),
        sa.UniqueConstraint("digest", name=op.f("uq_collections_digest")),
    )
    op.create_table(
        "facts",
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("value", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_facts")),
    )
    op.create_table(
        "jobs",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("target_id", sa.Integer(), nullable=True),
        sa.Column("status", sa.String(), nullable=False),
        sa.Column("ticket", sa.String(), nullable=False),
        sa.Column("owner", sa.String(), nullable=True),
        sa.Column("params", sa.JSON(), nullable=False),
        sa.Column("state", sa.JSON(), nullable=False),
        sa.Column("fraction", sa.Double(), nullable=False),
        sa.Column("message", sa.String(), nullable=False),
        sa.Column("seconds_left", sa.Double(), nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_jobs")),
        sa.UniqueConstraint("key", name=op.f("uq_jobs_key")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_jobs_status"), "jobs", ["status"], unique=False)
    op.create_table(
        "texts",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("digest", sa.String(), nullable=False),
        sa.Column("body", sa.String(), nullable=False),
        sa.Column("context", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_texts")),
        sa.UniqueConstraint("digest", name=op.f("uq_texts_digest")),
    )
    op.create_table(
        "rows",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("collection_id", sa.Integer(), nullable=False),
        sa.Column("text_id", sa.Integer(), nullable=False),
        sa.Column("file_id", sa.String(), nullable=False),
        sa.Column("stem", sa.String(), nullable=False),
        sa.Column("group_name", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["collection_id"], ["collections.id"], name=op.f("fk_rows_collection_id")),
        sa.ForeignKeyConstraint(["text_id"], ["texts.id"], name=op.f("fk_rows_text_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_rows")),
        sa.UniqueConstraint("key", name=op.f("uq_rows_key")),
    )
    op.create_index(op.f("ix_rows_collection_id"), "rows", ["collection_id"], unique=False)
    op.create_index(op.f("ix_rows_stem"), "rows", ["stem"], unique=False)
    op.create_table(
        "runs",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("method", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("backbone", sa.String(), nullable=False),
        sa.Column("revision", sa.String(), nullable=True),
        sa.Column("settings", sa.JSON(), nullable=False),
        sa.Column("device", sa.String(), nullable=True),
        sa.Column("last_label_id", sa.Integer(), nullable=False),
        sa.Column("round", sa.Integer(), nullable=True),
        sa.Column("trained", sa.Boolean(), nullable=False),
        sa.Column("job_id", sa.Integer(), nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"], name=op.f("fk_runs_job_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_runs")),
        sa.UniqueConstraint("key", name=op.f("uq_runs_key")),
    )
    op.create_table(
        "losses",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("round", sa.Integer(), nullable=False),
        sa.Column("fraction", sa.Double(), nullable=False),
        sa.Column("terms", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name=op.f("fk_losses_run_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_losses")),
    )
    op.create_index(op.f("ix_losses_run_id"), "losses", ["run_id"], unique=False)
    op.create_table(
        "targets",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("folded_name", sa.String(), nullable=False),
        sa.Column("archived", sa.Boolean(), nullable=False),
        sa.Column("active_run_id", sa.Integer(), nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["active_run_id"], ["runs.id"], name=op.f("fk_targets_active_run_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_targets")),
        sa.UniqueConstraint("folded_name", name=op.f("uq_targets_folded_name")),
    )
    op.create_table(
        "definitions",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("target_id", sa.Integer(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("favor", sa.String(), nullable=False),
        sa.Column("against", sa.String(), nullable=False),
        sa.Column("guidelines", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["target_id"], ["targets.id"], name=op.f("fk_definitions_target_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_definitions")),
    )
    op.create_index(
        op.f("ix_definitions_target_id_version"), "definitions", ["target_id", "version"], unique=True
    )
    op.create_table(
        "predictions",
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("target_id", sa.Integer(), nullable=False),
        sa.Column("text_id", sa.Integer(), nullable=False),
        sa.Column("p_favor", sa.Double(), nullable=False),
        sa.Column("p_against", sa.Double(), nullable=False),
        sa.Column("p_none", sa.Double(), nullable=False),
        sa.Column("stance", sa.String(), nullable=False),
        sa.Column("confidence", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name=op.f("fk_predictions_run_id")),
        sa.ForeignKeyConstraint(["target_id"], ["targets.id"], name=op.f("fk_predictions_target_id")),
        sa.ForeignKeyConstraint(["text_id"], ["texts.id"], name=op.f("fk_predictions_text_id")),
        sa.PrimaryKeyConstraint("run_id", "target_id", "text_id", name=op.f("pk_predictions")),
    )
    op.create_table(
        "pseudo_labels",
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("target_id", sa.Integer(), nullable=False),
        sa.Column("text_id", sa.Integer(), nullable=False),
        sa.Column("round", sa.Integer(), nullable=True),
        sa.Column("zero_shot_stance", sa.String(), nullable=True),
        sa.Column("teacher_stance", sa.String(), nullable=False),
        sa.Column("masked_stance", sa.String(), nullable=True),
        sa.Column("p_favor", sa.Double(), nullable=False),
        sa.Column("p_against", sa.Double(), nullable=False),
        sa.Column("p_none", sa.Double(), nullable=False),
        sa.Column("stance", sa.String(), nullable=False),
        sa.Column("confidence", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name=op.f("fk_pseudo_labels_run_id")),
        sa.ForeignKeyConstraint(["target_id"], ["targets.id"], name=op.f("fk_pseudo_labels_target_id")),
        sa.ForeignKeyConstraint(["text_id"], ["texts.id"], name=op.f("fk_pseudo_labels_text_id")),
        sa.PrimaryKeyConstraint("run_id", "target_id", "text_id", name=op.f("pk_pseudo_labels")),
    )
    op.create_table(
        "labels",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("target_id", sa.Integer(), nullable=False),
        sa.Column("definition_id", sa.Integer(), nullable=False),
        sa.Column("text_id", sa.Integer(), nullable=False),
        sa.Column("row_id", sa.Integer(), nullable=True),
        sa.Column("action", sa.String(), nullable=False),
        sa.Column("stance", sa.String(), nullable=True),
        sa.Column("source", sa.String(), nullable=False),
        sa.Column("off_topic", sa.Boolean(), nullable=False),
        sa.Column("note", sa.String(), nullable=False),
        sa.Column("analyst", sa.String(), nullable=False),
        sa.Column("picked", sa.String(), nullable=False),
        sa.Column("suggestion", sa.String(), nullable=True),
        sa.Column("run_id", sa.Integer(), nullable=True),
        sa.Column("batch", sa.String(), nullable=True),
        sa.Column("undoes_id", sa.Integer(), nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["definition_id"], ["definitions.id"], name=op.f("fk_labels_definition_id")),
        sa.ForeignKeyConstraint(["row_id"], ["rows.id"], name=op.f("fk_labels_row_id")),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name=op.f("fk_labels_run_id")),
        sa.ForeignKeyConstraint(["target_id"], ["targets.id"], name=op.f("fk_labels_target_id")),
        sa.ForeignKeyConstraint(["text_id"], ["texts.id"], name=op.f("fk_labels_text_id")),
        sa.ForeignKeyConstraint(["undoes_id"], ["labels.id"], name=op.f("fk_labels_undoes_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_labels")),
        sa.UniqueConstraint("key", name=op.f("uq_labels_key")),
    )
    op.create_index(op.f("ix_labels_batch"), "labels", ["batch"], unique=False)
    op.create_index(op.f("ix_labels_target_id_id"), "labels", ["target_id", "id"], unique=False)
    op.create_index(op.f("ix_labels_target_id_text_id"), "labels", ["target_id", "text_id"], unique=False)
    op.create_index(op.f("ix_labels_undoes_id"), "labels", ["undoes_id"], unique=False)
    op.create_table(
        "run_targets",
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("target_id", sa.Integer(), nullable=False),
        sa.Column("definition_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["definition_id"], ["definitions.id"], name=op.f("fk_run_targets_definition_id")
        ),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name=op.f("fk_run_targets_run_id")),
        sa.ForeignKeyConstraint(["target_id"], ["targets.id"], name=op.f("fk_run_targets_target_id")),
        sa.PrimaryKeyConstraint("run_id", "target_id", name=op.f("pk_run_targets")),
    )
    op.create_table(
        "run_labels",
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("label_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["label_id"], ["labels.id"], name=op.f("fk_run_labels_label_id")),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name=op.f("fk_run_labels_run_id")),
        sa.PrimaryKeyConstraint("run_id", "label_id", name=op.f("pk_run_labels")),
    )
    op.create_table(
        "target_rows",
        sa.Column("target_id", sa.Integer(), nullable=False),
        sa.Column("row_id", sa.Integer(), nullable=False),
        sa.Column("text_id", sa.Integer(), nullable=False),
        sa.Column("extra", sa.JSON(), nullable=False),
        sa.Column("label_id", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(["label_id"], ["labels.id"], name=op.f("fk_target_rows_label_id")),
        sa.ForeignKeyConstraint(["row_id"], ["rows.id"], name=op.f("fk_target_rows_row_id")),
        sa.ForeignKeyConstraint(["target_id"], ["targets.id"], name=op.f("fk_target_rows_target_id")),
        sa.ForeignKeyConstraint(["text_id"], ["texts.id"], name=op.f("fk_target_rows_text_id")),
        sa.PrimaryKeyConstraint("target_id", "row_id", name=op.f("pk_target_rows")),
    )
    op.create_index(
        op.f("ix_target_rows_row_id_target_id"), "target_rows", ["row_id", "target_id"], unique=False
    )
    op.create_index(
        op.f("ix_target_rows_target_id_text_id"), "target_rows", ["target_id", "text_id"], unique=False
    )
    op.create_table(
        "target_texts",
        sa.Column("target_id", sa.Integer(), nullable=False),
        sa.Column("text_id", sa.Integer(), nullable=False),
        sa.Column("shuffle", sa.BigInteger(), nullable=False),
        sa.Column("length", sa.Integer(), nullable=False),
        sa.Column("state", sa.String(), nullable=False),
        sa.Column("rejected", sa.String(), nullable=True),
        sa.Column("label_id", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(["label_id"], ["labels.id"], name=op.f("fk_target_texts_label_id")),
        sa.ForeignKeyConstraint(["target_id"], ["targets.id"], name=op.f("fk_target_texts_target_id")),
        sa.ForeignKeyConstraint(["text_id"], ["texts.id"], name=op.f("fk_target_texts_text_id")),
        sa.PrimaryKeyConstraint("target_id", "text_id", name=op.f("pk_target_texts")),
    )
    op.create_index(
        op.f("ix_target_texts_target_id_shuffle"), "target_texts", ["target_id", "shuffle"], unique=False
    )
    op.create_index(
        op.f("ix_target_texts_target_id_state_shuffle"),
        "target_texts",
        ["target_id", "state", "shuffle"],
        unique=False,
    )
    op.create_index(op.f("ix_target_texts_text_id"), "target_texts", ["text_id"], unique=False)
