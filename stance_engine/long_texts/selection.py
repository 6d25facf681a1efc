"""Reading a text that is longer than the window: which passages to score, and how their scores combine."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from stance_engine.backbone.tokens import Tokens
from stance_engine.long_texts import passages
from stance_engine.long_texts.passages import Passage
from stance_engine.long_texts.segmentation import Seams
from stance_engine.question import Question

# Among many passages on other subjects, one will seem to take a side by chance. So a passage loses up to
# this much of its log-odds for not mentioning the target, from the first likeness down to the second.
DISCOUNT, MENTIONED, ABSENT = 2.5, 0.5, 0.2
# The most tokens of the closing words, and of the sentence that tells the model what they refer to.
CLOSING_TOKENS = 48
# An address and footnotes may follow a letter's conclusion, so the words before its farewell are closing too.
FAREWELL = re.compile(
    r"\b(Sincerely|Respectfully( submitted)?|Cordially|(Kind|Best) regards|Regards|Yours( \w+)?)"
    r"(,| *\r?\n)"
)
SIGNATURE_CHARACTERS = 2000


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
    farewell = FAREWELL.search(text, max(len(text) - SIGNATURE_CHARACTERS, 1))
    parts = (text[: farewell.start()], text[farewell.start() :]) if farewell else (text,)
    cuts = [[one for one in seams.split(part, room) if one.strip()] for part in parts]
    cuts = [cut for cut in cuts if cut] or [[""]]
    texts = list(dict.fromkeys(passage for cut in cuts for passage in cut))
    mentions = seams.mentions(question.target, texts)
    discounts = DISCOUNT * ((MENTIONED - mentions) / (MENTIONED - ABSENT)).clip(0, 1)
    # A conclusion says "this rule", and seldom names it again.
    endings = [cut[-1] for cut in cuts]
    discounts[[texts.index(ending) for ending in endings]] = 0
    if mentions.max() >= MENTIONED:
        limit = min(CLOSING_TOKENS, room // 2 - passages.SLACK)
        sentences = _sentences(tokens, texts[int(mentions.argmax())], limit)
        anchor = sentences[int(seams.mentions(question.target, sentences).argmax())]
        closings = [_closing(tokens, _sentences(tokens, ending, limit), limit) for ending in endings]
        texts += [f"{anchor.strip()}{passages.GAP}{one.strip()}" for one in closings if anchor not in one]
    return Candidates(texts, np.pad(discounts, (0, len(texts) - len(discounts))))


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
