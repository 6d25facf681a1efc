"""A record of each import, a batch for every label, and scope rules that say all that they mean."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    _imports()
    _batches()
    _rules()
    _settled_then_audited()


def _imports() -> None:
    op.add_column("audits", sa.Column("import_id", sa.Integer(), nullable=True))
    op.create_table(
        "imports",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("analyst", sa.String(), nullable=False),
        sa.Column("columns", sa.JSON(), nullable=False),
        sa.Column("made_targets", sa.JSON(), nullable=False),
        sa.Column("audit", sa.Boolean(), nullable=False),
        sa.Column("digest", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_imports")),
    )
    op.create_table(
        "import_rows",
        sa.Column("target_id", sa.Integer(), nullable=False),
        sa.Column("import_id", sa.Integer(), nullable=False),
        sa.Column("row_id", sa.Integer(), nullable=False),
        sa.Column("replaced", sa.JSON(), nullable=True),
        sa.Column("differing", sa.JSON(), nullable=True),
        sa.PrimaryKeyConstraint("target_id", "import_id", "row_id", name=op.f("pk_import_rows")),
    )
    op.create_table(
        "import_labels",
        sa.Column("import_id", sa.Integer(), nullable=False),
        sa.Column("label_id", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("import_id", "label_id", name=op.f("pk_import_labels")),
    )
    # Only the file that first brought each row is known. It stands for the files that labelled the row too.
    op.execute(
        "INSERT INTO imports (id, name, analyst, columns, made_targets, digest, created_at, audit)"
        " SELECT id, name, '', '[]', '[]', '', created_at, id IN"
        " (SELECT collection_id FROM labels JOIN rows ON rows.id = row_id WHERE picked = 'audit')"
        " FROM collections"
        " WHERE EXISTS (SELECT 1 FROM rows WHERE collection_id = collections.id)"
    )
    op.execute(
        "INSERT INTO import_rows (target_id, import_id, row_id)"
        " SELECT target_id, collection_id, row_id FROM target_rows JOIN rows ON rows.id = row_id"
    )
    op.execute(
        "INSERT INTO import_labels (import_id, label_id)"
        " SELECT collection_id, labels.id FROM labels JOIN rows ON rows.id = row_id WHERE action = 'label'"
    )


def _batches() -> None:
    labels = sa.table(
        "labels", sa.column("key", sa.String), sa.column("batch", sa.String), sa.column("action")
    )
    key = labels.c.key
    batch = sa.case(
        (key.startswith("card:"), sa.func.substr(key, 6)),
        (key.startswith("import:"), sa.func.substr(key, 1, 23)),
        else_=key,
    )
    op.execute(labels.update().where(labels.c.batch.is_(None), labels.c.action != "undo").values(batch=batch))


def _rules() -> None:
    """Each goes on excluding the same rows."""
    rules = sa.table("exclusions", sa.column("id"), sa.column("target_id"), sa.column("rule", sa.JSON))
    targets = sa.table("targets", sa.column("id"), sa.column("grouping"))
    query = sa.select(rules.c.id, rules.c.rule, targets.c.grouping).where(targets.c.id == rules.c.target_id)
    for rule_id, rule, grouping in op.get_bind().execute(query).all():
        changes: dict[str, dict[str, Any]] = {
            "group": {"grouping": grouping},
            "search": {"values": [f"*{words}*" for words in rule["values"]]},
        }
        op.execute(
            rules.update().where(rules.c.id == rule_id).values(rule=rule | changes.get(rule["kind"], {}))
        )


def _settled_then_audited() -> None:
    """An audit's label no longer reopens a settled text. `labels.catch_up` works these out again."""
    query = sa.text(
        "SELECT DISTINCT later.target_id, later.text_id FROM labels AS settling JOIN labels AS later"
        " ON later.target_id = settling.target_id AND later.text_id = settling.text_id"
        " WHERE settling.picked = 'settle' AND later.picked = 'audit' AND later.id > settling.id"
    )
    if texts := [list(text) for text in op.get_bind().execute(query)]:
        facts = sa.table("facts", sa.column("name", sa.String), sa.column("value", sa.JSON))
        op.execute(facts.insert().values(name="outdated texts", value=texts))
