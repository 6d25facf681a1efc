"""Named values about the workspace."""

from collections.abc import Iterable
from typing import Any

from sqlalchemy import bindparam, delete, select
from sqlalchemy.orm import Session

from db.corpus.statements import select_in
from db.models import Fact

_VALUE = select(Fact.value).where(Fact.name == bindparam("name"))


def get(session: Session, name: str, default: Any = None) -> Any:
    fact = session.execute(_VALUE, {"name": name}).first()
    return default if fact is None else fact.value


def get_all(session: Session, names: Iterable[str]) -> dict[str, Any]:
    """Those of the values that there are."""
    return dict(select_in(session, select(Fact.name, Fact.value), Fact.name, names))


def put(session: Session, name: str, value: Any) -> None:
    session.merge(Fact(name=name, value=value))


def forget(session: Session, name: str) -> None:
    session.execute(delete(Fact).where(Fact.name == name))
