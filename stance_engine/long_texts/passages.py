"""Cuts a text that is longer than the model's window into passages."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from stance_engine.backbone.tokens import Tokens

# Only this much of a text is tokenised at a time, whatever its length.
CHARACTERS_PER_TOKEN = 16
# A passage is tokenised again on its own, which can add a token or two at its ends.
SLACK = 4
SENTENCE_END = re.compile(r"[.!?…][\"'”’)]*\s+|[。！？\n]\s*")
SPACE = re.compile(r"\s+")
# Stands between two parts of a text that are read as one passage.
GAP = "\n…\n"


class Passage(str):
    """The deciding passage of a long text. `offset` is what the rest of the text adds to its three logits."""

    offset: tuple[float, ...]

    def __new__(cls, text: str, offset: tuple[float, ...]) -> Self:
        passage = super().__new__(cls, text)
        passage.offset = offset
        return passage


def offset_of(passage: str) -> tuple[float, ...]:
    return passage.offset if isinstance(passage, Passage) else (0.0, 0.0, 0.0)


def places(text: str, passage: str) -> list[tuple[int, int]]:
    """Where a deciding passage lies in its text: in one place or two, or in none that can be told."""
    if passage and (start := text.find(passage)) >= 0:
        return [(start, start + len(passage))]
    first, _, last = passage.partition(GAP)
    start, end = text.find(first), text.rfind(last)
    whole = first and last and 0 <= start <= end - len(first)
    return [(start, start + len(first)), (end, end + len(last))] if whole else []


def fits(tokens: "Tokens", text: str, room: int) -> bool:
    return len(text) <= room * CHARACTERS_PER_TOKEN and len(tokens.encode(text)[0]) <= room


def split(tokens: "Tokens", text: str, room: int) -> Iterator[str]:
    """Passages of at most `room` tokens that together hold the text, cut between sentences if possible."""
    return (passage for passage, _ in encoded(tokens, text, room))


def encoded(tokens: "Tokens", text: str, room: int) -> Iterator[tuple[str, list[int]]]:
    """The same passages, each with its token ids."""
    start = 0
    while True:
        piece = text[start : start + room * CHARACTERS_PER_TOKEN]
        ids, spans = tokens.encode(piece)
        if len(spans) <= room and start + len(piece) == len(text):
            yield piece, ids
            return
        limit = spans[room - SLACK][0] if len(spans) > room - SLACK else len(piece)
        end = _last_break(piece, max(limit, 1))
        yield piece[:end], ids[: min(room, sum(first < end for first, _ in spans))]
        start += end


def both_ends(tokens: "Tokens", text: str, room: int) -> str:
    """A long text's opening and closing as one passage, for a model that cannot tell which one decides."""
    half = room // 2 - SLACK
    closing = text[-half * CHARACTERS_PER_TOKEN :]
    _, spans = tokens.encode(closing)
    if len(spans) > half:
        closing = closing[spans[-half][0] :]
    return f"{next(split(tokens, text, half + SLACK // 2)).strip()} {closing.strip()}"


def _last_break(piece: str, limit: int) -> int:
    for pattern in (SENTENCE_END, SPACE):
        ends = [match.end() for match in pattern.finditer(piece, limit // 2, limit + 1)]
        if ends:
            return ends[-1]
    return limit
