"""The languages that a backbone reads."""

from stance_engine.settings import DEFAULT_BACKBONE

MULTILINGUAL_BACKBONE = "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"


def languages_of(backbone: str) -> frozenset[str] | None:
    """ISO 639-1 codes. None: the model does not say."""
    return frozenset({"en"}) if backbone == DEFAULT_BACKBONE else None
