"""A linear model on a text's character n-grams, which learns a backbone's scores across a corpus.

It knows what the backbone does not: which hashtags, names and slogans go with which side in this corpus.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
from sklearn.linear_model import Ridge
from sklearn.preprocessing import normalize

# With fewer texts, hardly an n-gram occurs twice.
FEWEST_TEXTS = 100
# So large that a text's own scores count for little in what is said of it.
PENALTY = 5.0
# The spread of its scores, as a part of the spread of those that it learned.
WEIGHT = 0.4

_HASHED = HashingVectorizer(
    analyzer="char_wb", ngram_range=(4, 4), n_features=2**15, binary=True, norm=None, dtype=np.float32
)


@dataclass(frozen=True)
class NgramModel:
    """`idf` is `[n-grams]`, and `weights` is `[n-grams + 1, 3]`, with the intercept last."""

    idf: np.ndarray
    weights: np.ndarray

    @classmethod
    def fit(cls, texts: Sequence[str], scores: np.ndarray) -> "NgramModel":
        """Its scores average zero, so that it moves texts between stances and leaves their shares alone."""
        counts = _HASHED.transform(texts)
        idf = TfidfTransformer().fit(counts).idf_.astype(np.float32)
        rows, wanted = _rows(counts, idf), scores - scores.mean(0)
        ridge = Ridge(PENALTY).fit(rows, wanted)
        scale = WEIGHT * wanted.std() / max(ridge.predict(rows).std(), 1e-3)
        return cls(idf, (scale * np.vstack([ridge.coef_.T, ridge.intercept_])).astype(np.float32))

    def scores(self, texts: Sequence[str]) -> np.ndarray:
        return _rows(_HASHED.transform(texts), self.idf) @ self.weights[:-1] + self.weights[-1]


def _rows(counts: Any, idf: np.ndarray) -> Any:
    return normalize(counts.multiply(idf).tocsr())
