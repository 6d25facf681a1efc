"""One round of an STCC run: from the workspace's labels and verdicts, to a model and its pseudo-labels."""

import time
from collections.abc import Callable
from itertools import groupby

import numpy as np
from sqlalchemy.orm import Session

from app.errors import UserError
from app.jobs.work import Work
from app.lineup import question_of, untrained_key
from db import predictions, pseudo_labels, runs, texts
from db.models import Definition, Loss, PseudoLabel, Run
from db.texts import Item
from stance_engine.curriculum import select
from stance_engine.model import StanceModel
from stance_engine.reader import Reader
from stance_engine.settings import StccSettings
from stance_engine.stances import STANCES
from stance_engine.stcc import Example, train_round

Texts = list[tuple[int, Item]]  # each with its target's id
_LOSS_SECONDS = 1.0
_TRAINING_SHARE = 0.9  # of a round's time; the rest goes on its pseudo-labels


def gather(
    session: Session, run: Run, definitions: dict[int, Definition], hold_out: bool
) -> tuple[Texts, Texts]:
    """The labelled texts and the pool as they stand now, so that every verdict so far counts."""
    labelled: Texts = []
    pool: Texts = []
    for target_id in definitions:
        own = sorted(texts.labelled(session, target_id), key=lambda item: item.shuffle)
        labelled += [(target_id, item) for item in own if not (hold_out and item.held_out)]
        waiting = texts.pool(session, target_id, run.settings["pool_size"])
        if run.round is not None:  # a student learns only from texts that its teacher has labelled
            taught = pseudo_labels.by_text(session, run.id, target_id)
            waiting = [item for item in waiting if item.text_id in taught]
        pool += [(target_id, item) for item in waiting]
    return labelled, pool


def train_and_store(
    work: Work,
    run: Run,
    definitions: dict[int, Definition],
    reader: Reader,
    number: int,
    progress: Callable[[float], None],
) -> None:
    settings = StccSettings(**run.settings)
    with work.writing() as (session, _):
        runs.forget_losses(session, run.id, number)
        labelled, pool = gather(session, run, definitions, work.params["hold_out"])
        stored = {t: pseudo_labels.by_text(session, run.id, t) for t in definitions}
    if not labelled:
        raise UserError("There is no label left to learn from. Label a few texts first.")
    before = [stored[target_id].get(item.text_id) for target_id, item in pool]
    teacher = np.array([[p.p_favor, p.p_against, p.p_none] for p in before if p], dtype=np.float32)
    unlabelled = _examples(definitions, pool)

    on_step = _loss_writer(work, run, number, progress)
    examples = _examples(definitions, labelled)
    model = train_round(
        reader, settings, number, examples, unlabelled, teacher.reshape(-1, 3) if number else None, on_step
    )

    last = number >= settings.student_rounds or not pool
    pause = work.params["pause"] and not last
    chances = _predict(model, unlabelled, masked=False)
    progress((1 + _TRAINING_SHARE) / 2)
    # Only the analyst looks at the masked view's answer, so rounds that nobody will review go without.
    masked = _predict(model, unlabelled, masked=True) if last or pause else None
    chosen = np.zeros(len(pool), bool) if last else select(settings, number + 1, unlabelled, chances)
    if last:  # each student starts afresh, so until now the pseudo-labels are the whole checkpoint
        model.save(work.workspace.model_path(run.name))

    with work.checkpoint("paused" if pause else "running") as session:
        zero_shot = _zero_shot_stances(session, work, definitions, pool)
        rows = [
            predictions.scored(run.id, target_id, item.text_id, chances[n])
            | _history(before[n], STANCES[chances[n].argmax()], number + 1 if chosen[n] else None)
            | {
                "zero_shot_stance": zero_shot.get((target_id, item.text_id)),
                "masked_stance": None if masked is None else STANCES[masked[n].argmax()],
            }
            for n, (target_id, item) in enumerate(pool)
        ]
        pseudo_labels.replace(session, run.id, rows)
        runs.note_labels(session, run.id, [item.label_id for _, item in labelled])
        saved = session.get_one(Run, run.id)
        saved.round, saved.trained = number, last
        if last:
            predictions.adopt(session, rows)


def _examples(definitions: dict[int, Definition], items: Texts) -> list[Example]:
    questions = {target_id: question_of(definition) for target_id, definition in definitions.items()}
    return [
        Example(questions[target_id], item.body, STANCES.index(item.stance) if item.stance else None)
        for target_id, item in items
    ]


def _predict(model: StanceModel, examples: list[Example], *, masked: bool) -> np.ndarray:
    parts = [
        model.predict(question, [example.text for example in group], masked=masked).probabilities
        for question, group in groupby(examples, key=lambda example: example.question)
    ]
    return np.concatenate(parts) if parts else np.zeros((0, 3))


def _history(before: PseudoLabel | None, stance: str, entering: int | None) -> dict[str, object]:
    if before is None:
        return {"teacher_stance": stance, "round": entering}
    return {"teacher_stance": before.teacher_stance, "round": before.round or entering}


def _zero_shot_stances(
    session: Session, work: Work, definitions: dict[int, Definition], pool: Texts
) -> dict[tuple[int, int], str]:
    stances = {}
    for target_id, definition in definitions.items():
        if run := runs.keyed(session, untrained_key("zero-shot", definition, work.params["backbone"])):
            ids = [item.text_id for owner, item in pool if owner == target_id]
            for text_id, chances in predictions.get(session, run.id, target_id, ids).items():
                stances[target_id, text_id] = STANCES[int(np.argmax(chances))]
    return stances


def _loss_writer(
    work: Work, run: Run, number: int, progress: Callable[[float], None]
) -> Callable[[float, dict[str, float]], None]:
    """Stores the mean of the losses since the last point, about once a second and at the round's end."""
    pending: list[dict[str, float]] = []
    written = 0.0

    def on_step(fraction: float, terms: dict[str, float]) -> None:
        nonlocal written
        progress(fraction * _TRAINING_SHARE)
        if terms:
            pending.append(terms)
        if pending and (fraction >= 1 or time.monotonic() - written > _LOSS_SECONDS):
            means = {name: float(np.mean([t[name] for t in pending if name in t])) for name in pending[-1]}
            with work.writing() as (session, _):
                session.add(Loss(run_id=run.id, round=number, fraction=fraction, terms=means))
            pending.clear()
            written = time.monotonic()

    return on_step
