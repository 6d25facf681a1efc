"""Turns a text and a question into the sequences that the encoder reads."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from stance_engine.backbone.hub import TOKENIZER, Backbone
from stance_engine.errors import EngineError
from stance_engine.models.topics import HIDDEN
from stance_engine.question import Question
from stance_engine.settings import Head

SHORTEST_PASSAGE = 16


@dataclass(frozen=True)
class Frame:
    """The tokens around a text, each a pair of an id and a segment.

    `name` is where the target's name lies in a sequence. Behind the text, it counts from the end.
    """

    before: tuple[tuple[int, int], ...]
    segment: int
    after: tuple[tuple[int, int], ...]
    name: tuple[int, ...] = field(repr=False)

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
        """A text's token ids, and the span of characters behind each. `HIDDEN` is the mask token."""
        ids: list[int] = []
        spans: list[tuple[int, int]] = []
        start = 0
        for piece in text.split(HIDDEN):
            if start:
                ids.append(self._mask)
                spans.append((start - 1, start))
            # A space before the mask would become a token of its own.
            words, places = self._encode(piece if start + len(piece) == len(text) else piece.rstrip())
            ids += words
            spans += [(start + first, start + last) for first, last in places]
            start += len(piece) + 1
        return ids, spans

    def whole_words(self, limit: int) -> dict[str, int]:
        """The lower-case words that are one token each, among the first `limit` tokens, with their ids."""
        spelled = self._tokenizer.decode_batch([[token] for token in range(min(limit, self._vocabulary))])
        words = sorted(
            {w for word in spelled if (w := word.strip()).isalpha() and w.islower() and len(w) > 2}
        )
        # After another word, since some vocabularies spell a text's first word differently.
        ids = [self._encode(f"a {word}")[0][1:] for word in words]
        return {word: tokens[0] for word, tokens in zip(words, ids, strict=True) if len(tokens) == 1}

    def alone(self) -> Frame:
        """The frame of a text that is read with no target."""
        single = self._tokenizer.encode("a")
        tokens, place = tuple(zip(single.ids, single.type_ids, strict=True)), single.sequence_ids.index(0)
        after = place + single.sequence_ids.count(0)
        return Frame(tokens[:place], tokens[place][1], tokens[after:], (0,))

    def _encode(self, text: str) -> tuple[list[int], list[tuple[int, int]]]:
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
            ids = ([] if masked else self.encode(question.target)[0]) or [self._mask]
            return (self._frame(ids, range(len(ids)), text_part=1),)
        hypotheses = question.masked_hypotheses if masked else question.hypotheses
        frames = []
        for hypothesis, (start, end) in zip(hypotheses, question.name_spans(masked), strict=True):
            ids, spans = self.encode(hypothesis)
            name = [index for index, (first, last) in enumerate(spans) if first < end and last > start]
            frames.append(self._frame(ids, name, text_part=0))
        return tuple(frames)

    def room(self, frames: tuple[Frame, ...]) -> int:
        """How many of a text's tokens fit in all of these frames."""
        room = self._window - max(map(len, frames))
        if room < SHORTEST_PASSAGE:
            raise EngineError("The target's hypotheses leave this model no room for the text. Shorten them.")
        return room

    def _frame(self, prompt: list[int], name: Sequence[int], text_part: int) -> Frame:
        """Reads the layout of a pair off an example, since every family has its own."""
        pair = self._tokenizer.encode("a", "b")
        parts = pair.sequence_ids
        tokens: list[tuple[int, int]] = []
        cut = text_segment = offset = 0
        for index, (token, segment, part) in enumerate(zip(pair.ids, pair.type_ids, parts, strict=True)):
            if part is None:
                tokens.append((token, segment))
            elif part == text_part:
                cut, text_segment = len(tokens), segment
            elif parts[index - 1] != part:
                offset = len(tokens)
                tokens.extend((word, segment) for word in prompt)
        if offset >= cut:
            offset -= len(tokens)
        # A name of characters that the tokenizer drops has no token, and [CLS] stands in for it.
        places = tuple(offset + index for index in name) or (0,)
        return Frame(tuple(tokens[:cut]), text_segment, tuple(tokens[cut:]), places)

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
