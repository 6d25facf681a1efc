"""The columns that complete a text: its title, and the id of the post that it answers."""

import re

from app.files.columns.vocabulary import PARENTS, TITLES, is_missing, name_key
from app.files.table import Table

# The title beside a comment or a reply is that of the video, the thread or the docket.
_BODIES = ("selftext", "text", "body", "content", "description", "message", "post", "review", "reviewtext")
_OF_COMMENTS = ("parentid", "linkid", "commentid", "docketid", "videoid")
_FILING = re.compile(
    r"re: |anonymous|(\w+ )?(comment|submission|letter|response)s? (from |on |by |of |submitted|#|no\b|\d)",
    re.IGNORECASE,
)


def titles(table: Table, text: str, free: list[str]) -> tuple[str, ...]:
    """The column, if any, in which the author of each text gave it a title."""
    holder, _, name = text.rpartition(".")
    named = [
        column
        for column in free
        if column.rpartition(".")[0] == holder and name_key(column.rpartition(".")[2]) in TITLES
    ]
    if not named or name_key(name) not in _BODIES:
        return ()
    if name_key(name) == "selftext":
        return (named[0],)
    place = table.columns.index(named[0])
    # An export has a row once for each target.
    pairs = {(cells[place], cells[table.columns.index(text)]) for cells in table.sample}
    given = [title for title, _ in pairs if not is_missing(title)]
    are_own = 2 * sum(" " in title and not _FILING.match(title) for title in given) > len(given)
    marks = [mark for mark, column in enumerate(table.columns) if name_key(column) in _OF_COMMENTS]
    are_comments = any(
        cells[place] and not is_missing(cells[mark]) for cells in table.sample for mark in marks
    )
    return (named[0],) if are_own and len(set(given)) > 0.8 * len(given) and not are_comments else ()


def parent(table: Table, free: list[str]) -> str:
    """The likeliest column of parents' ids. A survey's `parent` holds answers, and those are no ids."""
    ranked = sorted((PARENTS.index(key), column) for column in free if (key := name_key(column)) in PARENTS)
    for rank, column in ranked:
        place = table.columns.index(column)
        given = [cells[place] for cells in table.sample if not is_missing(cells[place])]
        if PARENTS[rank].endswith(("id", "idstr", "tweets")) or any(
            len(cell) > 5 and " " not in cell and re.search(r"\d", cell) for cell in given
        ):
            return column
    return ""
