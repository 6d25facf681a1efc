"""Stances, questions and examples: what every model is given."""

from collections.abc import Sequence
from dataclasses import dataclass

from stance_engine.errors import EngineError

STANCES = ("favor", "against", "none")

SLOT = "{target}"
FAVOR_TEMPLATE = "The author of this text supports {target}."
AGAINST_TEMPLATE = "The author of this text opposes {target}."
MASKED_NAME = "this"
MAX_HYPOTHESIS_CHARACTERS = 500


@dataclass(frozen=True)
class Question:
    """A target and the two hypotheses that define it, each with a `{target}` slot."""

    target: str
    favor: str = FAVOR_TEMPLATE
    against: str = AGAINST_TEMPLATE

    def __post_init__(self) -> None:
        if not self.target.strip():
            raise EngineError("A target needs a name.")
        if SLOT not in self.favor or SLOT not in self.against:
            raise EngineError(f"Both hypotheses need {SLOT} where the target's name goes.")
        if self.favor.strip() == self.against.strip():
            raise EngineError("The hypotheses for favor and against must differ.")
        if max(map(len, self.hypotheses)) > MAX_HYPOTHESIS_CHARACTERS:
            raise EngineError(
                f"A hypothesis, with the target in it, may have {MAX_HYPOTHESIS_CHARACTERS} characters."
            )

    @property
    def hypotheses(self) -> tuple[str, str]:
        return self._filled(self.target)

    @property
    def masked_hypotheses(self) -> tuple[str, str]:
        """The hypotheses with the target hidden, for STCC's masked view."""
        return self._filled(MASKED_NAME)

    # Their names in the first release, which programs may still use.
    sentences, masked_sentences = hypotheses, masked_hypotheses

    def name_spans(self, masked: bool = False) -> list[tuple[int, int]]:
        """For each hypothesis, the characters that fill its first slot."""
        length = len(MASKED_NAME if masked else self.target)
        return [(start, start + length) for start in (self.favor.index(SLOT), self.against.index(SLOT))]

    def _filled(self, name: str) -> tuple[str, str]:
        # Not str.format: other braces in a hypothesis are the analyst's text.
        return self.favor.replace(SLOT, name), self.against.replace(SLOT, name)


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
