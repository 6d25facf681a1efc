"""Finding the near copies and the languages among a workspace's texts. Neither needs a model."""

from collections.abc import Callable

import numpy as np
from sqlalchemy.orm import Session

from db import facts
from db.corpus import copies, extents, groups, scope
from db.engine.connection import Database
from db.labelling import labels
from stance_engine.text import duplicates
from stance_engine.text.language import UNKNOWN, language_of

_SKETCH = np.dtype([("text_id", "<i4"), ("signature", np.uint8, duplicates.SLOTS)])


def find_copies(session: Session, progress: Callable[[int], object] = lambda _: None) -> set[int]:
    """Compare the new texts with each other and with the old. Returns the texts whose copies changed.

    `progress` is told how many new texts have been read.
    """
    read = 0
    for batch in copies.unsketched(session, duplicates.SCHEME):
        sketch = np.zeros(len(batch), _SKETCH)
        sketch["text_id"] = [text_id for text_id, *_ in batch]
        sketch["signature"] = duplicates.signatures((body, context) for _, body, context, _ in batch)
        copies.add_sketch(session, batch[-1][0], duplicates.SCHEME, sketch.tobytes())
        copies.set_languages(session, {n: language_of(body) for n, body, _, known in batch if not known})
        progress(read := read + len(batch))
    return _compare(session) if read else set()


def forget(session: Session, text_ids: set[int]) -> set[int]:
    """Drop the signatures of deleted texts. Returns the texts whose copies changed."""
    if not text_ids:
        return set()
    gone = np.fromiter(text_ids, int)

    def without(packed: bytes) -> bytes:
        sketch = np.frombuffer(packed, _SKETCH)
        return sketch[~np.isin(sketch["text_id"], gone)].tobytes()

    copies.rewrite_sketches(session, without)
    return _compare(session)


def _compare(session: Session) -> set[int]:
    sketches = np.frombuffer(b"".join(copies.sketches(session)), _SKETCH)
    if not len(sketches):
        return set()
    ids, firsts = sketches["text_id"], duplicates.firsts(sketches["signature"])
    copied = np.bincount(firsts)[firsts] > 1
    return copies.replace(session, dict(zip(ids[copied].tolist(), ids[firsts[copied]].tolist(), strict=True)))


def catch_up(database: Database) -> None:
    """Do for a workspace of an older format what an import does now."""
    with database.read() as session:
        if not copies.never_grouped(session) and not facts.get(session, labels.OUTDATED):
            return
    with database.write() as session:
        labels.catch_up(session)
        find_copies(session)
        copies.set_language_of_empty(session, UNKNOWN)
        for extent in extents.covering(session, dict.fromkeys(copies.never_grouped(session))):
            groups.assign(session, extent)
            scope.settle(session, extent)
