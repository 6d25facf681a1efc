"""The models that can speak for a target, and which of them does."""

import hashlib
import json
from dataclasses import dataclass

from sqlalchemy.orm import Session

from db import predictions, runs, targets, texts
from db.models import Definition, Run, Target
from stance_engine.question import Question

# The instant model's fit grows with the cube of its labels, and gains little from more than these.
INSTANT_LABELS = 2000


def question_of(definition: Definition) -> Question:
    return Question(definition.name, definition.favor, definition.against)


def untrained_key(method: str, definition: Definition, backbone: str) -> str:
    """Zero-shot and instant have one run each for a target's sentences, which new guidelines leave alone."""
    asked = json.dumps([backbone, *question_of(definition).sentences]).encode()
    return f"{method}:{definition.target_id}:{hashlib.sha256(asked).hexdigest()[:20]}"


@dataclass(frozen=True)
class Lineup:
    definition: Definition
    zero_shot: Run | None
    instant: Run | None
    trained: Run | None  # the chosen one, if any is
    method: str  # of the active model, whether or not it has scored anything yet
    speaker: Run | None  # whose predictions count now

    @property
    def question(self) -> Question:
        return question_of(self.definition)


def lineup(session: Session, target_id: int, backbone: str) -> Lineup:
    definition = targets.definition(session, target_id)
    zero_shot = runs.keyed(session, untrained_key("zero-shot", definition, backbone))
    instant = runs.keyed(session, untrained_key("instant", definition, backbone))
    chosen_id = session.get_one(Target, target_id).active_run_id
    chosen = session.get_one(Run, chosen_id) if chosen_id else None
    if chosen and chosen.trained:
        return Lineup(definition, zero_shot, instant, chosen, chosen.method, chosen)
    if chosen or not texts.sample(session, target_id, 1, state="labelled"):
        return Lineup(definition, zero_shot, instant, None, "zero-shot", zero_shot)
    # While the instant model is on its first pass, zero-shot still covers more rows.
    started = [run for run in (instant, zero_shot) if run]
    speaker = max(started, key=lambda run: predictions.count(session, run.id, target_id), default=None)
    return Lineup(definition, zero_shot, instant, None, "instant", speaker)
