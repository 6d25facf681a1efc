"""What the backbone has already worked out about a text, kept on disk within a budget."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import numpy as np

from stance_engine.backbone.store import Shelf, Store
from stance_engine.question import Example, Question

# Raise this when the meaning or the layout of a stored value changes. Older values then age out.
FORMAT = 2
# Activations are some twenty times as large as a reading and take no longer to make again.
ACTIVATION_WORTH, READING_WORTH = 0, 1


@dataclass(frozen=True)
class Readings:
    """Zero-shot probabilities `[n, 3]` and features `[n, d]`; zeros where not `found`; d = 0 if none is."""

    found: np.ndarray
    probabilities: np.ndarray
    features: np.ndarray

    @classmethod
    def unpack(cls, packed: Sequence[bytes | None]) -> "Readings":
        found = np.array([value is not None for value in packed], dtype=bool)
        values = [value for value in packed if value is not None]
        probabilities = np.zeros((len(packed), 3), np.float32)
        features = np.zeros((len(packed), (len(values[0]) - 12) // 2 if values else 0), np.float32)
        if values:
            rows = np.frombuffer(b"".join(values), np.uint8).reshape(len(values), -1)
            probabilities[found] = rows[:, :12].view("<f4")
            features[found] = rows[:, 12:].view("<f2")
        return cls(found, probabilities, features)


def pack_reading(probabilities: np.ndarray, features: np.ndarray) -> bytes:
    return probabilities.astype("<f4").tobytes() + features.astype("<f2").tobytes()


class Cache:
    """Safe for several threads and processes at once. Whatever is damaged or deleted is just a miss."""

    def __init__(self, folder: Path, budget_bytes: int, shared: Shelf | None = None) -> None:
        """With a `shared` store, only activations stay in the folder."""
        self._own = Store(Path(folder) / "cache.sqlite", budget_bytes)
        self._store: Shelf = shared or self._own

    def take_damage(self) -> bool:
        """Whether any process has found the cache damaged since this was last asked."""
        return self._own.take_damage()

    def readings(self, revision: str, question: Question, texts: Sequence[str]) -> Readings:
        return Readings.unpack(self.packed_readings(revision, question, texts))

    def readings_of(self, revision: str, examples: Sequence[Example]) -> Readings:
        """For texts that each have their own question."""
        keys = _reading_keys(revision, examples)
        found = self._store.get(keys)
        return Readings.unpack([found.get(key) for key in keys])

    def holds(self, revision: str, examples: Sequence[Example]) -> list[bool]:
        """Which have a reading. Much quicker than fetching them."""
        keys = _reading_keys(revision, examples)
        present = self._store.present(keys)
        return [key in present for key in keys]

    def packed_readings(self, revision: str, question: Question, texts: Sequence[str]) -> list[bytes | None]:
        return self._get(_subject("reading", revision, question), texts)

    def put_readings(self, revision: str, question: Question, packed: Mapping[str, bytes]) -> None:
        self._put(_subject("reading", revision, question), packed, READING_WORTH)

    def passage(self, revision: str, question: Question, text: str) -> str | None:
        """The passage that decided a long text's reading."""
        [value] = self._get(_subject("passage", revision, question), [text])
        return None if value is None else value.decode("utf-8", "surrogatepass")

    def put_passage(self, revision: str, question: Question, text: str, passage: str) -> None:
        self._put(_subject("passage", revision, question), {text: _bytes(passage)}, READING_WORTH)

    def passage_scores(self, revision: str, question: Question, texts: Sequence[str]) -> list[bytes | None]:
        """Three logits: a passage's own, or what the rest of a long text adds to its deciding passage's."""
        return self._get(_subject("passage scores", revision, question), texts)

    def put_passage_scores(self, revision: str, question: Question, scores: Mapping[str, bytes]) -> None:
        self._put(_subject("passage scores", revision, question), scores, READING_WORTH)

    def activations(self, revision: str, view: str, passages: Sequence[str]) -> list[bytes | None]:
        """The trunk's output. `view` names all else that it depends on: the hypotheses and the depth."""
        return self._get(("activations", revision, view), passages, self._own)

    def put_activations(self, revision: str, view: str, activations: Mapping[str, bytes]) -> None:
        self._put(("activations", revision, view), activations, ACTIVATION_WORTH)

    def translations(self, revision: str, texts: Sequence[str]) -> list[str | None]:
        values = self._get(("translation", revision), texts)
        return [None if value is None else value.decode("utf-8", "surrogatepass") for value in values]

    def put_translations(self, revision: str, translations: Mapping[str, str]) -> None:
        self._put(("translation", revision), {t: _bytes(v) for t, v in translations.items()}, READING_WORTH)

    def _get(
        self, subject: tuple[str, ...], texts: Sequence[str], store: Shelf | None = None
    ) -> list[bytes | None]:
        keys = _keys(subject, texts)
        found = (store or self._store).get(keys)
        return [found.get(key) for key in keys]

    def _put(self, subject: tuple[str, ...], values: Mapping[str, bytes], worth: int) -> None:
        store = self._own if worth == ACTIVATION_WORTH else self._store
        store.put(dict(zip(_keys(subject, list(values)), values.values(), strict=True)), worth)


def _subject(kind: str, revision: str, question: Question) -> tuple[str, ...]:
    return (kind, revision, question.target, *question.hypotheses)


def _reading_keys(revision: str, examples: Sequence[Example]) -> list[bytes]:
    runs = groupby(examples, key=lambda example: example.question)
    return [k for q, some in runs for k in _keys(_subject("reading", revision, q), [e.text for e in some])]


def _keys(subject: tuple[str, ...], texts: Sequence[str]) -> list[bytes]:
    prefix = hashlib.sha256(_bytes(repr((FORMAT, *subject)))).digest()
    return [hashlib.sha256(prefix + _bytes(text)).digest()[:16] for text in texts]


def _bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")
