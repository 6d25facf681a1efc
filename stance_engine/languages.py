"""The languages that a backbone reads, and the small encoder that suits them."""

from stance_engine.settings import DEFAULT_BACKBONE

MULTILINGUAL_BACKBONE = "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"
ENGLISH_STUDENT = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_STUDENT = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

_ENGLISH = frozenset({"en"})
# By its model card: the 27 that it learned entailment in, and three more that it was scored on.
_MULTILINGUAL = _ENGLISH | {
    *("ar", "bn", "de", "es", "fa", "fr", "he", "hi", "id", "it", "ja", "ko", "mr", "nl", "pl"),
    *("ps", "pt", "ru", "sv", "sw", "ta", "tr", "uk", "ur", "vi", "zh", "bg", "el", "th"),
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
