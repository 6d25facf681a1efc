"""VAST's texts, each buried in 1,000 words on other topics."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks import common, samples
from stance_engine.question import Example

WORDS = 1000
POSITIONS = ("start", "middle", "end")


class Buried(NamedTuple):
    example: Example
    texts: dict[str, str]  # by position


def buried(split: str, count: int) -> Iterator[Buried]:
    """The filler is other comments, from `train`. Only a space parts them, so no layout gives the text away.

    A comment is unrelated if no word of it begins like one of the target's, and it is in the half of all
    comments that is least like the text.
    """
    names = ("dev",) if split == "dev" else ("zero-shot", "few-shot")
    rows = [row for name in names for row in samples.split("vast", name)[: count // len(names)]]
    comments = sorted({" ".join(row.text.split()) for row in common.load("vast") if row.split == "train"})
    stems = [_stems(comment) for comment in comments]
    weigh = TfidfVectorizer(stop_words="english").fit(comments)
    vectors = weigh.transform(comments)
    for number, example in enumerate(samples.examples("vast", rows)):
        likeness = (vectors @ weigh.transform([example.text]).T).toarray()[:, 0]
        unlike = np.argsort(likeness, kind="stable")[: len(comments) // 2]
        target = _stems(example.question.target)
        filler: list[str] = []
        for index in np.random.default_rng([number, split == "dev"]).permutation(unlike):
            if len(" ".join(filler).split()) >= WORDS:
                break
            if not target & stems[index]:
                filler.append(comments[index])
        places = zip(POSITIONS, (0, len(filler) // 2, len(filler)), strict=True)
        yield Buried(
            example, {name: " ".join([*filler[:n], example.text, *filler[n:]]) for name, n in places}
        )


def _stems(text: str) -> set[str]:
    return {word[:5] for word in re.findall(r"\w{3,}", text.lower())} - {"the", "and", "for"}
