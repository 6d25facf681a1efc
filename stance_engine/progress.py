"""Long work reports how much of it is done, from 0 to 1."""

from collections.abc import Callable, Iterator, Sequence

Progress = Callable[[float], None]

# A chunk is large enough to pack well, and small enough to hold in memory and to report on often.
CHUNK_TEXTS, CHUNK_CHARACTERS = 128, 32_000


def part(progress: Progress | None, start: float, end: float) -> Progress:
    """The callback for a part that takes the work from `start` to `end`."""
    return lambda fraction: progress(min(start + (end - start) * fraction, end)) if progress else None


def chunks(texts: Sequence[str], progress: Progress | None = None) -> Iterator[tuple[list[str], Progress]]:
    """The texts in order, a few at a time, each chunk with a callback for its own part of the work."""
    total, done = sum(len(text) + 1 for text in texts), 0
    chunk: list[str] = []
    size = 0
    for index, text in enumerate(texts, 1):
        chunk.append(text)
        size += len(text) + 1
        if len(chunk) == CHUNK_TEXTS or size >= CHUNK_CHARACTERS or index == len(texts):
            own = part(progress, done / total, (done + size) / total)
            yield chunk, own
            own(1.0)
            chunk, size, done = [], 0, done + size
