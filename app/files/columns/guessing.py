"""Guessing what a column holds, from its name and its first cells."""

import re

from app.errors import UserError
from app.files.cells import listed
from app.files.cleaning.placeholders import is_placeholder
from app.files.columns import beside_text
from app.files.columns.vocabulary import (
    COLUMN_NAMES,
    LIKELY_TEXT,
    SURE_TEXT,
    is_machine_made,
    is_missing,
    name_key,
    role_of,
)
from app.files.table import Table

# Three words, which a date or a web address lacks, or a run of a script that is written without spaces.
_SENTENCE = re.compile(
    r"[^\W\d_]\W{0,3} \W{0,3}[^\W\d_]+\S{0,4} \W{0,3}[^\W\d_]|[\u0e00-\u0eff\u3040-\u9fff]{4}"
)
_OBJECTS = re.compile(r"""\[?\{["'][\w@$ .-]+["']:""")
_ASKS_RESPONDENT = re.compile(r"\byour?\b.*\?", re.IGNORECASE)


def _named(names: tuple[str, ...], free: dict[str, list[str]], *, nested: bool) -> list[str]:
    """The columns that go by these names, the likeliest first. A nested `data.text` comes last."""
    ranks = {}
    for column in free:
        plain = re.sub(r" \(\d+\)$", "", column)
        if name_key(plain) in names:
            ranks[column] = (0, names.index(name_key(plain)))
        elif nested and (last := name_key(plain.rpartition(".")[2])) in names:
            ranks[column] = (plain.count("."), names.index(last))
    best = sorted(ranks, key=lambda column: (not free[column], ranks[column]))
    return [column for column in best if ranks[column] == ranks[best[0]] or names is LIKELY_TEXT]


def only(table: Table, role: str, columns: list[str], free: dict[str, list[str]]) -> str:
    rivals = [column for column in columns[1:] if free[column] and free[column] != free[columns[0]]]
    if rivals:
        raise UserError(
            f"{table.name} has several columns that could hold the {role}s: {listed([columns[0], *rivals])}."
            f" Choose one with --{role}-column." + " They can also be joined." * (role == "text")
        )
    return columns[0] if columns else ""


def is_prose(values: list[str]) -> bool:
    return 2 * sum(bool(_SENTENCE.search(value)) or is_placeholder(value) for value in values) > len(values)


def _has_words(values: list[str]) -> bool:
    return any(not re.fullmatch(r"[\d\W]*|[\d.,]+E\+\d+|https?://\S+", value) for value in values)


def guess_text(table: Table, free: dict[str, list[str]]) -> str:
    sure = _named(SURE_TEXT, free, nested=False)
    # A list of replies or of links has sentences in it too.
    free = {
        column: values
        for column, values in free.items()
        if column in sure or 2 * sum(bool(_OBJECTS.match(value)) for value in values) <= len(values)
    }
    likely = [column for column in _named(LIKELY_TEXT, free, nested=False) if _has_words(free[column])]
    # Beside Reddit's comments, `selftext` is the post that they are on.
    if any(name_key(column) in ("body", "commentbody") for column in likely):
        likely = [column for column in likely if name_key(column) != "selftext"]
    nested = _named(SURE_TEXT + LIKELY_TEXT, free, nested=True)
    unclaimed = [column for column in free if role_of(column) in (None, "text") and _has_words(free[column])]
    prose = [column for column in unclaimed if is_prose(free[column])]
    open_answers = [one for one in unclaimed if one in table.questions and table.questions[one].is_open]
    for columns in (
        [column for column in sure if free[column]],
        [column for column in likely if column in prose],
        [column for column in nested if column in prose],
        # Reddit's links have a title and no body.
        _named(("selftext",), free, nested=False) if any(map(beside_text.is_title, free)) else [],
        sure,
        likely,
        [column for column in open_answers if column in prose],
        # A column of categories or dates repeats itself.
        [column for column in prose if 2 * len(set(free[column])) > len(free[column])],
        open_answers,
        prose,
        [column for column in nested if _has_words(free[column])],
        unclaimed if len(table.columns) == 1 else [],
    ):
        if columns:
            return only(table, "text", columns, free)
    raise UserError(
        f"{table.name} has no column of texts. Its columns are {listed(table.columns)}."
        " If one of them holds the texts, name it with --text-column."
    )


def groups_copies(table: Table, text: str, group: str) -> bool:
    """A `group` or a `campaign` may as well be a survey's arm or a party, whose texts share no wording."""
    text_place, group_place = table.columns.index(text), table.columns.index(group)
    latest: dict[str, set[str]] = {}
    alike = []
    for cells in table.sample:
        if not is_missing(name := cells[group_place]):
            words = set(cells[text_place][:2000].casefold().split())
            if name in latest:
                alike.append(3 * len(words & latest[name]) >= len(words | latest[name]))
            latest[name] = words
    return 2 * sum(alike) >= len(alike)


def are_stances(table: Table, values: list[str]) -> bool:
    meant = ((value, table.likely_stance(value)) for value in values if not is_missing(value))
    stances = {stance for value, stance in meant if stance or not table.classes.is_mapped(value)}
    return None not in stances and bool(stances & {"favor", "against"})


def guess_other(table: Table, role: str, free: dict[str, list[str]]) -> str:
    # `user.id` is not the row's id.
    columns = _named(COLUMN_NAMES[role], free, nested=False)
    if role == "target":
        # In machine-learning data sets, `target` is often the label.
        columns = [
            column
            for column in columns
            if not free[column] or (_has_words(free[column]) and not are_stances(table, free[column]))
        ]
    if role == "label" and not columns:
        # A respondent's "Agree" is about whatever the survey asked, and is no analyst's label.
        by_people = {
            column: values
            for column, values in free.items()
            if not (
                is_machine_made(column) or column in table.questions or _ASKS_RESPONDENT.search(column[:500])
            )
        }
        columns = _named(COLUMN_NAMES[role], by_people, nested=True)
        columns = columns or [column for column, values in by_people.items() if are_stances(table, values)]
    return only(table, role, columns, free)
