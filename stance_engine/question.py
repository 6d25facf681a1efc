"""What a model is asked about each text."""

from dataclasses import dataclass

from stance_engine.errors import EngineError

SLOT = "{target}"
FAVOR_TEMPLATE = "The author of this text supports {target}."
AGAINST_TEMPLATE = "The author of this text opposes {target}."
MASKED_NAME = "this"
MAX_SENTENCE_CHARACTERS = 500


@dataclass(frozen=True)
class Question:
    """A target and the two sentences that define it, each with a `{target}` slot."""

    target: str
    favor: str = FAVOR_TEMPLATE
    against: str = AGAINST_TEMPLATE

    def __post_init__(self) -> None:
        if not self.target.strip():
            raise EngineError("A target needs a name.")
        if SLOT not in self.favor or SLOT not in self.against:
            raise EngineError(f"Both sentences need {SLOT} where the target's name goes.")
        if self.favor.strip() == self.against.strip():
            raise EngineError("The sentences for favor and against must differ.")
        if max(map(len, self.sentences)) > MAX_SENTENCE_CHARACTERS:
            raise EngineError(
                f"A sentence, with the target's name in it, may have {MAX_SENTENCE_CHARACTERS} characters."
            )

    @property
    def sentences(self) -> tuple[str, str]:
        return self._filled(self.target)

    @property
    def masked_sentences(self) -> tuple[str, str]:
        """The sentences with the target hidden, for STCC's masked view."""
        return self._filled(MASKED_NAME)

    def name_spans(self, masked: bool = False) -> list[tuple[int, int]]:
        """For each sentence, the characters that fill its first slot."""
        length = len(MASKED_NAME if masked else self.target)
        return [(start, start + length) for start in (self.favor.index(SLOT), self.against.index(SLOT))]

    def _filled(self, name: str) -> tuple[str, str]:
        # Not str.format: other braces in a sentence are the analyst's text.
        return self.favor.replace(SLOT, name), self.against.replace(SLOT, name)
