"""The whole text of a repost or a long tweet, which a record holds beside the one that was cut."""

import json
import re
from collections.abc import Sequence
from typing import Any

from app.files.cells import clean
from app.files.columns.vocabulary import name_key

_REPOST = re.compile(r"RT @\w+: ")
_CUT = re.compile(r"(…|\.\.\.)( https?://t\.co/\w+)*$")
_LINKS = re.compile(r"( https?://t\.co/\w+)+$")
_MENTIONS = re.compile(r"(@\w+ )*")
_TAIL = 120
# Names, as `name_key` gives them, from the APIs of X and Mastodon, twarc, rtweet and snscrape.
_WHOLE = re.compile(
    r"(?!.*(quote|repl|user|author|account))"
    r".*((retweet|reblog|repost|extended|notetweet).*(text|content)|fulltext|notetweet)"
)
_REFERENCES = "referencedtweets"
# So much of a cut text is taken to identify it in a column of any name.
_TELLING = 60


def is_cut(text: str) -> bool:
    """By the platform, that is. People end their own texts in dots too."""
    cut = _CUT.search(text[-_TAIL:])
    return bool(cut and cut[1] == "…" and (cut[2] or _REPOST.match(text)))


class Tweets:
    """Reads the rows of one table."""

    def __init__(self, columns: Sequence[str], text_place: int) -> None:
        keys = [name_key(column) for column in columns]
        self._others = [place for place in range(len(columns)) if place != text_place]
        self._named = [place for place in self._others if _WHOLE.fullmatch(keys[place])]
        self._boosts = [place for place in self._named if keys[place] == "reblogcontent"]
        self.references = [place for place in self._others if keys[place] == _REFERENCES]
        self._reposted_ids = [
            place for place in self._others if re.fullmatch(f"{_REFERENCES}retweetedid", keys[place])
        ]
        self.has_references = bool(self.references or self._reposted_ids)

    def whole(self, text: str, cells: Sequence[str], reposted: str = "") -> str:
        """The longest text of which this one is the beginning. `reposted` is from another row."""
        if not text:
            return next((cells[place] for place in self._boosts), "")
        repost = _REPOST.match(text)
        if not (repost or self._named or "…" in text[-_TAIL:] or "..." in text[-_TAIL:]):
            return text
        start = text[repost.end() :] if repost else text
        cut = _CUT.search(start, max(len(start) - _TAIL, 0)) or _LINKS.search(
            start, max(len(start) - _TAIL, 0)
        )
        start = start[: cut.start()].rstrip() if cut else start
        places = self._others if cut and len(start) >= _TELLING else self._named
        found = [cells[place] for place in places]
        if repost:
            found += [reposted, self.referenced(cells, "retweeted")[1]]
        key = _comparable(start)
        longest = max((one for one in found if key and _comparable(one).startswith(key)), key=len, default="")
        return longest if longest and (repost or len(_comparable(longest)) > len(key)) else text

    def referenced(self, cells: Sequence[str], kind: str) -> tuple[str, str]:
        """The id and the text of the tweet that this one has "retweeted" or "replied_to", where known."""
        for place in self.references:
            for one in _objects(cells[place]) if kind in cells[place] else ():
                if one.get("type") == kind:
                    note = one.get("note_tweet")
                    text = (isinstance(note, dict) and note.get("text")) or one.get("text") or ""
                    return str(one.get("id", "")), clean(str(text))
        return next((cells[place] for place in self._reposted_ids if kind == "retweeted"), ""), ""


def _comparable(text: str) -> str:
    """Only some fields have entities, a cut may fall within one, and a long reply lacks its opening names."""
    start = text[:1000].replace("&amp;", "&").replace("&lt;", "<").replace("&gt;", ">")
    return re.sub(r"&\w{0,3}$|\ufffd$", "", _MENTIONS.sub("", start, count=1))


def _objects(cell: str) -> list[dict[str, Any]]:
    try:
        found = json.loads(cell)
    except (ValueError, RecursionError):
        return []
    return [one for one in found if isinstance(one, dict)] if isinstance(found, list) else []
