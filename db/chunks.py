"""A sweep: one pass over a target's texts, which several workers share chunk by chunk.

Chunks are cut in the fixed random order, and published in it too. Long texts take longer, so publishing
each chunk as it ends would make the texts that have been scored depend on what they say.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple
from uuid import uuid4

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from db.corpus.texts import Item
from db.jobs import ACTIVE
from db.modelling import predictions
from db.models.jobs import Chunk, Job

# With this many chunks waiting behind the first, its worker is not waited for any longer.
MOST_WAITING = 64


class Predicted(NamedTuple):
    """The arguments of `predictions.put`."""

    run_id: int
    target_id: int
    text_ids: list[int]
    probabilities: list[list[float]]
    answered_by: str | None


def begin(session: Session, job: Job, task: dict[str, Any], total: int) -> None:
    end(session, job)
    job.sweep = {"id": uuid4().hex, "task": task, "total": total, "after": -1, "cut": 0, "done": 0}


def end(session: Session, job: Job) -> None:
    session.execute(delete(Chunk).where(Chunk.job_id == job.id))
    job.sweep = None


def uncut(job: Job) -> int:
    """About how many texts nobody has claimed yet."""
    return job.sweep["total"] - job.sweep["cut"] if job.sweep else 0


def cut(session: Session, job: Job, items: Sequence[Item], ticket: str) -> Chunk:
    """Claim the next texts. A chunk's number is how many texts came before it."""
    assert job.sweep
    chunk = Chunk(job_id=job.id, number=job.sweep["cut"], text_ids=[i.text_id for i in items], ticket=ticket)
    session.add(chunk)
    job.sweep = job.sweep | {"after": items[-1].shuffle, "cut": chunk.number + len(items)}
    return chunk


def take_over(session: Session, job: Job, ticket: str, *, any_open: bool) -> Chunk | None:
    """The first chunk whose worker has gone or holds up too many. With `any_open`, the first of all."""
    held = set(session.scalars(select(Job.ticket).where(Job.status.in_(ACTIVE), Job.ticket != ticket)))
    query = select(Chunk.number, Chunk.ticket, Chunk.results.is_(None)).where(Chunk.job_id == job.id)
    found = session.execute(query.order_by(Chunk.number)).all()
    for number, holder, unfinished in found:
        if unfinished and (any_open or holder not in held or len(found) > MOST_WAITING):
            chunk = session.get_one(Chunk, (job.id, number))
            chunk.ticket = ticket
            return chunk
    return None


def finish(session: Session, job: Job, number: int, results: Sequence[Predicted]) -> None:
    """Hand in a chunk, and publish all whose turn has come. Of two workers on one chunk, the first counts."""
    assert job.sweep
    handed_in = session.get(Chunk, (job.id, number))
    if handed_in is None or handed_in.results is not None:
        return
    handed_in.results = list(results)
    done = job.sweep["done"]
    while (chunk := session.get(Chunk, (job.id, done))) and chunk.results is not None:
        for made in chunk.results:
            predictions.put(session, *made)
        done += len(chunk.text_ids)
        session.delete(chunk)
    job.sweep = job.sweep | {"done": done}
