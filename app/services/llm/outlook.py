"""What more answers of an external model would cost, and what they would gain."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from app.models import external, instant
from app.models.active import models_of
from app.models.llm import prompt
from app.models.llm.record import Asked
from app.models.methods import METHODS
from app.services.llm.asking import Standing
from app.services.models.estimates import duration
from app.services.results import shares
from app.storage.workspace import Workspace
from app.terminal import many
from db.corpus import targets, texts
from db.labelling import labels
from db.modelling import predictions
from stance_engine.evaluation import diagnostics

NEXT = 500
_CHARACTERS_PER_TOKEN, _ANSWER_TOKENS, _TOKENS_PER_MESSAGE = 4, 8, 6


class Price(NamedTuple):
    """Of a million tokens, in any currency."""

    input: float
    output: float


def cost(workspace: Workspace, target_id: int, asked: Asked, count: int, price: Price | None = None) -> str:
    """From the run's replies so far, or else from the lengths of the prompt and the texts."""
    if asked.input_tokens:
        sent, received = asked.input_tokens / asked.replies, asked.output_tokens / asked.replies
    else:
        with workspace.db.read() as session:
            total, characters = texts.size(session, target_id)
        length = asked.prompt.characters + min(characters / max(total, 1), prompt.TEXT_CHARACTERS)
        messages = 2 + 2 * len(asked.prompt.examples)
        sent, received = length / _CHARACTERS_PER_TOKEN + messages * _TOKENS_PER_MESSAGE, _ANSWER_TOKENS
    said = f"about {_rounded(count * sent):,} tokens of input and {_rounded(count * received):,} of output"
    if price and any(price):
        said += (
            f", which cost {count * (sent * price.input + received * price.output) / 1e6:,.2f} at your price"
        )
    return said + (f", and {duration(count * asked.seconds / asked.replies)}" if asked.replies else "")


def _rounded(number: float) -> int:
    return int(float(f"{number:.2g}"))


def of_next(
    workspace: Workspace, target_id: int, standing: Standing, price: Price | None = None
) -> list[str]:
    """Sentences on the next answers. Empty if no text is left."""
    more = min(NEXT, standing.texts - standing.answered)
    if not more or not standing.answered:
        return []
    covered = f"{standing.answered / standing.texts:.0%} to {(standing.answered + more) / standing.texts:.0%}"
    said = [f"The next {many(more, 'answer')} would take {standing.run.name} from {covered} of the texts."]
    if METHODS[standing.run.method].is_asked:
        said.append(f"They would need {cost(workspace, target_id, Asked.of(standing.run), more, price)}.")
    return [
        *said,
        _for_training(workspace, target_id, standing, more),
        *_for_shares(workspace, target_id, standing, more),
    ]


def version(workspace: Workspace, target_id: int) -> object:
    """It changes with the labels, the active model, and what the backbone has read."""
    with workspace.db.read() as session:
        models = models_of(session, target_id, workspace.backbone)
        read = predictions.count(session, models.zero_shot.id, target_id) if models.zero_shot else 0
        return models.name, labels.newest_id(session, target_id), read


def _for_training(workspace: Workspace, target_id: int, standing: Standing, more: int) -> str:
    if standing.answered >= external.MOST_TAUGHT:
        return f"They would not help Train, which learns from {external.MOST_TAUGHT:,} answers at most."
    with workspace.db.read() as session:
        definition = targets.definition(session, target_id)
        given = external.answered(session, target_id, external.teaching_set(session, standing.run, target_id))
    model = instant.from_cache(workspace, definition, given)
    read = model.labelled
    if len(read.items) < diagnostics.FEWEST_LABELS:
        return (
            "What a trained model would gain from them is known once the backbone has read "
            f"{diagnostics.FEWEST_LABELS} answered texts, as it does for Train and for the Label page."
        )
    every, stances = np.arange(len(read.items)), np.array(read.stances)
    curve = diagnostics.learning_curve(read.features, read.base, stances, every, fit=model.main.fit)
    added = curve.forecast(min(standing.answered + more, external.MOST_TAUGHT) / standing.answered)
    points = round(100 * added)
    return (
        f"A small model that learns from {len(read.items):,} of its answers agrees with it on "
        f"{curve.points[-1].accuracy.value:.0%} of other texts. At the rate so far, more would add "
        + (f"up to {many(points, 'point')} to that." if points else "less than a point to that.")
    )


def _for_shares(workspace: Workspace, target_id: int, standing: Standing, more: int) -> list[str]:
    found = shares.of(workspace, target_id)
    used = found.predictor
    if not (used.part and used.run and used.run.id == standing.run.id and (now := found.narrowing()) > 0):
        return []
    frames = [one.scaled(one.count * (1 + more / standing.answered)) for one in used.frames]
    then = replace(found, predictor=replace(used, frames=frames)).narrowing()
    return [
        f"Its answers make the audit's intervals {now:.0%} narrower, and would make them {then:.0%} narrower."
    ]
