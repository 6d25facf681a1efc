"""HTML and its entities, as plain text.

An HTML parser would take "a<b and c>d" for a tag and the "&copy=1" of a link for an entity. Most texts are
not HTML at all, so only well-formed tags of known names count here, and only entities with their semicolon.
"""

import html
import re
from collections.abc import Sequence
from html.entities import html5

from app.files.cells import clean, with_pairs_joined

_BLOCKS = "p|div|blockquote|pre|ul|ol|dl|table|h1|h2|h3|h4|h5|h6|hr|section|article|figure|center"
_LINES = "li|tr|dt|dd|figcaption"
_CELLS = "td|th"
_INLINE = (
    "a|span|b|i|u|s|em|strong|del|ins|strike|code|sub|sup|small|big|font|mark|abbr|cite|q|tt|wbr|img"
    "|html|head|meta|body|thead|tbody|tfoot|colgroup|col|o:p"
)
_NAMES = f"br|{_BLOCKS}|{_LINES}|{_CELLS}|{_INLINE}"
_VALUE = r"""(?:"[^"<]*+"|'[^'<]*+'|[^\s"'<>]++)"""
_ATTRIBUTES = rf"(?:\s++(?:[\w:-]++\s*+=\s*+{_VALUE}|data-[\w-]++|download|hidden|nowrap|noshade))*+\s*+/?"
_TAG = re.compile(rf"<(/?)({_NAMES}){_ATTRIBUTES}>", re.IGNORECASE)
# Hacker News never closes a paragraph. Between spaces, a <p> is more likely to be talked about.
_SURE = re.compile(rf"<br{_ATTRIBUTES}>|(?<!\s)<(?:p|div){_ATTRIBUTES}>", re.IGNORECASE)
_EMPHASIS = frozenset({"b", "i", "u", "s", "em", "strong"})
_ESCAPED = re.compile(r"&lt;(p|div)\b.*&lt;(/\w+|br ?/?)&gt;", re.DOTALL)
# Word leaves these in whatever is pasted from it.
_UNSEEN = re.compile(
    r"<!--[^<>]*+>|<!doctype[^<>]*+>|<(style|script|title)[^<>]*+>(?:<!--)?[^<]*+</\1>", re.IGNORECASE
)
_ALT = re.compile(r'\salt="([^"]*)"')
# These marks stand for tags until the space around them is settled. No text shows any of them.
_BREAK, _LINE, _PARAGRAPH, _QUOTE = "\r", "\0", "\ufeff", "\x1e"
_MARKS = {
    name: mark
    for names, mark in (("br", _BREAK), (_BLOCKS, _PARAGRAPH), (_LINES, _LINE), (_CELLS, " "))
    for name in names.split("|")
}
_GAP = re.compile(r"[\s\0\ufeff]+")
# Reddit and some dockets escape twice. A second "&amp;", "&lt;" or "&gt;" is left, as someone typed it.
_ENTITY = re.compile(r"&(?:amp;(?!amp;|lt;|gt;))?(#\d{1,7};|#[xX][\da-fA-F]{1,6};|[A-Za-z][A-Za-z\d]{1,31};)")
_SPACES = {"\xa0": " ", "\u200b": "", "\ufeff": "", "\r": ""}


def are_html(texts: Sequence[str]) -> bool:
    """Whether a site wrote these as HTML. One text of many with "<b>this</b>" in it was typed so."""
    marked = [text for text in texts if plain(text) != text]
    return (
        len(marked) > 1
        or 2 * len(marked) > len(texts)
        or any(plain(one, typed=True) != one for one in marked)
    )


def plain(text: str, *, typed: bool = False) -> str:
    """The text as a browser would show it. If it may have been `typed`, mere emphasis is no markup."""
    shown = clean(html.unescape(text)) if _ESCAPED.fullmatch(text) else text
    # People write "the <b> tag" too, and end their sarcasm with "</s>".
    tags = {(closes, name.lower()) for closes, name in _TAG.findall(shown)} if "<" in shown else set()
    paired = {name for closes, name in tags if closes and ("", name) in tags}
    is_html = bool(tags and (_SURE.search(shown) or (paired - _EMPHASIS if typed else paired)))
    if is_html:
        shown = _TAG.sub(lambda tag: _marked(tag, paired), _UNSEEN.sub("", shown))
    shown = _ENTITY.sub(_character, shown) if "&" in shown else shown
    if shown == text:
        return text
    shown = with_pairs_joined(shown)
    return clean(_GAP.sub(_space, shown) if is_html else shown)


def _marked(tag: re.Match[str], paired: set[str]) -> str:
    """What is struck out or quoted is not the author's view, so it keeps a sign, as Markdown has it."""
    closes, name = tag[1], tag[2].lower()
    if name in ("s", "del", "strike"):
        return "~~" if name in paired else tag[0]
    if name == "blockquote" and not closes:
        return _PARAGRAPH + _QUOTE
    if name == "img" and (alt := _ALT.search(tag[0])):
        return alt[1]  # often an emoji
    return _MARKS.get(name, "")


def _character(entity: re.Match[str]) -> str:
    name = entity[1]
    if name.startswith("#"):
        code = int(name[2:-1], 16) if name[1] in "xX" else int(name[1:-1])
        character = chr(code) if 0xD800 <= code <= 0xDFFF else html.unescape(f"&{name}")
    elif name in html5:
        character = html5[name]
    else:
        return entity[0].replace("&amp;", "&")
    return _SPACES.get(character, character)


def _space(gap: re.Match[str]) -> str:
    """A run of white space and marks, as at most one empty line."""
    found = gap[0]
    breaks = max(found.count(_BREAK), _LINE in found, 2 * (_PARAGRAPH in found))
    return ("\n" * min(breaks or found.count("\n"), 2) or " ") + "> " * (_QUOTE in found)
