"""What a step of a job has to work with: its checkpoint, its progress, and a loaded backbone."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from pydantic import BaseModel
from sqlalchemy.orm import Session

from app.jobs.retry import patiently
from app.models import revisions
from app.storage.workspace import Workspace
from db import jobs
from db.chunks import Predicted
from db.engine.errors import is_passing
from db.modelling import predictions, runs
from db.models import Job, Loss, Run
from stance_engine.backbone import hub
from stance_engine.models.zero_shot import Reader

_REPORT_SECONDS = 0.5
_QUIET_SECONDS = 5

TRAINING_SHARE = 0.9  # of a round's time; the rest goes on its correction and its pseudo-labels
_LOSS_SECONDS = 1.0


class SupersededError(Exception):
    """The job was cancelled or queued again, so this step may write nothing more."""


class Checkpoint(BaseModel):
    """Part of what a job keeps between steps. Field names, or aliases, are keys in users' `jobs.state`."""


Part = TypeVar("Part", bound=Checkpoint)


class Work:
    def __init__(self, workspace: Workspace, job: Job) -> None:
        self.workspace = workspace
        self.job = job
        self.params = job.params
        self.predictors: dict[str, Any] = {}  # see `load_predictor`
        self.started = time.monotonic()
        self._reported = 0.0
        self._stored = dict(job.state)
        self._parts: dict[type, Any] = {}
        self._withheld: list[Predicted] | None = None
        self._just_stored: Predicted | None = None

    def state(self, part: type[Part]) -> Part:
        """A part of the job's checkpoint. Changes to it are stored with the next one."""
        if part not in self._parts:
            self._parts[part] = part.model_validate(self._stored)
        return self._parts[part]

    @contextmanager
    def writing(self) -> Iterator[tuple[Session, Job]]:
        """Waits for a database that is restarting, so that a round of training is not lost to it."""
        opened, session, job = patiently(self._begin)
        with opened:
            yield session, job

    @contextmanager
    def checkpoint(self, status: str = "running") -> Iterator[Session]:
        """Store the state in one transaction with the results that it describes."""
        with self.writing() as (session, job):
            yield session
            for part in self._parts.values():
                self._stored |= part.model_dump(mode="json", by_alias=True)
            job.state, job.status, job.takeovers = self._stored | {"seconds": self._seconds()}, status, 0
            if status == "done":
                job.fraction, job.seconds_left, job.message = 1.0, None, ""

    def save(self, status: str = "running") -> None:
        with self.checkpoint(status):
            pass

    def finish(self, **result: object) -> None:
        """End the job, with a result for whoever asked for it."""
        self._stored |= result
        self.save("done")
        with self.workspace.db.write() as session:
            jobs.prune(session)

    def predicted(
        self,
        run_id: int,
        target_id: int,
        text_ids: Sequence[int],
        probabilities: Iterable[Iterable[float]],
        answered_by: str | None = None,
    ) -> None:
        """Store predictions: now or, in a sweep, when their chunk's turn comes."""
        rows = [[float(p) for p in row] for row in probabilities]
        made = Predicted(run_id, target_id, list(text_ids), rows, answered_by)
        # A small target's first texts are all its texts: they are read, fitted on and scored in a row.
        if made == self._just_stored:
            return
        self._just_stored = None
        if self._withheld is not None:
            self._withheld.append(made)
            return
        with self.writing() as (session, _):
            predictions.put(session, *made)
        self._just_stored = made

    @contextmanager
    def withholding(self) -> Iterator[list[Predicted]]:
        """Gathers what is `predicted` meanwhile, in place of storing it."""
        self._withheld = []
        try:
            yield self._withheld
        finally:
            self._withheld = None

    def save_model(self, run: Run, save: Callable[[Path], object]) -> None:
        """`save` writes a draft, which becomes the run's file only while this step holds the ticket."""
        path = self.workspace.model_path(run.name)
        draft = path.with_name(f".{path.name}.{self.job.ticket}")
        try:
            save(draft)
            with self.writing():
                # A worker that froze just after its own check then wakes with nothing to rename.
                for other in set(path.parent.glob(f".*{path.name}.*")) - {draft}:
                    other.unlink(missing_ok=True)
                draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)

    def report(self, message: str, fraction: float, seconds_left: float | None = None) -> None:
        """Say what is being done, and how much of the whole job is done."""
        if message == self.job.message and time.monotonic() - self._reported < _REPORT_SECONDS:
            return
        self._show(message, fraction, seconds_left or self._seconds_left(fraction))

    def span(self, message: str, start: float, end: float) -> Callable[[float], None]:
        """A progress callback for a part that takes the job from `start` to `end`."""
        self.report(message, min(max(start, self.job.fraction), end))  # an earlier step may have begun it
        return lambda fraction: self.report(message, start + (end - start) * fraction)

    def reader(self, backbone: str, revision: str | None = None) -> Reader:
        return _reader(self.workspace, self.locate(backbone, revision))

    def locate(self, backbone: str, revision: str | None = None) -> hub.Backbone:
        """Downloads it if need be."""
        wanted = revision or revisions.agreed(self.workspace, backbone)
        found = hub.locate(backbone, wanted)
        if found is None:
            self._show(f"Downloading the model {backbone}", 0.0, None)
            found = hub.download(backbone, self._downloading, wanted)
            self.started = time.monotonic()  # the download says nothing about the speed of the rest
        if wanted is None:
            revisions.note(self.workspace, found)
        return found

    def _begin(self) -> tuple[ExitStack, Session, Job]:
        with ExitStack() as opened:
            session = opened.enter_context(self.workspace.db.write())
            job = jobs.held(session, self.job.id, self.job.ticket)
            if job is None:
                raise SupersededError
            return opened.pop_all(), session, job

    def _downloading(self, done: int, total: int | None) -> None:
        if time.monotonic() - self._reported >= _REPORT_SECONDS:
            size = f"{done / 1e6:,.0f} of {total / 1e6:,.0f} MB" if total else f"{done / 1e6:,.0f} MB"
            self._show(f"Downloading the model, once: {size}", done / total if total else 0.0, None)

    def _show(self, message: str, fraction: float, seconds_left: float | None) -> None:
        self.job.message, self.job.fraction, self._reported = message, fraction, time.monotonic()
        try:
            # Progress is not worth waiting for an import, or for a database that is away.
            with self.workspace.db.write(wait=_REPORT_SECONDS) as session:
                if not (job := jobs.held(session, self.job.id, self.job.ticket)):
                    raise SupersededError
                job.message, job.fraction, job.seconds_left = message, min(fraction, 1.0), seconds_left
        except Exception as error:
            if not is_passing(error):
                raise
            self._reported = time.monotonic() + _QUIET_SECONDS

    def _seconds(self) -> float:
        return self._stored.get("seconds", 0.0) + time.monotonic() - self.started

    def _seconds_left(self, fraction: float) -> float | None:
        estimate = self.params.get("seconds")
        if estimate is None:
            return None
        # The pace so far takes over from the estimate as the first quarter goes by.
        trust = min(1.0, 4 * fraction)
        total = (1 - trust) * estimate + (trust * self._seconds() / fraction if fraction else 0.0)
        return max(0.0, total * (1 - fraction))


@lru_cache(maxsize=1)
def _reader(workspace: Workspace, backbone: hub.Backbone) -> Reader:
    """Kept between steps, so that the model is loaded once."""
    return Reader(backbone, workspace.cache)


def loss_writer(
    work: Work, run: Run, number: int, progress: Callable[[float], None]
) -> Callable[[float, dict[str, float]], None]:
    """Stores the mean of the losses since the last point, about once a second and at the round's end."""
    with work.writing() as (session, _):  # the round may have been begun before
        runs.forget_losses(session, run.id, number)
    pending: list[dict[str, float]] = []
    written = 0.0

    def on_step(fraction: float, terms: dict[str, float]) -> None:
        nonlocal written
        progress(fraction * TRAINING_SHARE)
        if terms:
            pending.append(terms)
        if pending and (fraction >= 1 or time.monotonic() - written > _LOSS_SECONDS):
            means = {name: float(np.mean([t[name] for t in pending if name in t])) for name in pending[-1]}
            with work.writing() as (session, _):
                session.add(Loss(run_id=run.id, round=number, fraction=fraction, terms=means))
            pending.clear()
            written = time.monotonic()

    return on_step
