"""What a platform shows where a text is gone, or is somewhere else."""

import re

_LONGEST = 200
_GONE = re.compile(
    r"\\?\[ ?(deleted|removed|unavailable)( by (the )?(user|author|reddit|moderators?)\b[^\]]*)? ?\\?\]"
    r"(\([^()\s]*\)\. ?\])?"
    r"|(this )?(comment|post|message|tweet) (is|was|has been) (deleted|removed|unavailable)"
    r"( by (the |a )?(user|author|moderator|administrator))?\.?",
    re.IGNORECASE,
)
_THING = (
    r"((my|our|the|attached|enclosed|uploaded|full|public|written) )*"
    r"(attached|enclosed|((attachment|file|document|letter|comment|submission|pdf)(s| ?\(s\))? ?)+)"
)
_ATTACHED = re.compile(
    rf"(please,? )?((see|find|refer to|review) )?{_THING}( ?(is |are )?(attached|enclosed))?"
    rf"( (please find|is|are|for)( {_THING})?)?(,? please)?"
    r"( (?P<whose>(from|of|on behalf of|submitted by) .+))?"
)
# The words that join those of an organisation's name, which are otherwise capitalised.
_JOINING = frozenset({"from", "of", "on", "behalf", "submitted", "by", "the", "and", "for", "&"})


def is_placeholder(text: str) -> bool:
    """Only a text that says nothing else is one: "See attached. I oppose this." is not."""
    if not text or len(text) > _LONGEST:
        return False
    if _GONE.fullmatch(text):
        return True
    if not re.search("attach|enclos", text, re.IGNORECASE):
        return False
    words = re.sub(r"([\s.,]+thanks?( you)?)?[\s.!:]*$", "", text, flags=re.IGNORECASE).split()
    found = _ATTACHED.fullmatch(" ".join(words).lower())
    if not found or not found["whose"]:
        return bool(found)
    name = words[-len(found["whose"].split()) :]
    is_sentence = text.isupper() or any(word.endswith((".", "!")) and len(word) > 5 for word in name)
    return not is_sentence and all(word in _JOINING or not word[0].islower() for word in name)
