"""How much a job takes on at once."""

from collections.abc import Iterable, Iterator

from db.corpus.texts import Item
from db.engine.batches import batches_by_length

# How many unlabelled texts are read ahead of the analyst. They are also STCC's default pool.
HEAD = 1000
# Few texts at first, so that suggestions come quickly; more later, as they pack better.
FIRST_CHUNK, CHUNK = 32, 128
# A step ends after about this long, so that other jobs get a turn and little is lost to a crash.
STEP_SECONDS = 20
# Half a minute's reading on a laptop. A chunk of long texts ends here, however few they are.
CHUNK_CHARACTERS = 40_000


def chunked(
    items: Iterable[Item], most: int = CHUNK, characters: float = CHUNK_CHARACTERS
) -> Iterator[list[Item]]:
    return batches_by_length(items, most, characters, lambda item: len(item.body))
