"""What is known of a backbone: the languages that it reads, and the none bias and student that suit it."""

from typing import NamedTuple

from stance_engine.backbone import fingerprints, hub
from stance_engine.settings import DEFAULT_BACKBONE

MULTILINGUAL_BACKBONE = "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"
ENGLISH_STUDENT = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_STUDENT = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
NONE_BIAS = -1.0

_ENGLISH = frozenset({"en"})
# By its model card, those in which it learned entailment. It was pretrained on a hundred.
_MULTILINGUAL = _ENGLISH.union(
    ("ar", "bg", "de", "el", "es", "fr", "hi", "ru", "sw", "th", "tr", "ur", "vi", "zh")
)


class _Known(NamedTuple):
    signs: str  # see `fingerprints.of_signs`
    languages: frozenset[str]
    none_bias: float = NONE_BIAS


_KNOWN = {
    DEFAULT_BACKBONE: _Known("cbb06c826d4ea857", _ENGLISH),
    "MoritzLaurer/deberta-v3-xsmall-zeroshot-v1.1-all-33": _Known("80f7afd272e755c0", _ENGLISH),
    "google-bert/bert-base-uncased": _Known("af34b694d45193bd", _ENGLISH),
    # It is slower to see entailment, and would call most texts none.
    MULTILINGUAL_BACKBONE: _Known("5eb6d8d5ad5bb23e", _MULTILINGUAL, -3.0),
}


def _known(backbone: str) -> _Known | None:
    """By its name on the hub or, in a folder, by its weights."""
    if folder := hub.folder_of(backbone):
        signs = fingerprints.of_signs(folder / hub.WEIGHTS)
        return next((known for known in _KNOWN.values() if known.signs == signs), None)
    return _KNOWN.get(backbone)


def languages_of(backbone: str) -> frozenset[str] | None:
    """ISO 639-1 codes. None: not known."""
    return known.languages if (known := _known(backbone)) else None


def none_bias_of(backbone: str) -> float:
    return known.none_bias if (known := _known(backbone)) else NONE_BIAS


def student_for(backbone: str) -> str:
    return ENGLISH_STUDENT if languages_of(backbone) == _ENGLISH else MULTILINGUAL_STUDENT
