"""The answers of external models."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    refers = {"run_id": "runs", "target_id": "targets", "text_id": "texts"}
    op.create_table(
        "answers",
        *(sa.Column(name, sa.Integer(), nullable=False) for name in (*refers, "batch")),
        *(sa.Column(name, sa.Double(), nullable=True) for name in ("p_favor", "p_against", "p_none")),
        *(
            sa.ForeignKeyConstraint([name], [f"{table}.id"], name=op.f(f"fk_answers_{name}"))
            for name, table in refers.items()
        ),
        sa.PrimaryKeyConstraint(*refers, "batch", name=op.f("pk_answers")),
    )
