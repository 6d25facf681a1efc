"""Who does which job: what is taken from the dead, what gives way, and what an idle worker helps with."""

from collections.abc import Collection, Sequence

from sqlalchemy.orm import Session

from app.jobs.kinds import KINDS, queue_for
from app.jobs.sizes import CHUNK
from db import chunks, jobs
from db.models.jobs import Job, Worker

MOST_TAKEOVERS = 10
# Fewer texts than this are done before a helper has loaded the model.
_WORTH_HELPING = 2 * CHUNK


def queue_of(job: Job, living: Sequence[Worker]) -> str:
    return queue_for(job.kind, gpu_is_live=any(one.gpu for one in living))


def take_over(job: Job) -> None:
    """The new ticket is what stops a worker that was only frozen from writing again."""
    job.takeovers += 1
    if job.takeovers <= MOST_TAKEOVERS:
        jobs.queue(job)
    else:
        job.status, job.takeovers = "failed", 0
        job.message = "One worker after another stopped during this job, perhaps for lack of memory."


def should_give_way(job: Job, queue: str, active: Sequence[Job], living: Sequence[Worker]) -> bool:
    """Jobs in one queue take turns, so that hours of scoring hold up nothing. Runs train one at a time."""
    if queue_of(job, living) != queue:
        return True
    rivals = [other.kind for other in active if other.worker is None and queue_of(other, living) == queue]
    return bool(rivals) and not (job.kind == "train" and "train" in rivals)


def needing_help(active: Sequence[Job], shunned: Collection[str]) -> Job | None:
    """The running job with most texts left to claim, unless a job is waiting for a worker of its own."""
    if any(job.worker is None and KINDS[job.kind].queue == "long" and job.kind != "train" for job in active):
        return None
    sweeping = [job for job in active if job.worker and job.sweep and job.sweep["id"] not in shunned]
    return max(
        (job for job in sweeping if chunks.uncut(job) > _WORTH_HELPING), key=chunks.uncut, default=None
    )


def add_help(session: Session, job: Job, worker_id: str) -> Job:
    assert job.sweep
    params = {"job": job.id, "sweep": job.sweep["id"], "task": job.sweep["task"]}
    return jobs.add(session, "help", params, target_id=job.sweep["task"]["target"], owner=worker_id)
