"""A text with the question that is asked about it."""

from collections.abc import Sequence
from dataclasses import dataclass

from stance_engine.question import Question


@dataclass(frozen=True)
class Example:
    """`stance` is an index into `STANCES`, or None for an unlabelled text."""

    question: Question
    text: str
    stance: int | None = None


def by_question(examples: Sequence[Example]) -> dict[Question, list[int]]:
    """The indexes of each question's examples, in order."""
    groups: dict[Question, list[int]] = {}
    for index, example in enumerate(examples):
        groups.setdefault(example.question, []).append(index)
    return groups
