"""Turns a text and a question into the sequences that the encoder reads."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from stance_engine.errors import EngineError
from stance_engine.hub import TOKENIZER, Backbone
from stance_engine.question import Question
from stance_engine.settings import Head

SHORTEST_PASSAGE = 16


@dataclass(frozen=True)
class Frame:
    """The tokens around a text. Each is a pair of an id and a segment."""

    before: tuple[tuple[int, int], ...]
    segment: int
    after: tuple[tuple[int, int], ...]

    def __len__(self) -> int:
        return len(self.before) + len(self.after)

    def around(self, ids: list[int]) -> np.ndarray:
        return np.array(
            [*self.before, *((token, self.segment) for token in ids), *self.after], dtype=np.int64
        )


class Tokens:
    def __init__(self, backbone: Backbone, window: int, vocabulary: int) -> None:
        try:
            self._tokenizer = _load(Path(backbone.path))
        except Exception as error:  # The tokenizers library raises nothing more specific.
            raise EngineError(
                f"The model {backbone.name} cannot be used: its tokenizer is unreadable."
            ) from error
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True
        self._window = window
        self._vocabulary = vocabulary
        self._unknown = self._id("[UNK]", "<unk>")
        self._mask = self._id("[MASK]", "<mask>")
        pair = self._tokenizer.encode("a", "b")
        self._markers = {
            token for token, part in zip(pair.ids, pair.sequence_ids, strict=True) if part is None
        }
        if pair.sequence_ids[0] is not None:
            raise EngineError(f"The model {backbone.name} cannot be used: its tokenizer adds no [CLS] token.")

    def encode(self, text: str) -> tuple[list[int], list[tuple[int, int]]]:
        """A text's token ids, and the span of characters behind each."""
        encoding = self._tokenizer.encode(_encodable(text), add_special_tokens=False)
        # A unigram vocabulary can spell "[SEP]" in a text as the real separator.
        ids = [
            self._unknown if token in self._markers or token >= self._vocabulary else token
            for token in encoding.ids
        ]
        return ids, encoding.offsets

    def frames(self, question: Question, head: Head, masked: bool = False) -> tuple[Frame, ...]:
        """One frame for each sequence that a text is read in: two for entailment, one for the linear head."""
        if head == "linear":
            return (self._frame([self._mask] if masked else self.encode(question.target)[0], text_part=1),)
        sentences = question.masked_sentences if masked else question.sentences
        return tuple(self._frame(self.encode(sentence)[0], text_part=0) for sentence in sentences)

    def room(self, frames: tuple[Frame, ...]) -> int:
        """How many of a text's tokens fit in all of these frames."""
        room = self._window - max(map(len, frames))
        if room < SHORTEST_PASSAGE:
            raise EngineError("The target's sentences leave this model no room for the text. Shorten them.")
        return room

    def _frame(self, prompt: list[int], text_part: int) -> Frame:
        """Reads the layout of a pair off an example, since every family has its own."""
        pair = self._tokenizer.encode("a", "b")
        parts = pair.sequence_ids
        tokens: list[tuple[int, int]] = []
        cut = text_segment = 0
        for index, (token, segment, part) in enumerate(zip(pair.ids, pair.type_ids, parts, strict=True)):
            if part is None:
                tokens.append((token, segment))
            elif part == text_part:
                cut, text_segment = len(tokens), segment
            elif parts[index - 1] != part:
                tokens.extend((word, segment) for word in prompt)
        return Frame(tuple(tokens[:cut]), text_segment, tuple(tokens[cut:]))

    def _id(self, *spellings: str) -> int:
        ids = (self._tokenizer.token_to_id(spelling) for spelling in spellings)
        return next((token for token in ids if token is not None), 0)


def _encodable(text: str) -> str:
    """Half of a surrogate pair, as in a tweet cut mid-emoji, becomes one question mark."""
    return text.encode("utf-8", "replace").decode("utf-8")


def _load(folder: Path) -> Tokenizer:
    if (folder / TOKENIZER).is_file():
        return Tokenizer.from_file(str(folder / TOKENIZER))
    from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained(
        folder, local_files_only=True, trust_remote_code=False
    ).backend_tokenizer
