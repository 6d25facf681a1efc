"""Scoring every text of a target with one model, a step at a time."""

import time
from collections.abc import Callable

import numpy as np

from app.jobs import reading
from app.jobs.sizes import CHUNK, HEAD, STEP_SECONDS
from app.jobs.work import Work
from app.lineup import INSTANT_LABELS, question_of
from db import labels, predictions, runs, texts
from db.batches import batches
from db.models import Definition, Run
from stance_engine.instant import Instant
from stance_engine.reader import Reader
from stance_engine.stances import STANCES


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
        if finished and "instant" in work.state:
            session.get_one(Run, work.state["instant"]).last_label_id = work.state["last_label"]


def score_trained(work: Work, run: Run, definition: Definition, progress: Callable[[float], None]) -> bool:
    """Score, for one step's time, the texts that the run has not. True when none is left."""
    target_id, after, model = definition.target_id, -1, None
    with work.workspace.db.read() as session:
        left = texts.size(session, target_id)[0] - predictions.count(session, run.id, target_id)
    done = 0
    while not done or time.monotonic() - work.started < STEP_SECONDS:
        with work.workspace.db.read() as session:
            items = texts.sample(session, target_id, CHUNK, after=after, unscored_by=run.id)
        if not items:
            return True
        if model is None:
            from stance_engine.model import StanceModel

            reader = work.reader(run.backbone, run.revision)
            model = StanceModel.load(work.workspace.model_path(run.name), reader)
        chances = model.predict(question_of(definition), [item.body for item in items]).probabilities
        with work.writing() as (session, _):
            predictions.put(session, run.id, target_id, [item.text_id for item in items], chances)
        after, done = items[-1].shuffle, done + len(items)
        progress(done / max(left, done))
    return False


def _score_untrained(work: Work, definition: Definition) -> bool:
    reader, target_id = work.reader(work.params["backbone"]), definition.target_id
    with work.workspace.db.read() as session:
        total = texts.size(session, target_id)[0]
    done = work.state.get("done", 0)
    instant, left_out = _fit(work, reader, definition) if work.params["instant"] else (None, {})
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
            fitted = instant.predict_proba(readings.features, readings.probabilities)
            ids = [item.text_id for item in items]
            # A labelled text gets the prediction of a fit without its label, so that it can score the model.
            chances = [left_out.get(text_id, row) for text_id, row in zip(ids, fitted, strict=True)]
            with work.writing() as (session, _):
                predictions.put(session, work.state["instant"], target_id, ids, chances)
        done += len(items)
        work.state |= {"after": items[-1].shuffle, "done": done}
    return False


def _fit(work: Work, reader: Reader, definition: Definition) -> tuple[Instant | None, dict[int, np.ndarray]]:
    """The instant model on the labels that there were when the job began, and its leave-one-out scores."""
    target_id = definition.target_id
    if "instant" not in work.state:
        with work.checkpoint() as session:
            run = reading.untrained_run(session, "instant", definition, reader)
            runs.forget_labels(session, run.id)
            labelled = texts.labelled(session, target_id, INSTANT_LABELS)
            runs.note_labels(session, run.id, [item.label_id for item in labelled])
            run.last_label_id = 0  # out of date until the last text is scored
            work.state |= {"instant": run.id, "last_label": labels.newest_id(session, target_id)}
    with work.workspace.db.read() as session:
        seen = texts.seen_by(session, work.state["instant"], target_id)
    if not seen:
        return None, {}
    work.report("Reading the labelled texts", work.job.fraction)
    parts = [
        reading.read(work, reader, definition, [(text_id, body) for text_id, body, _ in chunk], keep=True)
        for chunk in batches(seen, CHUNK)
    ]
    instant = Instant().fit(
        np.concatenate([part.features for part in parts]),
        np.concatenate([part.probabilities for part in parts]),
        np.array([STANCES.index(stance) for *_, stance in seen]),
    )
    return instant, dict(zip([text_id for text_id, *_ in seen], instant.leave_one_out(), strict=True))
