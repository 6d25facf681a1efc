"""Which language a text is in, by Compact Language Detector 2, which needs no download."""

import re

import pycld2

from stance_engine.text.shingles import LINKS_AND_NAMES, UNSPACED

UNKNOWN = "unknown"
_CHARACTERS_READ = 1500
_FEWEST_WORDS = 4
# A hashtag is often English, whatever the text is.
_NOT_READ = re.compile(r"#[0-9A-Za-z_]+|^RT\b")
_DENSE = re.compile(f"[{UNSPACED}\uac00-\ud7af]")
# CLD2's codes that ISO 639 has withdrawn, or that name only a script.
_CODES = {"iw": "he", "jw": "jv", "zh-Hant": "zh", "un": UNKNOWN}
_NAMES = {
    _CODES.get(code, code): name.replace("_", " ").title()
    for name, code in pycld2.LANGUAGES
    if name in pycld2.DETECTED_LANGUAGES and not name.startswith("X_") and code != "zh-Hant"
}


def language_of(body: str) -> str:
    """An ISO 639 code, of two letters where there is one. A text that is too short to tell is `UNKNOWN`."""
    text = _NOT_READ.sub(" ", LINKS_AND_NAMES.sub(" ", body[:_CHARACTERS_READ]))
    if not text.isprintable():  # CLD2 refuses control characters
        text = " ".join(filter(str.isprintable, text.split()))
    if len(text.split(maxsplit=_FEWEST_WORDS)) < _FEWEST_WORDS and len(_DENSE.findall(text)) < _FEWEST_WORDS:
        return UNKNOWN
    reliable, _, ((_, code, *_), *_) = pycld2.detect(text, isPlainText=True)
    code = _CODES.get(code, code)
    return code if reliable and code in _NAMES else UNKNOWN


def name_of(code: str) -> str:
    return _NAMES.get(code, code)


def code_of(said: str) -> str | None:
    """From a code or an English name, in any letter case."""
    known = {name.casefold(): code for code, name in _NAMES.items()} | {c: c for c in (*_NAMES, UNKNOWN)}
    return known.get(said.strip().casefold())
