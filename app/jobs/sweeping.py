"""Going through a target's texts chunk by chunk, beside the help jobs that idle workers have taken."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from sqlalchemy.orm import Session

from app.jobs.context import SupersededError, Work
from app.jobs.sizes import CHUNK, CHUNK_CHARACTERS, STEP_SECONDS, chunked
from db import chunks, jobs
from db.corpus import texts
from db.corpus.texts import Item
from db.models.jobs import Chunk, Job

# Takes some texts and how many came before them, and gives its answers to `Work.predicted`.
Score = Callable[[Sequence[Item], int], object]
_CHUNK_SECONDS = 5


class SweepEndedError(Exception):
    """The job that was being helped has finished this sweep, or has been stopped."""


def lead(
    work: Work, task: dict[str, Any], total: int, score: Score, show: Callable[[int, int], None]
) -> bool:
    """A step of the job's own sweep. True when it is over.

    `task` is what a helper needs to score as the job does. It has the `target`, the most texts in a `chunk`,
    and the `run` whose scored texts are passed over, or None.
    """
    with work.writing() as (session, job):
        if not job.sweep or job.sweep["task"] != task:
            chunks.begin(session, job, task, total)
        assert job.sweep
        sweep = Sweep(work, job.id, job.sweep["id"])
    if not sweep.step(score, show):
        return False
    with work.writing() as (session, job):
        chunks.end(session, job)
    return True


class Sweep:
    def __init__(self, work: Work, job_id: int, sweep_id: str) -> None:
        self._work, self._job_id, self._id = work, job_id, sweep_id
        self._characters_a_second = 0.0

    def step(self, score: Score, show: Callable[[int, int], None]) -> bool:
        """Score chunks for one step's time. True when there is none left for this worker."""
        started = time.monotonic()
        while claimed := self._claim():
            chunk, sweep = claimed
            show(sweep["done"], max(sweep["total"], sweep["cut"]))
            with self._work.workspace.db.read() as session:
                items = texts.by_id(session, sweep["task"]["target"], chunk.text_ids)
            began = time.perf_counter()
            with self._work.withholding() as results:
                score([items[text_id] for text_id in chunk.text_ids if text_id in items], chunk.number)
            self._characters_a_second = sum(len(i.body) for i in items.values()) / (
                time.perf_counter() - began
            )
            with self._writing() as (session, job):
                chunks.finish(session, job, chunk.number, results)
            if time.monotonic() - started > STEP_SECONDS:
                return False
        return True

    def _claim(self) -> tuple[Chunk, dict[str, Any]] | None:
        ticket, leading = self._work.job.ticket, self._work.job.id == self._job_id
        while True:
            # Outside the write lock, as finding unscored texts may take a look at all of them.
            with self._work.workspace.db.read() as session:
                seen = self._sweep(session.get(Job, self._job_id))
                task = seen["task"]
                items = texts.sample(
                    session, task["target"], task["chunk"], after=seen["after"], unscored_by=task["run"]
                )
            # A GPU, or a pass over cached readings, would otherwise spend its time on claiming.
            room = max(CHUNK_CHARACTERS * task["chunk"] / CHUNK, self._characters_a_second * _CHUNK_SECONDS)
            items = next(chunked(items, task["chunk"], room), [])
            with self._writing() as (session, job):
                if self._sweep(job)["after"] != seen["after"]:
                    continue
                # At the end the job does its helpers' last chunks too, so that it never waits for one.
                chunk = chunks.take_over(session, job, ticket, any_open=leading and not items)
                if chunk is None and items:
                    chunk = chunks.cut(session, job, items, ticket)
                return (chunk, self._sweep(job)) if chunk else None

    @contextmanager
    def _writing(self) -> Iterator[tuple[Session, Job]]:
        with self._work.writing() as (session, _):
            job = session.get(Job, self._job_id)
            self._sweep(job)
            assert job
            yield session, job

    def _sweep(self, job: Job | None) -> dict[str, Any]:
        if job and job.status in jobs.ACTIVE and job.sweep and job.sweep["id"] == self._id:
            return job.sweep
        raise SupersededError if self._work.job.id == self._job_id else SweepEndedError
