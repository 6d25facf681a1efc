"""What the texts that a model has read so far say about its predictions for all of a corpus.

Texts are read in a fixed random order, so those before the first unread one are a random sample, whatever was
read out of turn. A text counts for all of its rows. A few texts may hold most of the rows, and no sample can
stand in for those: they are taken apart, and each is either known or could hold any stance.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from stance_engine.prevalence.intervals import Interval, Weights, design_effect, wilson
from stance_engine.prevalence.shares import Moments

# A longer sample would take longer to fetch, and this one gives a share to within a point.
MOST_SAMPLED = 10_000
# That the unread texts are like the read ones counts for as much as a sample of this many unread ones.
PRIOR_WORTH = 5


def large_from(rows: int) -> int:
    """A text is taken apart from this many rows on, which at most a thousand texts can have."""
    return max(rows // 1000 + 1, 5)


class Texts(NamedTuple):
    probabilities: np.ndarray  # `[n, 3]`; NaN for a text that is unread
    sizes: np.ndarray  # how much each counts; 0 for one that is accounted for elsewhere

    @property
    def unread(self) -> np.ndarray:
        return np.isnan(self.probabilities[:, 0]) & (self.sizes > 0)

    def only(self, which: np.ndarray) -> "Texts":
        return Texts(self.probabilities[which], self.sizes[which])

    @property
    def votes(self) -> np.ndarray:
        return np.eye(3)[self.probabilities.argmax(1)]


@dataclass(frozen=True)
class PartlyRead:
    first: Texts  # the start of the fixed order, in which the large texts have size 0
    large: Texts
    texts: int  # in the whole order
    total: float  # the size of them all
    largest: float  # of the texts that are not large

    @cached_property
    def _reached(self) -> int:
        return int(np.argmax(np.append(self.first.unread, True)))

    @cached_property
    def _sample(self) -> Texts:
        return self.first.only(np.flatnonzero(self.first.sizes[: self._reached]))

    @cached_property
    def _known(self) -> Texts:
        return self.large.only(~self.large.unread & (self.large.sizes > 0))

    @property
    def _others(self) -> float:
        return max(self.total - float(self.large.sizes.sum()), 0.0)

    def _worth(self, values: np.ndarray) -> np.ndarray:
        """By stance, the size of a plain sample of rows that would say as much about the others."""
        stands_for = self.texts / self._reached
        weights = Weights(self._sample.sizes * stands_for, self._others, self.largest * stands_for)
        return weights.effective / design_effect(weights.values, values)

    def moments(self) -> Moments | None:
        """Of all the predictions, counted as a plain sample that is as sure. None: too little is read."""
        known, sample = Moments.of(*self._known), Moments.of(*self._sample)
        if self.large.unread.any() or (self._others > 1e-6 and not sample.count):
            return None
        if not sample.count:
            return known
        worth = self._worth(self._sample.probabilities).min() * self.total / max(self._others, 1e-6)
        return (known + sample.scaled(self._others)).scaled(min(worth, self.total))

    def count(self, labelled: np.ndarray, predicted: np.ndarray) -> list[Interval]:
        """What the raw count will be once every text is read.

        By stance, `labelled` is the size that is outside `total` as it has a label, and `predicted` the part
        of `total` that has been read, in turn or not.
        """
        whole, known = self.total + labelled.sum(), labelled + predicted
        unread = max(self.total - predicted.sum(), 0)
        sure = labelled + self._known.sizes @ self._known.votes
        open_large = self.large.sizes[self.large.unread].sum()
        read = known - sure if (known - sure).sum() > 1e-6 else known
        prior = read / read.sum()
        if len(self._sample.sizes):
            shares = Moments.of(self._sample.votes, self._sample.sizes).mean.clip(0, 1)
            sizes = self._worth(self._sample.votes) / max(1 - self._reached / self.texts, 1e-9)
        else:
            shares, sizes = prior, np.zeros(3)
        # The sample tells of the unread texts by what it leaves over once the read ones are taken away, so
        # all of its error falls on them. Just after a later import it is worth less than one of them.
        sampled = self._others + open_large
        left_over = (sure + shares * sampled - known) / max(unread, 1e-9)
        worth = sizes.min() * (unread / max(sampled, 1e-9)) ** 2
        # What has been read out of turn is no sample, but the count cannot go back on it.
        to_come = np.maximum(worth * left_over + PRIOR_WORTH * prior, 0)
        values = known + unread * to_come / to_come.sum()
        if worth < PRIOR_WORTH:  # the unread texts could then hold any stance
            sizes = np.zeros(3)
        _, low, high = np.transpose([wilson(*pair) for pair in zip(shares, sizes, strict=True)])
        low = np.clip(sure + low * self._others, known, values)
        high = np.clip(sure + high * self._others + open_large, values, known + unread)
        return [Interval(*ends) for ends in (np.transpose([values, low, high]) / whole).clip(0, 1).tolist()]
