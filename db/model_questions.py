"""The question of a model that came from a file, where that differs from its target's."""

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from db import targets
from db.models import Definition


def add(session: Session, target_id: int, name: str, favor: str, against: str) -> Definition:
    """A run needs a definition. This one is numbered below 1, so that it never is the current version."""
    lowest = session.scalar(select(func.min(Definition.version)).where(Definition.target_id == target_id))
    fields = {"name": name, "favor": favor, "against": against, "guidelines": ""}
    return targets.add_definition(session, target_id, (lowest or 0) - 1, **fields)
