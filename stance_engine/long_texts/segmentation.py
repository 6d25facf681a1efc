"""Where a long text changes its subject, and where it mentions a target, judged by word vectors alone."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from stance_engine.backbone.tokens import Tokens
from stance_engine.long_texts import passages

LONGEST, SHORTEST = 192, 32
# The tokens on each side of a gap that say what the text is about there.
REACH = 48
# Vocabularies list frequent tokens first, and those say little about a subject.
FREQUENT = 2000
# Bounds the memory, whatever the text's length.
BLOCK = 8000


class Seams:
    def __init__(self, tokens: Tokens, vectors: Tensor) -> None:
        self._tokens, self._vectors = tokens, vectors
        self._centre = vectors[: 2 * FREQUENT].float().mean(0)

    def split(self, text: str, room: int) -> list[str]:
        """Passages that together hold the text.

        A cut depends on the words near it, not on how much came before. So the copies of a form letter
        share most of their passages, and each of those is read once.
        """
        return [
            fitting
            for block in passages.split(self._tokens, text, BLOCK)
            for passage in self._cut(block)
            for fitting in passages.split(self._tokens, passage, room)
        ]

    def _cut(self, text: str) -> list[str]:
        ids, spans = self._tokens.encode(text)
        ends = np.array([end for _, end in spans])
        ranks = {match.end(): 0 for match in passages.SPACE.finditer(text)}
        ranks |= {m.end(): 1 + ("\n" in m[0]) for m in passages.SENTENCE_END.finditer(text)}
        places = np.array(sorted(ranks), dtype=int)
        gaps = np.searchsorted(ends, places, "right")
        # Any paragraph's end comes before any sentence's, and that before any word's.
        worth = 3 * np.array([ranks[place] for place in places]) - self._cohesion(ids, gaps)
        cuts, waiting = [0, len(text)], [(0, len(ids))]
        while waiting:
            first, last = waiting.pop()
            low, high = np.searchsorted(gaps, [first + SHORTEST, last - SHORTEST + 1])
            if last - first > LONGEST and low < high:
                best = low + int(worth[low:high].argmax())
                cuts.append(places[best])
                waiting += [(first, gaps[best]), (gaps[best], last)]
        cuts.sort()
        return [text[start:end] for start, end in pairwise(cuts)]

    def _cohesion(self, ids: list[int], gaps: np.ndarray) -> np.ndarray:
        """The cosine between what comes before each gap and what follows it."""
        vectors, weights = self._words(ids)
        weighted = (vectors * weights[:, None]).double()
        sums = functional.pad(weighted.cumsum(0), (0, 0, 1, 0))
        before, after = sums[(gaps - REACH).clip(0)], sums[(gaps + REACH).clip(max=len(ids))]
        return functional.cosine_similarity(sums[gaps] - before, after - sums[gaps]).numpy().round(6)

    def mentions(self, target: str, texts: Sequence[str]) -> np.ndarray:
        """For each text, the likeness of each of the target's words to its nearest one there, averaged."""
        name, weights = self._words(self._tokens.encode(target)[0])
        found = np.zeros(len(texts))
        for index, text in enumerate(texts):
            if weights.sum() and (ids := self._tokens.encode(text)[0]):
                found[index] = (name @ self._words(ids)[0].T).amax(1) @ weights / weights.sum()
        return found

    def _words(self, ids: list[int]) -> tuple[Tensor, Tensor]:
        """Unit vectors, and how much each says about a subject."""
        tokens = torch.tensor(ids, dtype=torch.long)
        vectors = self._vectors[tokens.to(self._vectors.device)].float() - self._centre
        return functional.normalize(vectors).cpu(), (tokens / FREQUENT).clamp(max=1)
