"""What people call their columns, and how they spell the stances."""

import re

from stance_engine.question import STANCES


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


# Column names, as `name_key` gives them, the likeliest first.
SURE_TEXT = _words("text fulltext tweettext commenttext posttext messagetext")
LIKELY_TEXT = _words(
    "tweet tweets comment comments texts body content rawcontent message post response reply answer sentence"
    " statement feedback review submission selftext texte texto testo tekst kommentar commentaire comentario"
    " textoriginal textdisplay commentbody postbody reviewbody reviewtext submissionselftext"
)
COLUMN_NAMES = {
    "text": SURE_TEXT + LIKELY_TEXT,
    "label": _words("stance stancelabel label labels goldlabel gold"),
    "id": _words("id idstr tweetid commentid postid statusid messageid responseid textid documentid docid"),
    "target": _words("target stancetarget"),
    "context": _words("context parenttext inreplytotext replytotext"),
    "group": _words("group campaign"),
}
# These mark no row as a header, as a survey's answer may be "Parent".
PARENTS = _words(
    "parentid parentcommentid parentpostid parentmessageid inreplytostatusidstr inreplytostatusid inreplytoid"
    " inreplytotweetid replytostatusid replytomessageid replytomsgid replytoid repliedtoid"
    " referencedtweetsrepliedtoid referencedtweets snippetparentid referencemessageid"
    " recordreplyparenturi postrecordreplyparenturi inreplyto isreplyto replyto parent"
)
_ROLES = {name: role for role, names in COLUMN_NAMES.items() for name in names}

_OFF_TOPIC = _words("offtopic unrelated irrelevant")
# Numbers, yes/no and positive/negative are left out: their meaning differs from one data set to the next.
_SPELLINGS = {
    "favor": "favour favors favours infavor infavour for pro support supports supportive agree agrees",
    "against": "anti con contra oppose opposes opposed opposing disagree disagrees",
    "none": f"neutral neither nostance noopinion {' '.join(_OFF_TOPIC)}",
}
_STANCES = {word: stance for stance in STANCES for word in (stance, *_SPELLINGS[stance].split())}
_MISSING = {"", "-", "–", "—", "?", "na", "n/a", "#n/a", "<na>", "nan", "null", "unlabelled", "unlabeled"}


def name_key(name: str) -> str:
    """`Tweet ID`, `tweet_id` and `tweetId` are one name."""
    return re.sub(r"[\W_]+", "", name[:200].casefold())


def role_of(name: str) -> str | None:
    # "Comments." and "Text!" are things that people write, not what they call a column.
    return None if name.endswith((".", "!")) else _ROLES.get(name_key(name))


def is_machine_made(column: str) -> bool:
    return re.search("pred|model|auto|suggest|gpt|llm|machine", column.lower()) is not None


def spelling(value: str) -> str:
    # Not a question mark: "favor?" is a doubt, not a label.
    return re.sub(r"[\s_-]+", "", value[:40].casefold()).strip(".,;!\"'“”‘’")


def stance_of(value: str) -> str | None:
    return _STANCES.get(spelling(value))


def is_off_topic(value: str) -> bool:
    return spelling(value) in _OFF_TOPIC


def is_missing(value: str) -> bool:
    return value.casefold() in _MISSING
