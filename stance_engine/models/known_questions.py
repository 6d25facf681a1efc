"""The questions that a model knows, and which of them a target's name means."""

import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any

from stance_engine.errors import EngineError
from stance_engine.hypotheses import question_for
from stance_engine.question import Question


def named(name: str, questions: Iterable[Question]) -> Question | None:
    """The one of this name or, if there is none, of this name in another case or spacing."""
    alike = {question for question in questions if _fold(question.target) == _fold(name)}
    found = {question for question in alike if question.target == name} or alike
    if len(found) > 1:
        raise EngineError(f"The name “{name}” stands for {len(found)} pairs of hypotheses. Pass a Question.")
    return next(iter(found), None)


def intended(description: Mapping[str, Any]) -> list[Question]:
    """What a model file is for: a run's targets, else those that it was fitted to, else any that it has."""
    target = description.get("target")
    return _questions(
        description.get("questions")
        or description.get("corrected")
        or ([target] if target else description.get("trained_on", []))
    )


def learned(description: Mapping[str, Any]) -> list[Question]:
    """All that a model file was trained on. An older file names only some, and may name none."""
    return _questions(description.get("trained_on", [])) or intended(description)


def _questions(stored: Iterable[str | list[str]]) -> list[Question]:
    return [question_for(one) if isinstance(one, str) else Question(*one) for one in stored]


def _fold(name: str) -> str:
    return unicodedata.normalize("NFC", " ".join(name.split()).casefold())
