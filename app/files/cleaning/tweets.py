"""The whole text of a repost or a long tweet, which a record holds beside the one that was cut."""

import ast
import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from app.files.cells import clean
from app.files.columns.vocabulary import name_key

_REPOST = re.compile(r"RT @\w+: ")
_CUT = re.compile(r"(…|\.\.\.)( https?://t\.co/\w+)*$")
_LINKS = re.compile(r"( https?://t\.co/\w+)+$")
_MENTIONS = re.compile(r"(@\w*( |$))*")
_TAIL = 120
# Names, as `name_key` gives them, from the APIs of X and Mastodon, twarc, rtweet and snscrape.
_ANOTHERS = re.compile("quote|repl|user|author|account|parent|context")
_WHOLE = re.compile(".*((retweet|reblog|repost|extended|notetweet).*(text|content)|fulltext|notetweet)")
_HOLDERS = re.compile("retweet(ed)?(status|tweet)?|extendedtweet|notetweet|reblog")
_REPOSTED_ID = re.compile("(referencedtweets)?retweet(ed)?(status|tweet)?id(str)?")
_TEXTS = ("text", "fulltext", "content", "rawcontent")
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

        def places(is_wanted: Callable[[str], object]) -> list[int]:
            return [place for place, key in enumerate(keys) if place != text_place and is_wanted(key)]

        self._others = places(lambda key: not _ANOTHERS.search(key))
        self._named = places(lambda key: _WHOLE.fullmatch(key) and not _ANOTHERS.search(key))
        self._holders = places(_HOLDERS.fullmatch)
        # A boost has no text of its own, and a file may mix tweets that have `text` and `full_text`.
        is_tweet = keys[text_place] in ("text", "fulltext")
        self._instead = places(
            lambda key: key == "reblogcontent" or (is_tweet and key in ("text", "fulltext"))
        )
        self._reposted_ids = places(_REPOSTED_ID.fullmatch)
        self.references = places(lambda key: key == "referencedtweets")
        self.has_references = bool(self.references or self._reposted_ids)
        self.escapes_lines = "referencedtweetsretweetedid" in keys  # twarc-csv writes a line break as \n

    def whole(self, text: str, cells: Sequence[str], reposted: str = "") -> str:
        """The longest text of which this one is the beginning. `reposted` is from another row."""
        text = text or next(filter(None, (cells[place] for place in self._instead)), "")
        if not text:
            return max(self._held(cells), key=len, default="")
        repost, tail = _REPOST.match(text), text[-_TAIL:]
        if not (repost or self._named or self._holders or "…" in tail or "..." in tail):
            return text
        start = text[repost.end() :] if repost else text
        end = max(len(start) - _TAIL, 0)
        cut = _CUT.search(start, end) or _LINKS.search(start, end)
        start = start[: cut.start()].rstrip() if cut else start
        found = [cells[place] for place in (self._others if cut and len(start) >= _TELLING else self._named)]
        found += [*self._held(cells), *((reposted, self.referenced(cells, "retweeted")[1]) if repost else ())]
        key = _comparable(start)
        alike = (one for one in found if (_comparable(one).startswith(key) if key else one.startswith(start)))
        longest = max(alike, key=len, default="") if start else ""
        return longest if longest and (repost or len(_comparable(longest)) > len(key)) else text

    def referenced(self, cells: Sequence[str], kind: str) -> tuple[str, str]:
        """The id and the text of the tweet that this one has "retweeted" or "replied_to", where known."""
        for place in self.references:
            listed = _loaded(cells[place]) if kind in cells[place] else None
            for one in listed if isinstance(listed, list) else ():
                if isinstance(one, dict) and one.get("type") == kind:
                    return str(one.get("id", "")), max(_texts(one), key=len, default="")
        return next((cells[place] for place in self._reposted_ids if kind == "retweeted"), ""), ""

    def _held(self, cells: Sequence[str]) -> Iterator[str]:
        """From the objects that a CSV file holds whole in a cell."""
        return (
            text
            for place in self._holders
            if cells[place][:1] == "{"
            for text in _texts(_loaded(cells[place]))
        )


def _texts(tweet: Any) -> Iterator[str]:
    for name, value in tweet.items() if isinstance(tweet, dict) else ():
        if isinstance(value, str) and name_key(str(name)) in _TEXTS:
            yield clean(value)
        elif name in ("extended_tweet", "note_tweet"):
            yield from _texts(value)


def _comparable(text: str) -> str:
    """Only some fields have entities, a cut may fall within one, and a long reply lacks its opening names."""
    start = text[:1000].replace("&amp;", "&").replace("&lt;", "<").replace("&gt;", ">")
    return re.sub(r"&\w{0,3}$|\ufffd$", "", _MENTIONS.sub("", start, count=1))


def _loaded(cell: str) -> Any:
    """pandas writes a nested field to CSV as Python prints it."""
    for load in (json.loads, ast.literal_eval):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return load(cell)
    return None
