"""The languages that a backbone reads, and the small encoder that suits them."""

from stance_engine.settings import DEFAULT_BACKBONE

MULTILINGUAL_BACKBONE = "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"
ENGLISH_STUDENT = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_STUDENT = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

_ENGLISH = frozenset({"en"})
# By its model card, those in which it learned entailment. It was pretrained on a hundred.
_MULTILINGUAL = _ENGLISH | {
    "ar",
    "bg",
    "de",
    "el",
    "es",
    "fr",
    "hi",
    "ru",
    "sw",
    "th",
    "tr",
    "ur",
    "vi",
    "zh",
}
_KNOWN = {
    DEFAULT_BACKBONE: _ENGLISH,
    "MoritzLaurer/deberta-v3-xsmall-zeroshot-v1.1-all-33": _ENGLISH,
    "google-bert/bert-base-uncased": _ENGLISH,
    MULTILINGUAL_BACKBONE: _MULTILINGUAL,
}


def languages_of(backbone: str) -> frozenset[str] | None:
    """ISO 639-1 codes. None: not known."""
    return _KNOWN.get(backbone)


def student_for(backbone: str) -> str:
    return ENGLISH_STUDENT if languages_of(backbone) == _ENGLISH else MULTILINGUAL_STUDENT
