"""Scoring every text of a target with one model, a step at a time."""

import time
from collections.abc import Callable
from dataclasses import replace

from app.jobs import reading
from app.jobs.answers import answer
from app.jobs.instant import InstantScorer
from app.jobs.sizes import CHUNK, HEAD, STEP_SECONDS
from app.jobs.work import Work
from app.lineup import lineup
from db import predictions, runs, texts
from db.models import Definition, Run


def score(work: Work) -> None:
    """A step of the job that brings a target's active model up to date."""
    with work.workspace.db.read() as session:
        definition = session.get_one(Definition, work.params["definition"])
        run = session.get_one(Run, work.params["run"]) if work.params["run"] else None
    if run:
        finished = score_trained(work, run, definition, work.span("Scoring every text", work.job.fraction, 1))
    else:
        finished = _score_untrained(work, definition)
    with work.checkpoint("done" if finished else "running") as session:
        if finished and work.params["instant"]:
            session.get_one(Run, work.state["instant"]).settings = {
                name: work.state[name] for name in ("version", "borrowed")
            }


def score_run(work: Work, run: Run, start: float) -> bool:
    """A step of scoring all of a run's targets, which takes the job from `start`. True when none is left."""
    with work.workspace.db.read() as session:
        definitions = list(runs.definitions(session, run.id).values())
    first = work.state.get("scored", 0)
    for index, definition in enumerate(definitions[first:], first):
        end = start + (1 - start) / (len(definitions) - index)
        late = index > first and time.monotonic() - work.started > STEP_SECONDS
        if late or not score_trained(work, run, definition, work.span("Scoring every text", start, end)):
            with work.checkpoint():
                work.state["scored"] = index
            return False
        start = end
    return True


def score_trained(work: Work, run: Run, definition: Definition, progress: Callable[[float], None]) -> bool:
    """Score, for one step's time, the texts that the run has not. True when none is left."""
    target_id, after = definition.target_id, -1
    with work.workspace.db.read() as session:
        left = texts.size(session, target_id)[0] - predictions.count(session, run.id, target_id)
    done = 0
    while not done or time.monotonic() - work.started < STEP_SECONDS:
        with work.workspace.db.read() as session:
            items = texts.sample(session, target_id, CHUNK, after=after, unscored_by=run.id)
        if not items:
            return True
        answer(work, run, definition, items)
        after, done = items[-1].shuffle, done + len(items)
        progress(done / max(left, done))
    return False


def _score_untrained(work: Work, definition: Definition) -> bool:
    reader, target_id = work.reader(work.params["backbone"]), definition.target_id
    with work.workspace.db.read() as session:
        total = texts.size(session, target_id)[0]
        models = replace(lineup(session, target_id, reader.backbone.name), definition=definition)
    if work.params["instant"] and models.borrows and not work.state.get("read"):
        reading.read_sources(work, reader, target_id)
        return False
    instant = InstantScorer(work, reader, models) if work.params["instant"] else None
    done = work.state.get("done", 0)
    started = time.monotonic()
    while time.monotonic() - started < STEP_SECONDS:
        work.report(f"Scoring texts: {done:,} of {total:,}", done / max(total, 1))
        with work.workspace.db.read() as session:
            items = texts.sample(session, target_id, CHUNK, after=work.state.get("after", -1))
        if not items:
            return True
        wanted = [(item.text_id, item.body) for item in items]
        readings = reading.read(work, reader, definition, wanted, keep=done < HEAD)
        if instant:
            chances = instant.predict(items, readings)
            with work.writing() as (session, _):
                predictions.put(
                    session, work.state["instant"], target_id, [i.text_id for i in items], chances
                )
        done += len(items)
        work.state |= {"after": items[-1].shuffle, "done": done}
    return False
