"""How the texts of a group differ from its typical one, and which differences may turn a stance round."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache

from stance_engine.text.shingles import GREETING, LINKS_AND_NAMES, REPOST, tokens

_SENTENCE_END = re.compile(r"(?<=[.!?؟।])\s+|(?<=[。！？])|\n+")
_CONTRACTION = re.compile(r"n['’]t\b|\bcannot\b")
_NEGATION = re.compile(
    r"not?|never|nor|neither|none|nobody|nothing|without|hardly|(?:do|does|ca|wo|is|should)nt|"
    r"nicht|keine?n?|nie|pas|jamais|non|nunca|não|niet|geen|не|нет|لا|ليس|[不没非]"
)
_FOR = re.compile(
    r"support|favou?r(?!it)|approv|endors|agree|applaud|welcom|adopt|finali[sz]|pro$|yes$|"
    r"apoy|apoi|unterstütz|dafür|souti?en|поддерж|支|赞|賛|👍"
)
_AGAINST = re.compile(
    r"oppos|against|reject|disagree|disapprov|withdraw|repeal|rescind|objects?$|condemn|anti$|"
    r"contra$|contre$|opong|rechaz|gegen$|dagegen|ablehn|против|反|👎"
)
_RESERVATION = re.compile(
    r"(?:however|but|yet|still|that said|actually|on second|just kidding|pero|aber|mais)\b"
)
# Two sentences that share so much of the shorter are one sentence, reworded.
_REWORDED = 0.6
_MOST_COMPARED, _LONGEST_GREETING = 30, 4

TURNED = "A word of stance or a negation is changed"

_Sentence = tuple[str, ...]


@dataclass(frozen=True)
class Difference:
    added: str  # the text's sentences that the typical one lacks
    dropped: str  # the sentences of most of the group that it lacks, and has not reworded
    changes: str  # the words in which its reworded sentences differ
    doubt: str  # why its stance may be another; empty if nothing suggests so
    size: int  # in words
    negated: bool  # its own words hold a negation


class Comparison:
    """Sentence by sentence, so that a campaign's shared sentences are each worked on once."""

    def __init__(self, bodies: Iterable[str]) -> None:
        self._written: dict[_Sentence, str] = {}
        read = cache(self._read)
        self._texts = [dict.fromkeys(filter(None, map(read, _sentences(body)))) for body in bodies]
        counts, half = Counter(s for text in self._texts for s in text), len(self._texts) / 2
        scores = [sum((counts[s] - half) * len(s) for s in text) for text in self._texts]
        self.typical = scores.index(max(scores))
        self._letter = self._texts[self.typical]
        self._common = {s for s in self._letter if counts[s] > half}
        self._sides = {side for s in self._common or self._letter for side in _sides(s)}
        self._compare = cache(self._compared)

    def _read(self, written: str) -> _Sentence:
        text = unicodedata.normalize("NFKC", written).casefold().strip()
        text = text[repost.end() :] if (repost := REPOST.match(text)) else text
        sentence = tuple(tokens(_CONTRACTION.sub(" not", LINKS_AND_NAMES.sub(" ", text))))
        self._written.setdefault(sentence, written.strip())
        return sentence

    def of(self, place: int) -> Difference:
        text = self._texts[place]
        own = tuple(s for s in text if s not in self._letter)
        return self._compare(own, tuple(s for s in self._letter if s not in text))

    def _compared(self, own: tuple[_Sentence, ...], lacking: tuple[_Sentence, ...]) -> Difference:
        left, changes, doubts, size = list(lacking), [], [], 0
        for place, sentence in enumerate(own):
            source = _source(sentence, left[:_MOST_COMPARED]) if place < _MOST_COMPARED else None
            if source is None:
                size += len(sentence)
                if _sides(sentence) - self._sides:
                    doubts.append("It takes a side in words of its own")
                elif _RESERVATION.match(" ".join(sentence)):
                    doubts.append("It adds a reservation")
                continue
            left.remove(source)
            gone, new = list(Counter(source) - Counter(sentence)), list(Counter(sentence) - Counter(source))
            size += len(gone) + len(new)
            if _sides(source) != _sides(sentence) or _negations(source) != _negations(sentence):
                doubts.insert(0, TURNED)
            elif len(source) <= _LONGEST_GREETING or (source not in self._common and gone and new):
                continue  # as greetings and signatures vary
            elif not gone and not new:
                doubts.append("The words are in another order")
            elif source in self._common and 0 < len(gone) <= 2 and 0 < len(new) <= 2:
                doubts.append("A word of the shared text is replaced")
            changes.append(_change(" ".join(gone), " ".join(new)))
        dropped = [s for s in left if s in self._common]
        kept = {side for s in (*own, *self._common.difference(lacking)) for side in _sides(s)}
        if any(map(_sides, dropped)) and not kept:
            doubts.append("It drops the words that take a side")
        added, without = (" ".join(self._written[s] for s in some) for some in (own, dropped))
        return Difference(
            added,
            without,
            "; ".join(changes),
            next(iter(doubts), ""),
            size + sum(map(len, dropped)),
            any(map(_negations, own)),
        )


def _sentences(body: str) -> list[str]:
    greeted = greeting.end() if (greeting := GREETING.match(body)) else 0
    return [body[:greeted], *_SENTENCE_END.split(body[greeted:])]


def _change(gone: str, new: str) -> str:
    if gone and new:
        return f"{gone} → {new}"
    return f"+ {new}" if new else f"without {gone}" if gone else "their order"


def _source(sentence: _Sentence, candidates: list[_Sentence]) -> _Sentence | None:
    words = set(sentence)
    shared = [len(words.intersection(other)) / min(len(words), len(set(other))) for other in candidates]
    return candidates[shared.index(max(shared))] if shared and max(shared) >= _REWORDED else None


def _negations(sentence: _Sentence) -> int:
    return sum(bool(_NEGATION.fullmatch(word)) for word in sentence)


@lru_cache(maxsize=1000)
def _sides(sentence: _Sentence) -> set[bool]:
    """True for a word of support, False for one of opposition, unless a negation comes just before."""
    return {
        is_for != bool(_negations(sentence[max(place - 3, 0) : place]))
        for place, word in enumerate(sentence)
        for is_for, cue in ((True, _FOR), (False, _AGAINST))
        if cue.match(word)
    }
