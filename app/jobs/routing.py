"""Who does which job: its queue, when it gives way, what is taken from the dead, and what gets help."""

from collections.abc import Collection, Sequence

from sqlalchemy.orm import Session

from app.jobs.kinds import GPU_QUEUE, HELP_QUEUE, KINDS
from app.jobs.sizes import CHUNK
from app.storage.workspace import Workspace
from db import chunks, jobs
from db.models.jobs import Job, Worker

MOST_TAKEOVERS = 10
# Fewer texts than this are done before a helper has loaded the model.
_WORTH_HELPING = 2 * CHUNK


def queue_of(job: Job, living: Sequence[Worker]) -> str:
    """A command's own job waits in no queue, and has the command's id in place of one."""
    if job.owner:
        return job.owner
    if job.kind == "train" and any(one.gpu for one in living):
        return GPU_QUEUE
    return HELP_QUEUE if job.kind == "help" else KINDS[job.kind].queue


def should_give_way(
    job: Job, queue: str, active: Sequence[Job], living: Sequence[Worker], busy: Collection[str]
) -> bool:
    """Jobs in one queue take turns, so that hours of scoring hold up nothing. Runs train one at a time.

    `busy` has the queues from which this worker has a job. Help ends when it has a long one of its own.
    """
    if queue == HELP_QUEUE:
        return "long" in busy or GPU_QUEUE in busy
    if queue_of(job, living) != queue:
        return True
    rivals = [other.kind for other in active if other.worker is None and queue_of(other, living) == queue]
    return bool(rivals) and not (job.kind == "train" and "train" in rivals)


def take_over(job: Job) -> None:
    """Not by DBOS's own recovery, which would leave a worker that is only frozen with a valid token."""
    job.takeovers += 1
    if job.takeovers <= MOST_TAKEOVERS:
        jobs.queue(job, job.owner)
    else:
        job.takeovers = 0
        jobs.fail(job, "One worker after another stopped during this job, perhaps for lack of memory.")


def offer_help(workspace: Workspace, active: Sequence[Job], worker_id: str) -> None:
    """Queue a help job for the sweep with most texts left. Only one, so that a failure is not repeated."""
    needy = [job for job in active if job.worker and chunks.uncut(job) > _WORTH_HELPING]
    for job in sorted(needy, key=chunks.uncut, reverse=True):
        with workspace.db.read() as session:
            if jobs.keyed(session, _help_key(job, worker_id)):
                continue
        with workspace.db.write() as session:
            add_help(session, job, worker_id)
        return


def add_help(session: Session, job: Job, worker_id: str) -> Job:
    assert job.sweep
    params = {"job": job.id, "sweep": job.sweep["id"], "task": job.sweep["task"]}
    return jobs.add(
        session, "help", params, key=_help_key(job, worker_id), target_id=params["task"]["target"]
    )


def _help_key(job: Job, worker_id: str) -> str:
    assert job.sweep
    return f"help {job.sweep['id']} {worker_id}"
