"""The list of jobs. Pages and commands write to it, and `app.jobs.workflow` hands its jobs to DBOS."""

from itertools import accumulate
from typing import Any
from uuid import uuid4

from sqlalchemy import String, bindparam, cast, delete, exists, func, select
from sqlalchemy.orm import Session

from db.models import Job, Run

ACTIVE = ("queued", "running")
# Ended jobs are the cache of maps, heatmaps and trials.
_KEPT = 200
KEPT_BYTES = 50_000_000
# Built once, as a step asks it before every write.
_HELD = select(Job).where(
    Job.id == bindparam("id"), Job.ticket == bindparam("ticket"), Job.status.in_(ACTIVE)
)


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
    prune(session)
    job = Job(kind=kind, key=key or uuid4().hex, params=params, target_id=target_id)
    queue(job, owner)
    session.add(job)
    session.flush()
    return job


def queue(job: Job, owner: str | None = None) -> None:
    """Put the job at the back of its queue. It goes on from its checkpoint, under a new fencing token."""
    job.status, job.ticket, job.owner, job.worker, job.message = "queued", uuid4().hex, owner, None, ""


def fail(job: Job, why: str) -> None:
    job.status, job.message = "failed", why


def active(session: Session, kind: str | None = None, target_id: int | None = None) -> list[Job]:
    query = select(Job).where(Job.status.in_(ACTIVE)).order_by(Job.updated_at, Job.id)
    if kind:
        query = query.where(Job.kind == kind)
    if target_id:
        query = query.where(Job.target_id == target_id)
    return list(session.scalars(query))


def held(session: Session, job_id: int, ticket: str) -> Job | None:
    """The job, unless it has ended or been queued again since this ticket was given."""
    return session.scalar(_HELD, {"id": job_id, "ticket": ticket})


def prune(session: Session) -> None:
    """Forget the oldest ended jobs, which can be done again. Those of runs are their history, and stay."""
    ended = select(Job.id, func.length(cast(Job.state, String))).where(
        Job.status.not_in(ACTIVE), ~exists().where(Run.job_id == Job.id)
    )
    found = session.execute(ended.order_by(Job.updated_at.desc(), Job.id.desc())).all()
    sizes = accumulate(size for _, size in found)
    kept = max(1, min(_KEPT, sum(size <= KEPT_BYTES for size in sizes)))
    if surplus := [job_id for job_id, _ in found[kept:]]:
        session.connection().execute(delete(Job).where(Job.id.in_(surplus)))
