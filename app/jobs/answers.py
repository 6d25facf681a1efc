"""A trained run's predictions for some texts."""

from collections.abc import Sequence

from app.jobs.work import Work
from app.lineup import question_of
from db import predictions
from db.models import Definition, Run
from db.texts import Item


def answer(work: Work, run: Run, definition: Definition, items: Sequence[Item]) -> None:
    """Predict and store. Doing it twice, or in two workers at once, does no harm."""
    chances = work.model(run).predict(question_of(definition), [item.body for item in items]).probabilities
    with work.writing() as (session, _):
        predictions.put(session, run.id, definition.target_id, [item.text_id for item in items], chances)
