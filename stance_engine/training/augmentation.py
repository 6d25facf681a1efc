"""The changes to a text that can stand in for STCC's target mask (the paper's Table 3).

Each is seeded by the text, so that the trunk reads a changed text once, whatever the round or the run.
"""

import re
import zlib
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np
import torch
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from torch.nn import functional

from stance_engine import settings
from stance_engine.backbone import hub
from stance_engine.backbone.cache import Cache
from stance_engine.backbone.device import best_device, has_bfloat16
from stance_engine.backbone.trunk import Trunk
from stance_engine.models.zero_shot import Reader
from stance_engine.question import Example
from stance_engine.settings import Augmentation

# Of a text's words, as Wei and Zou (2019) advise.
SHARE = 0.1
# Vocabularies list the commoner tokens first, and the rare ones' vectors are poorly placed.
COMMON_TOKENS = 30_000
SIMILAR = 0.45
_PLAIN_WORD = re.compile(r"(?<![#@\w'’])[A-Za-z]{4,}(?![\w'’])")

BATCH = 32
LONGEST_TOKENS = 512


def augment(reader: Reader, kind: Augmentation, examples: Sequence[Example]) -> dict[Example, Example]:
    """Each example's changed form. Of a long text, that is of its deciding passage."""
    if not examples:
        return {}
    texts = [reader.passages(example.question, [example.text])[0] for example in examples]
    if kind == "translation":
        changed = back_translate(reader.cache, texts)
    elif kind == "synonyms":
        thesaurus = _Thesaurus.of(reader.scanner.trunk)
        changed = [thesaurus.reword(text) for text in texts]
    else:
        changed = [delete_words(text) for text in texts]
    return {example: replace(example, text=text) for example, text in zip(examples, changed, strict=True)}


def delete_words(text: str) -> str:
    words = text.split()
    if len(words) < 2:
        return text
    gone = set(_random(text).permutation(len(words))[: _how_many(text)].tolist())
    return " ".join(word for place, word in enumerate(words) if place not in gone)


def _random(text: str) -> np.random.Generator:
    return np.random.default_rng(zlib.crc32(text.encode("utf-8", "replace")))


def _how_many(text: str) -> int:
    return max(1, round(SHARE * len(text.split())))


class _Thesaurus:
    """A word's synonym is its nearest neighbour of another stem among the backbone's word vectors."""

    def __init__(self, trunk: Trunk) -> None:
        self._words = trunk.tokens.whole_words(COMMON_TOKENS)
        self._places = {word: place for place, word in enumerate(self._words)}
        self._listed = list(self._words)
        vectors = trunk.encoder.embeddings.words[list(self._words.values())].float().cpu()
        self._vectors = functional.normalize(vectors - vectors.mean(0))
        self._found: dict[str, str | None] = {}

    @staticmethod
    @lru_cache(maxsize=1)
    def of(trunk: Trunk) -> "_Thesaurus":
        return _Thesaurus(trunk)

    def reword(self, text: str) -> str:
        words = [word for word in _PLAIN_WORD.finditer(text) if word[0].lower() not in ENGLISH_STOP_WORDS]
        swaps: dict[int, str] = {}
        for index in _random(text).permutation(len(words)):
            if len(swaps) < _how_many(text) and (synonym := self._synonym(words[index][0].lower())):
                swaps[words[index].start()] = synonym
        return _PLAIN_WORD.sub(lambda word: swaps.get(word.start(), word[0]), text)

    def _synonym(self, word: str) -> str | None:
        if word in self._places and word not in self._found:
            likeness = self._vectors @ self._vectors[self._places[word]]
            nearest = torch.topk(likeness, min(12, len(likeness)))
            others = (self._listed[place] for place in nearest.indices[nearest.values > SIMILAR].tolist())
            # Another form of the word changes nothing, and "un" + word reverses it.
            stem = word[: max(3, len(word) - 4)]
            self._found[word] = next((o for o in others if stem not in o and o not in word), None)
        return self._found.get(word)


@torch.no_grad()
def back_translate(cache: Cache, texts: Sequence[str]) -> list[str]:
    """From English to German and back, by a model on this machine."""
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer  # slow to import, and seldom needed

    found = hub.download(settings.TRANSLATOR, lambda done, total: None)
    known = dict(zip(texts, cache.translations(found.revision, texts), strict=True))
    missing = sorted((text for text, value in known.items() if value is None), key=len)
    if missing:
        device = best_device()
        kind = torch.bfloat16 if has_bfloat16(device) else torch.float32
        tokenizer = AutoTokenizer.from_pretrained(found.path)
        model = AutoModelForSeq2SeqLM.from_pretrained(found.path, dtype=kind).to(device)
        for start in range(0, len(missing), BATCH):
            changed = batch = missing[start : start + BATCH]
            for way in ("English to German", "German to English"):
                asked = [f"Translate {way}: {text}" for text in changed]
                tokens = tokenizer(
                    asked, padding=True, truncation=True, max_length=LONGEST_TOKENS, return_tensors="pt"
                ).to(device)
                longest = min(LONGEST_TOKENS, round(1.3 * tokens["input_ids"].shape[1]))
                answers = model.generate(**tokens, max_new_tokens=longest, do_sample=False)
                changed = tokenizer.batch_decode(answers, skip_special_tokens=True)
            fresh = dict(zip(batch, changed, strict=True))
            cache.put_translations(found.revision, fresh)
            known |= fresh
    return [known[text] or text for text in texts]
