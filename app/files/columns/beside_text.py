"""The columns that complete a text: its title, and the id of the post that it answers."""

import re
from statistics import median

from app.files.cleaning.placeholders import is_attached, is_gone
from app.files.columns.vocabulary import PARENTS, is_missing, name_key
from app.files.table import Table

# These match names as `name_key` gives them.
_TITLE = re.compile("(post|review|submission|article)?(title|headline|subject)")
_BODY = re.compile(
    "(post|review|submission|article)?(selftext|text|body|content|description)|message|post|review"
)
# The title beside a comment is that of the thread, the video or the filing.
_OF_COMMENTS = ("parentid", "linkid", "commentid", "videoid", "docketid", "documentid")
_FILING = re.compile(
    r"\b(comments?|submissions?|submitted|anonymous)\b|^(letter|response)s? from", re.IGNORECASE
)
_WORD = re.compile(r"[\u3040-\u9fff]{1,2}|\S+")


def is_title(column: str) -> bool:
    return _TITLE.fullmatch(_last(column)) is not None


def is_blank(part: str) -> bool:
    """R writes an empty cell as NA, and scrapers of Reddit give every comment the title "Comment"."""
    return is_missing(part) or part == "Comment"


def titles(table: Table, text: str, free: list[str]) -> tuple[str, ...]:
    """The column, if any, in which the author of each text gave it a title."""
    beside = [column for column in free if _holder(column) == _holder(text)]
    title, name = next(filter(is_title, beside), None), _last(text)
    if title is None:
        return ()
    if name.endswith("selftext"):
        return (title,)
    # An export has a row once for each target.
    pairs = {
        one for one in zip(_cells(table, title), _cells(table, text), strict=True) if not is_blank(one[0])
    }
    given, bodies = [one for one, _ in pairs], [one for _, one in pairs]
    if posts := [column for column in beside if _last(column) == "selftext"]:
        # In a dump of both, a post has no `body`, and a comment no title.
        return () if any(bodies) else (title, posts[0])
    marks = [place for place, column in enumerate(table.columns) if _last(column) in _OF_COMMENTS]
    titled = [cells for cells in table.sample if not is_blank(cells[table.columns.index(title)])]
    if (
        any(not is_missing(cells[place]) for cells in titled for place in marks)
        or any(map(is_attached, bodies))
        or 2 * sum(bool(_FILING.search(one)) for one in given) >= len(given)
        or len(set(given)) <= 0.8 * len(given)
    ):
        return ()
    # A person's name or job is shorter than a title, and a row that has nothing else has no such thing.
    are_long = median(len(_WORD.findall(one)) for one in given) >= 3
    stand_alone = any(is_missing(body) or is_gone(body) for body in bodies)
    is_own = (
        (are_long or stand_alone)
        if _BODY.fullmatch(name)
        else (name == "comment" and are_long and stand_alone)
    )
    return (title,) if is_own else ()


def parent(table: Table, text: str, row_id: str, free: list[str]) -> str:
    """The likeliest column of parents' ids. A survey's `parent` holds answers, and those are no ids."""
    keys = {
        column: _last(column) if _holder(column) == _holder(text) else name_key(column) for column in free
    }
    for column in sorted(
        (one for one in free if keys[one] in PARENTS), key=lambda one: PARENTS.index(keys[one])
    ):
        if not (own := own_ids(table, column, row_id)):
            continue
        if keys[column].endswith(("id", "idstr", "tweets", "uri")):
            return column
        cells = _cells(table, column)
        given = {cell.removesuffix(".0") for cell in cells if not is_missing(cell)}
        has_roots = any(map(is_missing, cells)) or not all(map(str.isdecimal, given))
        is_known = 2 * len(given.intersection(_cells(table, own))) > len(given)
        if (has_roots and is_known) or any(
            re.fullmatch(r"t[13]_\w+|(?=.*\d)[\w.-]{6,}", cell) for cell in given
        ):
            return column
    return ""


def own_ids(table: Table, parent: str, row_id: str) -> str:
    """The column whose cells the `parent` column repeats: the ids beside it, Bluesky's uri, or `row_id`."""
    if _last(parent) == "uri":
        return next((column for column in ("uri", "post.uri") if column in table.columns), row_id)
    beside = (f"{_holder(parent)}.{name}" for name in ("id_str", "id") if _last(parent) != "id")
    return next((column for column in beside if column in table.columns), row_id)


def _holder(column: str) -> str:
    return column.rpartition(".")[0]


def _last(column: str) -> str:
    return name_key(column.rpartition(".")[2])


def _cells(table: Table, column: str) -> list[str]:
    place = table.columns.index(column)
    return [cells[place] for cells in table.sample]
