"""The runs of words by which two texts are compared, without what copies of one letter or post vary in."""

import hashlib
import re
import unicodedata

# Thai, Lao, Burmese, Khmer, kana and Han, which put no space between words.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
LINKS_AND_NAMES = re.compile(r"https?://[!-~]+|www\.[!-~]+|@[0-9A-Za-z_]+")
_EMOJI = "\u2600-\u27bf\U0001f000-\U0001faff"
# Listed, because `\w` would also cut the vowel signs out of Hindi or Thai.
_PUNCTUATION = r"\s!-/:-@\[-`{-~¡«»¿،؟।\u2000-\u206f\u3000-\u303f\ufe0f"
_TOKEN = re.compile(f"[^{_PUNCTUATION}{UNSPACED}{_EMOJI}]+|[{UNSPACED}{_EMOJI}]")
_NO_SPACES = re.compile(f"[{UNSPACED}]")
REPOST = re.compile(r"(?:rt ?@\w{1,50}:?\s*)+")
GREETING = re.compile(
    r"(?i:dear|to whom|to the|hello|hi|greetings|good (?:morning|day))\b[^,:\n]{0,60}[,:\n]"
)
_SIGNATURE = re.compile(
    r"[.!?\n]\s*(?:(?:best|kind|warm|yours|very|with|many) )?"
    r"(?:sincerely|regards|respectfully|truly|yours|faithfully|best|wishes|signed|thanks|thank you)"
    r"(?: yours| submitted)?[,\n]\s*(?:\S+\s*){0,10}+$"
)
# With fewer words, any one of them may turn the meaning round, and so may a link or an addressee.
_FEWEST_WORDS = 7
# A reply with fewer takes its meaning from what it answers.
_FEWEST_WORDS_TO_STAND_ALONE = 20


def tokens(text: str) -> list[str]:
    """Words. Each emoji is one, and so is each character of a script without spaces."""
    return _TOKEN.findall(text)


def shingles(body: str, context: str = "") -> list[str]:
    text = unicodedata.normalize("NFKC", body).casefold().strip()
    if repost := REPOST.match(text):
        text, context = text[repost.end() :] or text, ""
    words = tokens(LINKS_AND_NAMES.sub(" ", _letter(text)))
    unspaced = 0 if text.isascii() else len(_NO_SPACES.findall(text))
    length = len(words) - unspaced // 2
    if length < _FEWEST_WORDS:
        found = [" ".join(tokens(text)) or text]
    else:
        width = 5 if 2 * unspaced > len(words) else 3
        found = list(map(" ".join, zip(*(words[start:] for start in range(width)), strict=False)))
    if context.strip() and length < _FEWEST_WORDS_TO_STAND_ALONE:
        answered = hashlib.blake2b(context.strip().encode(), digest_size=8).hexdigest()
        return [answered + shingle for shingle in found]
    return found


def _letter(text: str) -> str:
    """Without an English greeting and signature, which weigh too much in a short letter."""
    greeting, signature = GREETING.match(text), _SIGNATURE.search(text, max(len(text) - 150, 0))
    return text[greeting.end() if greeting else 0 : signature.start() if signature else None]
