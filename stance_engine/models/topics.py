"""FECL's masks: each target's topic words, found by LDA, and texts with those words hidden."""

import re
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from stance_engine.errors import EngineError
from stance_engine.question import Example, by_question

# Stands for the backbone's mask token. Unicode keeps this code point out of texts.
HIDDEN = "\uffff"
# A target with fewer texts than this takes the pooled model's words.
OWN_TEXTS = 50
FEWEST_TEXTS = 10
RANDOM_SHARE = 0.15
_WORD = re.compile(r"https?://\S+|\w+")
# LDA sees the start of a long text only, which bounds its time.
_CHARACTERS = 5000
# Left over from "&amp;", and from "isn't" and its kin.
_SCRAPS = {"ain", "amp", "aren", "couldn", "dont", "hasn", "haven", "isn", "shouldn", "wasn", "won", "wouldn"}
# Hiding a negation would hide the stance.
_NEGATION = re.compile(r"(did|does|is|are|was|were|had|has|have|must|need|wo|ca|ai|(c|sh|w)ould)nt?")

# A list of words for each topic, the likeliest first.
Words = list[list[str]]


@dataclass(frozen=True)
class Topics:
    """`own` is by target. With `at_random`, the paper's ablation, words are hidden by chance instead."""

    own: Mapping[str, Words] = field(default_factory=dict)
    pooled: Words = field(default_factory=list)
    at_random: bool = False

    @classmethod
    def fit(cls, examples: Sequence[Example], topics: int, words: int) -> "Topics":
        texts = {q.target: [examples[row].text for row in rows] for q, rows in by_question(examples).items()}
        everything = sorted({example.text for example in examples})
        check_size(len(everything))
        own = {name: _lda(some, topics, words) for name, some in texts.items() if len(some) >= OWN_TEXTS}
        rest = [text for name, some in texts.items() if not own.get(name) for text in some]
        pooled = _lda(rest if len(rest) >= OWN_TEXTS else everything, topics, words)
        if not pooled:
            raise EngineError("The texts share no words, so FECL can find no topics. Bring more texts.")
        return cls({name: found for name, found in own.items() if found}, pooled)

    def of(self, target: str) -> Words:
        return self.own.get(target, self.pooled)

    def hide(self, target: str, text: str) -> str:
        if self.at_random:
            # Seeded by the text, so that its masked form can be cached.
            random = np.random.default_rng(zlib.crc32(text.encode("utf-8", "replace")))
            return _WORD.sub(lambda word: HIDDEN if random.random() < RANDOM_SHARE else word[0], text)
        hidden = {word for topic in self.of(target) for word in topic}
        return _WORD.sub(lambda word: HIDDEN if word[0].lower() in hidden else word[0], text)


def check_size(texts: int) -> None:
    if texts < FEWEST_TEXTS:
        raise EngineError(
            f"Too few texts for LDA to find topics: FECL needs {FEWEST_TEXTS} different ones, "
            f"and its targets have {texts} together. Bring more texts."
        )


def _lda(texts: Sequence[str], topics: int, words: int) -> Words:
    """Whatever the run's seed and the texts' order, so that masked texts are read only once."""
    from gensim.corpora import Dictionary
    from gensim.models import LdaModel
    from gensim.parsing.preprocessing import STOPWORDS

    common = STOPWORDS | _SCRAPS
    documents = [
        [
            w
            for w in _WORD.findall(text[:_CHARACTERS].lower())
            if w.isalnum() and len(w) > 2 and w not in common
        ]
        for text in sorted(set(texts))
    ]
    dictionary = Dictionary(documents)
    dictionary.filter_extremes(no_below=2, no_above=1.0)
    if not len(dictionary):
        return []
    corpus = [dictionary.doc2bow(document) for document in documents]
    model = LdaModel(corpus, topics, dictionary, passes=5, random_state=0, eval_every=None)
    ranked = (model.show_topic(topic, 2 * words + 5) for topic in range(topics))
    return [[word for word, _ in topic if not _NEGATION.fullmatch(word)][:words] for topic in ranked]
