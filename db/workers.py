"""Who is doing jobs, by their heartbeats. These take a session of `Database.live`."""

from typing import Any

from sqlalchemy import Engine, event, func, select
from sqlalchemy.orm import Session

from db.models.jobs import Worker

_SENIORITY = ("server", "worker", "command")


def clock(session: Session) -> float:
    return float(session.execute(select(func.extract("epoch", func.now()))).scalar_one())


def everyone(session: Session) -> list[Worker]:
    """Living or not: the server's own first, and then by when they joined."""
    found = session.scalars(select(Worker))
    return sorted(found, key=lambda worker: (_SENIORITY.index(worker.role), worker.joined, worker.id))


def limit_silence(engine: Engine, seconds: int) -> None:
    """Have PostgreSQL end a transaction whose process has frozen, and so free its locks."""

    def limit(connection: Any, _record: object) -> None:
        connection.execute(f"SET idle_in_transaction_session_timeout = {seconds * 1000}")
        connection.commit()

    if engine.dialect.name == "postgresql":
        event.listen(engine, "connect", limit)
        engine.dispose()  # the connections that are already open lack it
