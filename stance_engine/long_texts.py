"""Reading a text that is longer than the window: which passages to score, and how their scores combine."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from stance_engine import passages
from stance_engine.passages import Passage
from stance_engine.question import Question
from stance_engine.seams import Seams
from stance_engine.tokens import Tokens

# Among many passages on other subjects, one will seem to take a side by chance. So a passage loses up to
# this much of its log-odds for not mentioning the target, from the first likeness down to the second.
DISCOUNT, MENTIONED, ABSENT = 2.5, 0.5, 0.2
# The most tokens of the closing words, and of the sentence that tells the model what they refer to.
CLOSING_TOKENS = 48


@dataclass(frozen=True)
class Candidates:
    texts: list[str]
    discounts: np.ndarray

    def decide(self, log_odds: np.ndarray) -> Passage:
        """From each candidate's log-odds of favor and of against over none, `[candidates, 2]`.

        Each side takes its best passage. The better of the two decides, and is what every model reads.
        """
        counted = log_odds - self.discounts[:, None]
        best = int(counted.max(1).argmax())
        return Passage(self.texts[best], (*(counted.max(0) - log_odds[best]).tolist(), 0.0))


def candidates(tokens: Tokens, seams: Seams, question: Question, text: str, room: int) -> Candidates:
    cut = [passage for passage in seams.split(text, room) if passage.strip()] or [""]
    texts = list(dict.fromkeys(cut))
    mentions = seams.mentions(question.target, texts)
    discounts = DISCOUNT * ((MENTIONED - mentions) / (MENTIONED - ABSENT)).clip(0, 1)
    # A conclusion says "this rule", and seldom names it again.
    discounts[texts.index(cut[-1])] = 0
    if mentions.max() >= MENTIONED:
        limit = min(CLOSING_TOKENS, room // 2 - passages.SLACK)
        sentences = _sentences(tokens, texts[int(mentions.argmax())], limit)
        anchor = sentences[int(seams.mentions(question.target, sentences).argmax())]
        closing = _closing(tokens, _sentences(tokens, cut[-1], limit), limit)
        if anchor not in closing:
            texts.append(f"{anchor.strip()}{passages.GAP}{closing.strip()}")
            discounts = np.append(discounts, 0)
    return Candidates(texts, discounts)


def _sentences(tokens: Tokens, passage: str, limit: int) -> list[str]:
    ends = [0, *(match.end() for match in passages.SENTENCE_END.finditer(passage)), len(passage)]
    whole = (passage[start:end] for start, end in pairwise(ends) if start < end)
    return [piece for sentence in whole for piece in passages.split(tokens, sentence, max(limit, 8))]


def _closing(tokens: Tokens, sentences: Sequence[str], limit: int) -> str:
    """More than the last sentence, which is often a signature."""
    closing = sentences[-1]
    for sentence in reversed(sentences[:-1]):
        if not passages.fits(tokens, sentence + closing, limit):
            break
        closing = sentence + closing
    return closing
