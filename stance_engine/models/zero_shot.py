"""Reads texts with the untrained backbone, each once. Torch is loaded only when a text is really unread."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from stance_engine.backbone import catalogue, hub
from stance_engine.backbone.cache import Cache, Readings, pack_reading
from stance_engine.backbone.hub import Backbone
from stance_engine.errors import EngineError
from stance_engine.long_texts.passages import Passage
from stance_engine.progress import Progress, chunks, part
from stance_engine.question import Example, Question, by_question

if TYPE_CHECKING:
    from stance_engine.models.zero_shot_torch import Scanner


class Reader:
    _second: "Reader | None" = None

    def __init__(self, backbone: Backbone, cache: Cache) -> None:
        self.backbone = backbone
        self.cache = cache

    @cached_property
    def scanner(self) -> "Scanner":
        from stance_engine.models.zero_shot_torch import Scanner

        return Scanner(self.backbone, self.cache)

    @cached_property
    def key(self) -> str:
        """What the cache keeps this backbone's readings under."""
        return catalogue.cache_key(self.backbone.name, self.backbone.revision)

    def second(self, revision: str | None = None) -> "Reader":
        """A reader with the backbone that gives a second opinion, which is downloaded if need be."""
        name = catalogue.second_for(self.backbone.name)
        if name is None:
            raise EngineError(
                f"This model also needs a second backbone, and {self.backbone.name} has none here. "
                "Name it in STANCELAB_SECOND_BACKBONE."
            )
        backbone = hub.download(name, lambda done, total: None, revision)
        if self._second is None or self._second.backbone != backbone:
            self._second = Reader(backbone, self.cache)
        return self._second

    def read(
        self,
        question: Question,
        texts: Sequence[str],
        *,
        keep: bool = False,
        progress: Progress | None = None,
    ) -> Readings:
        """Zero-shot probabilities and features. With `keep`, unread texts leave activations for training."""
        distinct = list(dict.fromkeys(texts))
        known = dict(zip(distinct, self.cache.packed_readings(self.key, question, distinct), strict=True))
        for chunk, own in chunks([text for text in distinct if known[text] is None], progress):
            scan = self.scanner.scan(question, self.passages(question, chunk, own), keep=keep)
            fresh = dict(zip(chunk, map(pack_reading, scan.probabilities, scan.features), strict=True))
            self.cache.put_readings(self.key, question, fresh)
            known |= fresh
        return Readings.unpack([known[text] for text in texts])

    def read_examples(self, examples: Sequence[Example], *, keep: bool = False) -> Readings:
        """Readings of texts that each have their own question."""
        cached = self.cache.readings_of(self.key, examples)
        if cached.found.all():
            return cached
        groups = by_question(examples)
        parts = [self.read(q, [examples[row].text for row in rows], keep=keep) for q, rows in groups.items()]
        order = np.argsort([row for rows in groups.values() for row in rows])
        return Readings(*(np.concatenate(arrays)[order] for arrays in zip(*map(_arrays, parts), strict=True)))

    def passages(
        self, question: Question, texts: Sequence[str], progress: Progress | None = None
    ) -> list[str]:
        """What every model sees of each text: all of it, or the deciding passage of one that is too long."""
        long = self.scanner.too_long(question, list(dict.fromkeys(texts)))
        offsets = self.cache.passage_scores(self.key, question, long) if long else []
        chosen: dict[str, str] = {}
        for index, (text, offset) in enumerate(zip(long, offsets, strict=True)):
            passage = self.cache.passage(self.key, question, text)
            if offset is None or passage is None:
                own = part(progress, index / len(long), (index + 1) / len(long))
                chosen[text] = self._decide(question, text, own)
            else:
                chosen[text] = Passage(passage, tuple(np.frombuffer(offset, "<f8").tolist()))
        return [chosen.get(text, text) for text in texts]

    def _decide(self, question: Question, text: str, progress: Progress | None) -> Passage:
        """Passages' scores are kept, for the next copy of a form letter or the next try at a huge text."""
        key, candidates = self.key, self.scanner.candidates(question, text)
        cached = self.cache.passage_scores(key, question, candidates.texts)
        known = {one: value for one, value in zip(candidates.texts, cached, strict=True) if value}
        for chunk, _ in chunks([one for one in candidates.texts if one not in known], progress):
            logs = np.log(self.scanner.scan(question, chunk).probabilities.clip(1e-30), dtype="<f8")
            fresh = {one: (row - row[2]).tobytes() for one, row in zip(chunk, logs, strict=True)}
            self.cache.put_passage_scores(key, question, fresh)
            known |= fresh
        passage = candidates.decide(
            np.array([np.frombuffer(known[one], "<f8")[:2] for one in candidates.texts])
        )
        self.cache.put_passage(key, question, text, passage)
        self.cache.put_passage_scores(key, question, {text: np.array(passage.offset, "<f8").tobytes()})
        return passage


def _arrays(readings: Readings) -> tuple[np.ndarray, ...]:
    return readings.found, readings.probabilities, readings.features
