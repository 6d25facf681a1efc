"""Scoring every text of a target with one model, a step at a time."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy.orm import Session

from app.jobs import sweeping
from app.jobs.context import Work
from app.jobs.sizes import CHUNK, HEAD, STEP_SECONDS, chunked
from app.jobs.steps import reading
from app.jobs.steps.answers import answer, chunk_size
from app.jobs.steps.instant import InstantScorer
from app.jobs.steps.reading import note_device
from app.models.active import models_of
from db.corpus import texts
from db.corpus.texts import Item
from db.modelling import predictions, runs, text_weights
from db.models import Definition, Run, Target
from stance_engine.prevalence.partly_read import large_from


def due_first(session: Session, target_id: int, run_id: int | None, limit: int) -> list[Item]:
    """The most repeated texts and those that an audit has answered, as far as the run has not scored them."""
    large = large_from(int(text_weights.whole(session, target_id).rows))
    return list(
        texts.by_id(
            session, target_id, text_weights.unscored(session, run_id, target_id, large, limit)
        ).values()
    )


def score(work: Work) -> None:
    """A step of the job that brings a target's active model up to date."""
    with work.workspace.db.read() as session:
        definition = session.get_one(Definition, work.params["definition"])
        run = session.get_one(Run, work.params["run"]) if work.params["run"] else None
    finished = score_trained(work, run, definition, 0, 1) if run else _score_untrained(work, definition)
    with work.checkpoint("done" if finished else "running") as session:
        if finished and work.params["instant"]:
            session.get_one(Run, work.state["instant"]).settings = {
                name: work.state[name] for name in ("version", "borrowed")
            }


def score_run(work: Work, run: Run, start: float) -> bool:
    """A step of scoring all of a run's targets, which takes the job from `start`. True when none is left."""
    with work.workspace.db.read() as session:
        definitions = list(runs.definitions(session, run.id).values())
    first, start = work.state.get("scored", 0), work.state.setdefault("scoring from", start)
    each = (1 - start) / len(definitions)
    for index, definition in enumerate(definitions[first:], first):
        late = index > first and time.monotonic() - work.started > STEP_SECONDS
        if late or not score_trained(work, run, definition, start + index * each, start + (index + 1) * each):
            with work.checkpoint():
                work.state["scored"] = index
            return False
    return True


def score_trained(work: Work, run: Run, definition: Definition, start: float, end: float) -> bool:
    """Score, for one step's time, the texts that the run has not. True when none is left."""
    target_id = definition.target_id
    if not _out_of_turn(work, target_id, run.id, lambda items: answer(work, run, definition, items)):
        return False
    with work.workspace.db.read() as session:
        left = texts.size(session, target_id)[0] - predictions.count(session, run.id, target_id)
    task = {"target": target_id, "definition": definition.id, "run": run.id, "chunk": chunk_size(run)}
    if not sweeping.lead(
        work, task, left, scorer(work, task), progress_line(work, "Scoring every text", start, end)
    ):
        return False
    with work.workspace.db.read() as session:  # an import may have put texts behind the sweep
        return not texts.sample(session, target_id, 1, unscored_by=run.id)


def _score_untrained(work: Work, definition: Definition) -> bool:
    reader, target_id = work.reader(work.params["backbone"]), definition.target_id
    with work.workspace.db.read() as session:
        total = texts.size(session, target_id)[0]
        borrows = models_of(session, target_id, reader.backbone.name).borrows
    if work.params["instant"] and borrows and not work.state.get("read"):
        reading.read_sources(work, reader, target_id)
        return False
    with work.writing() as (session, _):
        zero_shot = reading.untrained_run(session, "zero-shot", definition, reader)

    def read(items: Sequence[Item]) -> None:
        reading.read(work, reader, definition, [(item.text_id, item.body) for item in items], keep=False)

    if not _out_of_turn(work, target_id, zero_shot.id, read):
        return False
    task: dict[str, Any] = {
        "target": target_id,
        "definition": definition.id,
        "run": None,
        "chunk": CHUNK,
        "instant": work.params["instant"],
        "backbone": reader.backbone.name,
        "revision": reader.backbone.revision,
    }
    score = scorer(work, task)
    if task["instant"]:  # helpers fit the same model, from the labels that the scorer has just settled on
        task["fit"] = {name: work.state[name] for name in ("instant", "version")}
    return sweeping.lead(work, task, total, score, progress_line(work, "Scoring texts", 0, 1))


def _out_of_turn(work: Work, target_id: int, run_id: int, do: Callable[[Sequence[Item]], None]) -> bool:
    """Before any sweep, what shares of a partly read corpus cannot do without. True when none is left."""
    started = time.monotonic()
    while time.monotonic() - started < STEP_SECONDS:
        with work.workspace.db.read() as session:
            due = due_first(session, target_id, run_id, CHUNK)
        if not due:
            return True
        work.report("Scoring the audited and the most repeated texts", work.job.fraction)
        do(next(chunked(due)))
    return False


def scorer(work: Work, task: dict[str, Any]) -> sweeping.Score:
    work.state |= task.get("fit", {})
    with work.workspace.db.read() as session:
        definition = session.get_one(Definition, task["definition"])
        if task["run"]:
            run = session.get_one(Run, task["run"])
            return lambda items, _: answer(work, run, definition, items)
        models = replace(models_of(session, task["target"], task["backbone"]), definition=definition)
    reader = work.reader(task["backbone"], task["revision"])
    instant = InstantScorer(work, reader, models) if task["instant"] else None

    def read(items: Sequence[Item], before: int) -> None:
        wanted = [(item.text_id, item.body) for item in items]
        readings = reading.read(work, reader, definition, wanted, keep=before < HEAD)
        if instant:
            ids = [item.text_id for item in items]
            work.predicted(work.state["instant"], task["target"], ids, instant.predict(items, readings))

    return read


def progress_line(work: Work, doing: str, start: float, end: float) -> Callable[[int, int], None]:
    return lambda done, total: work.report(
        f"{doing}: {done:,} of {total:,}", start + (end - start) * done / total
    )


def apply(work: Work) -> None:
    """The model becomes the active one only once it has loaded and scored every text."""
    with work.workspace.db.read() as session:
        run = runs.of_job(session, work.job.id)
        definitions = runs.definitions(session, run.id)
    if not score_run(work, run, work.job.fraction):
        return
    with work.checkpoint("done") as session:
        stored = session.get_one(Run, run.id)
        stored.trained, stored.device = True, note_device(session)
        for target_id in definitions:
            session.get_one(Target, target_id).active_run_id = run.id
