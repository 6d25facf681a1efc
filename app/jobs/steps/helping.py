"""Sharing the scoring of another job."""

from contextlib import suppress

from app.jobs import sweeping
from app.jobs.context import Work
from app.jobs.steps.scoring import progress_line, scorer


def help_out(work: Work) -> None:
    """A step of a help job, which scores chunks of another job's sweep until none is left."""
    task, finished = work.params["task"], True
    with suppress(sweeping.SweepEndedError):
        sweep = sweeping.Sweep(work, work.params["job"], work.params["sweep"])
        finished = sweep.step(scorer(work, task), progress_line(work, "Scoring texts", 0, 1))
    with work.checkpoint("done" if finished else "running"):
        pass
