"""One round of an STCC run: from the workspace's labels and verdicts, to a model and its pseudo-labels."""

from collections.abc import Callable
from itertools import groupby

import numpy as np
from sqlalchemy.orm import Session

from app.errors import UserError
from app.jobs.context import TRAINING_SHARE, Work, loss_writer
from app.jobs.steps.training_data import TrainingData, flat
from app.models.active import fecl_beneath, untrained_key
from app.models.transfer import Texts, answers_of, examples
from db.modelling import predictions, pseudo_labels, runs
from db.models import PseudoLabel, Run
from stance_engine.models.stance_model import StanceModel
from stance_engine.models.zero_shot import Reader
from stance_engine.question import STANCES, Example
from stance_engine.settings import StccSettings
from stance_engine.training.curriculum import select
from stance_engine.training.stcc import Borrowed, train_round


def train_and_store(
    work: Work,
    run: Run,
    data: TrainingData,
    reader: Reader,
    number: int,
    progress: Callable[[float], None],
) -> None:
    settings = StccSettings(**run.settings)
    with work.writing() as (session, _):
        runs.forget_losses(session, run.id, number)
        target_ids = [group.definition.target_id for group in data.pool]
        stored = {target_id: pseudo_labels.by_text(session, run.id, target_id) for target_id in target_ids}
    labelled, unlabelled, pool = examples(data.labelled), examples(data.pool), flat(data.pool)
    if not labelled:
        raise UserError("There is no label left to learn from. Label a few texts first.")
    before = [stored[target_id].get(item.text_id) for target_id, item in pool]
    teacher = np.array([[p.p_favor, p.p_against, p.p_none] for p in before if p], dtype=np.float32)

    borrowed, on_step = (
        _borrowed(work, run, data, number),
        loss_writer(work, run, number, progress),
    )
    taught = teacher.reshape(-1, 3) if number else None
    model = train_round(reader, settings, number, labelled, unlabelled, taught, on_step, borrowed.sources)

    last = number >= settings.student_rounds or not pool
    pause = work.params["pause"] and not last
    probabilities = _predict(model, unlabelled, masked=False)
    if not last:
        probabilities = borrowed.advise(unlabelled, probabilities)
    progress((1 + TRAINING_SHARE) / 2)
    # Only the analyst looks at the masked view's answer, so rounds that nobody will review go without.
    masked = _predict(model, unlabelled, masked=True) if last or pause else None
    chosen = np.zeros(len(pool), bool) if last else select(settings, number + 1, unlabelled, probabilities)
    if last:  # each student starts afresh, so until now the pseudo-labels are the whole checkpoint
        work.save_model(run, model.save)

    with work.checkpoint("paused" if pause else "running") as session:
        zero_shot = _zero_shot_stances(session, work, data.pool)
        rows = [
            predictions.scored(run.id, target_id, item.text_id, probabilities[n])
            | _history(before[n], STANCES[probabilities[n].argmax()], number + 1 if chosen[n] else None)
            | {
                "zero_shot_stance": zero_shot.get((target_id, item.text_id)),
                "masked_stance": None if masked is None else STANCES[masked[n].argmax()],
            }
            for n, (target_id, item) in enumerate(pool)
        ]
        pseudo_labels.replace(session, run.id, rows)
        runs.note_labels(session, run.id, data.label_ids)
        saved = session.get_one(Run, run.id)
        saved.round, saved.trained = number, last
        if last:
            predictions.adopt(session, rows)


def _borrowed(work: Work, run: Run, data: TrainingData, number: int) -> Borrowed:
    advice: dict[Example, np.ndarray] = {}
    for group in data.pool if number == 0 and run.settings.get("transfer") else []:
        target_id = group.definition.target_id
        with work.workspace.db.read() as session:
            fecl = fecl_beneath(session, target_id, work.params["backbone"])
        if fecl:
            asked = examples([group])
            answers = answers_of(work.workspace, fecl.id, target_id, group.items)
            advice |= {asked[index]: np.array(probabilities) for index, probabilities in answers.items()}
    return Borrowed(examples(data.sources), advice)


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


def _zero_shot_stances(session: Session, work: Work, pool: list[Texts]) -> dict[tuple[int, int], str]:
    stances = {}
    for group in pool:
        target_id, ids = group.definition.target_id, [item.text_id for item in group.items]
        if run := runs.keyed(session, untrained_key("zero-shot", group.definition, work.params["backbone"])):
            for text_id, probabilities in predictions.get(session, run.id, target_id, ids).items():
                stances[target_id, text_id] = STANCES[int(np.argmax(probabilities))]
    return stances
