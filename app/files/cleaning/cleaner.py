"""A row's text and context, as the analyst and the model will read them."""

import re
from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from functools import partial
from typing import NamedTuple

from app.files import limits
from app.files.cells import Row
from app.files.cleaning.markup import are_html, plain
from app.files.cleaning.placeholders import is_attached, is_placeholder
from app.files.cleaning.tweets import Tweets, is_cut
from app.files.columns.beside_text import is_blank, is_title, own_ids
from app.files.columns.mapping import Mapping
from app.files.columns.vocabulary import is_missing
from app.files.exports.own_columns import TEXT
from app.files.table import Table

# Every reply stores its own copy of its parent.
_PARENT_CHARACTERS = 5000
# Reddit numbers its comments (t1) and its posts (t3) apart, so one id may stand for one of each.
_REDDIT_ID = re.compile(r"(t[13])_(\w+)")
# A column of numbers with gaps comes out of pandas and R as decimals.
_DECIMAL = re.compile(r"(\d{1,15})\.0")


class Note(Enum):
    """What was done to a row, or found in it."""

    WHOLE = auto()
    STILL_CUT = auto()
    MARKUP = auto()
    JOINED = auto()
    PLACEHOLDER = auto()
    PARENT = auto()
    NO_PARENT = auto()


class Cleaned(NamedTuple):
    text: str
    context: str
    notes: tuple[Note, ...]


class Cleaner:
    """Reads the rows of one table. If they refer to each other, making it takes two passes over `rows`."""

    def __init__(self, table: Table, mapping: Mapping, rows: Callable[[], Iterator[Row]]) -> None:
        self._where = table.where
        places = {name: place for place, name in enumerate(table.columns)}
        ids = own_ids(table, mapping.parent or "", mapping.id or "")
        self._text, self._id, self._context, self._parent = (
            places.get(name or "") for name in (mapping.text, ids, mapping.context, mapping.parent)
        )
        # Some files give a post with no parent the parent 0, and others number their posts from 0.
        has_blanks = self._parent is not None and any(not cells[self._parent] for cells in table.sample)
        self._roots = ("root", "None") if has_blanks else ("root", "None", "0")
        self._joins_titles = all(map(is_title, mapping.joined or ()))
        self._joined = [places[name] for name in mapping.joined or ()]
        read = [place for place in (self._text, self._context, *self._joined) if place is not None]
        sample = [cells[place] for cells in table.sample for place in read if cells[place]]
        self._plain = partial(plain, typed=not are_html(sample))
        self._finds_placeholders = mapping.clean
        # An export of ours says what was read, and its tasks hold just that. Cleaning twice could change it.
        self._cleans = (
            mapping.clean and mapping.text != TEXT and not (table.annotated and table.annotated.reserved)
        )
        as_exported = self._cleans and mapping.text == "text" and not self._joined
        self._read_before = places.get(TEXT) if as_exported else None
        self._tweets = Tweets(table.columns, self._text or 0)
        self._follows_tweets = self._cleans and self._tweets.has_references
        self._referred: dict[str, str] = {}
        if self._id is not None and (self._parent is not None or self._follows_tweets):
            self._referred = self._gather(rows)

    def read(self, line: int, cells: Sequence[str]) -> Cleaned:
        if self._text is None:
            return Cleaned("", "", ())
        notes: list[Note] = []
        text = self._text_of(cells, notes)
        if len(text) > limits.TEXT_CHARACTERS:
            raise limits.text_too_long(self._where(line))
        if self._finds_placeholders and is_placeholder(text):
            notes.append(Note.PLACEHOLDER)
        context = "" if self._context is None else cells[self._context]
        if context and self._cleans:
            context = self._plain(context)
        elif not context and text and Note.PLACEHOLDER not in notes:
            parent, given = self._parent_of(cells)
            context = _as_context(self._plain(given) or self._referred.get(parent, ""))
            if parent:
                notes.append(Note.PARENT if context else Note.NO_PARENT)
        return Cleaned(text, context, tuple(notes))

    def _text_of(self, cells: Sequence[str], notes: list[Note]) -> str:
        text = given = "" if self._text is None else cells[self._text]
        if self._cleans:
            reposted = self._referred.get(self._reposted(cells), "") if self._referred else ""
            if (whole := self._tweets.whole(text, cells, reposted)) != text:
                notes.append(Note.WHOLE)
            if is_cut(whole):
                notes.append(Note.STILL_CUT)
            text = self._plain(whole.replace("\\n", "\n") if self._tweets.escapes_lines else whole)
            if text != whole:
                notes.append(Note.MARKUP)
        if self._read_before is not None and (before := cells[self._read_before]):
            # Unless someone has edited the text since, perhaps to take a name out.
            is_same = any(f"\n\n{before}".endswith(f"\n\n{one}") for one in (text, given, plain(given)))
            if is_same or is_blank(text) or is_placeholder(text):
                notes[:] = notes * (before != given)
                return before
        # A title stands in for a body that was removed, but says too little of one that was attached.
        if not self._joined or (self._cleans and self._joins_titles and is_attached(text)):
            return text
        parts = [self._plain(cells[place]) if self._cleans else cells[place] for place in self._joined]
        said = [
            part for part in (*parts, text) if not (is_blank(part) or (self._cleans and is_placeholder(part)))
        ]
        # Some sites make a title of the body's beginning.
        said = [part for part, after in zip(said, [*said[1:], ""], strict=False) if not _begins(after, part)]
        if (joined := "\n\n".join(said) or text) != text:
            notes.append(Note.JOINED)
        return joined

    def _reposted(self, cells: Sequence[str]) -> str:
        return _whole_number(self._tweets.referenced(cells, "retweeted")[0]) if self._follows_tweets else ""

    def _parent_of(self, cells: Sequence[str]) -> tuple[str, str]:
        """The parent's id, and its text if the row itself holds that."""
        if self._parent is None:
            return "", ""
        if self._parent in self._tweets.references:
            return self._tweets.referenced(cells, "replied_to")
        parent = _whole_number(cells[self._parent])
        is_own = self._id is not None and parent == cells[self._id]
        return "" if is_own or is_missing(parent) or parent in self._roots else parent, ""

    def _gather(self, rows: Callable[[], Iterator[Row]]) -> dict[str, str]:
        """The texts of the rows that others refer to. An id that two texts share gives none."""
        assert self._id is not None
        wanted = {
            one for _, cells in rows() for one in (self._parent_of(cells)[0], self._reposted(cells))
        } - {""}
        found: dict[str, str] = {}
        for _, cells in rows() if wanted else ():
            own = _whole_number(cells[self._id])
            kind = "t1" if self._parent_of(cells)[0] else "t3"
            reddit = _REDDIT_ID.fullmatch(own)
            for name in wanted.intersection((own, reddit[2] if reddit else f"{kind}_{own}")):
                text = self._text_of(cells, [])
                if found.setdefault(name, text) != text:
                    found[name] = ""
        return found


def _whole_number(cell: str) -> str:
    return found[1] if (found := _DECIMAL.fullmatch(cell)) else cell


def _begins(text: str, title: str) -> bool:
    """A short title such as "No" may begin its body by chance."""
    start = title.rstrip(".…")
    return text == title or (len(start) >= 30 and text.startswith(start))


def _as_context(parent: str) -> str:
    if len(parent) > _PARENT_CHARACTERS:
        return parent[:_PARENT_CHARACTERS] + "…"
    return "" if is_placeholder(parent) else parent
