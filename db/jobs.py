"""The list of jobs. Pages and commands write to it; the worker hands what it finds to DBOS."""

from typing import Any
from uuid import uuid4

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from db.models import Job

ACTIVE = ("queued", "running")
_KEPT = 200


def keyed(session: Session, key: str) -> Job | None:
    return session.scalar(select(Job).where(Job.key == key))


def add(
    session: Session,
    kind: str,
    params: dict[str, Any],
    *,
    key: str | None = None,
    target_id: int | None = None,
    owner: str | None = None,
) -> Job:
    _prune(session)
    job = Job(kind=kind, key=key or uuid4().hex, params=params, target_id=target_id)
    queue(job, owner)
    session.add(job)
    session.flush()
    return job


def queue(job: Job, owner: str | None = None) -> None:
    """Put the job at the back of its queue. It goes on from its checkpoint."""
    job.status, job.ticket, job.owner, job.message = "queued", uuid4().hex, owner, ""


def active(session: Session, kind: str | None = None, target_id: int | None = None) -> list[Job]:
    query = select(Job).where(Job.status.in_(ACTIVE)).order_by(Job.updated_at, Job.id)
    if kind:
        query = query.where(Job.kind == kind)
    if target_id:
        query = query.where(Job.target_id == target_id)
    return list(session.scalars(query))


def held(session: Session, job_id: int, ticket: str) -> Job | None:
    """The job, unless it has ended or been queued again since this ticket was given."""
    return session.scalar(select(Job).where(Job.id == job_id, Job.ticket == ticket, Job.status.in_(ACTIVE)))


def _prune(session: Session) -> None:
    # Training jobs are the history of runs. The others can be done again.
    ended = select(Job.id).where(Job.kind != "train", Job.status.not_in(ACTIVE)).order_by(Job.id.desc())
    session.connection().execute(delete(Job).where(Job.id.in_(ended.offset(_KEPT))))
