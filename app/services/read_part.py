"""The part of a corpus that a run has read, as `stance_engine.partly_read` needs it."""

from collections.abc import Sequence

import numpy as np
from sqlalchemy.orm import Session

from db import portions, texts
from db.models import Run
from db.portions import Portion
from stance_engine.partly_read import MOST_SAMPLED, PartlyRead, Texts, large_from


def chances_of(found: Sequence[Portion]) -> np.ndarray:
    """NaN for a text that is unread."""
    return np.array([(one.p_favor, one.p_against, one.p_none) for one in found], float).reshape(-1, 3)


def sizes_of(found: Sequence[Portion]) -> np.ndarray:
    """A line of rows and a line of groups."""
    return np.array([[one.rows for one in found], [one.groups for one in found]], float)


class ReadPart:
    """`texts` has the start of the fixed order, and then the texts that are counted apart."""

    def __init__(self, session: Session, run: Run, target_id: int) -> None:
        limit = large_from(int(portions.whole(session, target_id).rows))
        # A student's first texts have its teacher's answers, and so are no sample of its own.
        lesson = run.settings.get("lesson", 0)
        start = portions.first(session, run.id, target_id, lesson + MOST_SAMPLED)
        taught, first = (
            [one for one in some if one.rows < limit] for some in (start[:lesson], start[lesson:])
        )
        apart = taught + portions.repeated(session, run.id, target_id, limit)
        self.texts = first + apart
        self._chances, self._apart = chances_of(self.texts), np.arange(len(self.texts)) >= len(first)
        self._others = texts.size(session, target_id)[0] - len(apart)
        self._most_rows = portions.most_rows(session, target_id, limit)

    def counting(self, sizes: np.ndarray, total: float, *, per_group: bool = False) -> PartlyRead:
        """Of a whole of this `total`, in which each of `texts` has one of `sizes`."""
        every, largest = Texts(self._chances, sizes), 1 if per_group else self._most_rows
        return PartlyRead(every.only(~self._apart), every.only(self._apart), self._others, total, largest)

    def of_rows(self, text_ids: np.ndarray) -> PartlyRead:
        """Of some rows, each given by its text."""
        ids = [one.text_id for one in self.texts]
        sizes = np.bincount(text_ids, minlength=max(ids, default=0) + 1)[ids]
        return self.counting(sizes.astype(float), len(text_ids))
