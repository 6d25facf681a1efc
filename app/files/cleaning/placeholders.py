"""What a platform shows where a text is gone, or is somewhere else."""

import re

_LONGEST = 200
_GONE = re.compile(
    r"\\?\[ ?((comment|post) )?(deleted|removed|unavailable)"
    r"( by (the )?(user|author|reddit|moderators?)\b[^\]]*)? ?\\?\]"
    r"(\([^()\s]*\)\. ?\]|\s+\[View Poll\]\(\S*\))?"
    r"|(this )?(comment|post|message|tweet) (is|was|has been) (deleted|removed|unavailable)"
    r"( by (the |a )?(user|author|moderator|administrator))?\.?",
    re.IGNORECASE,
)
_NOUN = "attachment|file|document|letter|comment|submission|response|correspondence|testimony|statement|pdf"
_THING = (
    r"((my|our|the|attached|enclosed|uploaded|full|public|written) )*"
    rf"(attached|enclosed|(({_NOUN})(s| ?\(s\))? ?)+(#?\d\d?)?)"
)
_ATTACHED = re.compile(
    rf"(please,? )?((see|find|refer to|review) )?{_THING}( ?(is |are )?(attached|enclosed))?"
    rf"( (please find|is|are|for)( {_THING})?)?( below| above)?(,? please)?"
    r"( (?P<whose>(from|of|on behalf of|submitted by) .+))?"
)
# The words that join those of an organisation's name, which are otherwise capitalised.
_JOINING = frozenset({"from", "of", "on", "behalf", "submitted", "by", "the", "and", "for", "&"})
_MORE_THAN_A_NAME = re.compile(
    r"\b(support|oppos|object|against|favou?r|protest|concern|vote|stop)|\b(i|we|no|yes)\b|\w{3}[.!] ",
    re.IGNORECASE,
)


def is_placeholder(text: str) -> bool:
    """Only a text that says nothing else is one: "See attached. I oppose this." is not."""
    return is_gone(text) or is_attached(text)


def is_gone(text: str) -> bool:
    return len(text) <= _LONGEST and _GONE.fullmatch(text) is not None


def is_attached(text: str) -> bool:
    if len(text) > _LONGEST or not re.search("attach|enclos|upload", text, re.IGNORECASE):
        return False
    return all(map(_points_elsewhere, text.split("\n\n")))


def _points_elsewhere(text: str) -> bool:
    text = text[1:-1] if text.startswith(("(", "[")) and text.endswith((")", "]")) else text
    words = re.sub(r"(([\s.,]+|^)thanks?( you)?)?[\s.!:]*$", "", text, flags=re.IGNORECASE).split()
    found = _ATTACHED.fullmatch(" ".join(words).lower())
    if not found or not found["whose"]:
        return bool(found) or not words
    name = words[-len(found["whose"].split()) :]
    is_name = all(word in _JOINING or not word[0].islower() for word in name)
    return is_name and not text.isupper() and not _MORE_THAN_A_NAME.search(" ".join(name))
