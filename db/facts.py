"""Named values about the workspace."""

from typing import Any

from sqlalchemy import delete
from sqlalchemy.orm import Session

from db.models import Fact


def get(session: Session, name: str, default: Any = None) -> Any:
    fact = session.get(Fact, name)
    return default if fact is None else fact.value


def put(session: Session, name: str, value: Any) -> None:
    session.merge(Fact(name=name, value=value))


def forget(session: Session, name: str, *, as_prefix: bool = False) -> None:
    which = Fact.name.startswith(name, autoescape=True) if as_prefix else Fact.name == name
    session.execute(delete(Fact).where(which))
