"""Which of a file's first rows names the columns."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice
from statistics import median_high
from typing import TYPE_CHECKING

from app.files.cells import Row, clean, filled, quoted
from app.files.columns.surveys import find_survey, is_question
from app.files.columns.vocabulary import SURE_TEXT, name_key, role_of, stance_of
from app.files.limits import COLUMNS

# It would bring SQLAlchemy into the processes that only read a file.
if TYPE_CHECKING:
    from app.files.columns.labels import StanceOf

FIRST_ROWS = 100

_FIGURE = re.compile(r"[-+]?\d[\d.,:/TZE+ -]*")
# What forms call a response's time or id. Their other names are questions, which may read as texts.
_FORM_COLUMNS = {
    *("timestamp", "zeitstempel", "horodateur", "marcatemporal", "carimbodedatahora", "tijdstempel"),
    *("starttime", "completiontime", "submittedat", "submissiondate", "datesubmitted", "respondentid"),
}
# Not any word before the noun: "No comment" and "Great answer" are texts.
_HEADING = re.compile(
    r"((your|any|other|further|additional|general|open|ended|free|written|public|survey|customer|user"
    r"|respondent|full|original|raw|tweet|post|comment|response|answer|review|message)[ _-])*"
    r"(text|body|content|feedback|repl(y|ies)|verbatims?"
    r"|(comment|response|answer|remark|opinion|review|message|post|tweet|submission|statement)s?):?"
    r"|((ihre|offene|vos|votre|sus?|uw) )?(antwort(en)?|kommentare?|(an|be)merkung(en)?|freitext|r[ée]ponses?"
    r"|commentaires?|respuestas?|coment[aá]rios?|respostas?|rispost[ae]|comment[oi]|antwoord(en)?"
    r"|opmerking(en)?):?",
    re.IGNORECASE,
)
# With a verb, as in "Comments on here are rude", it is a text.
_TOPIC_HEADING = re.compile(
    r"(your )?(comments|feedback|responses|answers) (on|about|to|regarding)"
    r"( (?!(is|are|was|were|ha[sd]|have|will|do|get|seems?|not|never|welcome|please)\b)[\w-]+){1,4}:?",
    re.IGNORECASE,
)


def first_rows(rows: Iterable[Row]) -> list[Row]:
    cleaned = (
        (line, [clean(cell[:500]) for cell in cells[: COLUMNS + 1]]) for line, cells in rows if any(cells)
    )
    return list(islice((row for row in cleaned if any(row[1])), FIRST_ROWS))


def familiarity(cells: Sequence[str], hints: Sequence[str]) -> int:
    """How many kinds of column a row names. A name that the user gave counts double."""
    given = {hint.strip().casefold() for hint in hints} & {cell.casefold() for cell in cells if cell}
    return len({role_of(cell) for cell in cells if cell} - {None}) + 2 * len(given)


def find_header(rows: Sequence[Row], hints: Sequence[str], stance_of: "StanceOf" = stance_of) -> int | None:
    """The header's place among `rows`, or None where the file starts with its data."""
    if survey := find_survey(rows):
        return survey.at
    # Sorting may have put the row of wordings anywhere, and the rows above it are no titles.
    if "ResponseId" in rows[0][1]:
        return 0
    usual = median_high(filled(cells) for _, cells in rows)
    # Titles and notes fill fewer cells than the rows of the table do.
    enough = min(usual, 2 + usual // 3)
    first_full = next(index for index, (_, cells) in enumerate(rows) if filled(cells) >= enough)
    has_names = not _is_data(rows[first_full][1], rows[first_full + 1 :], stance_of)

    def evidence(index: int) -> int:
        line, cells = rows[index]
        score = familiarity(cells, hints)
        if index < first_full and filled(cells) == 1 and has_names:
            # A title such as "Comments" is no header, unless the user named it.
            return 1 if score > 1 else 0
        if index <= first_full or score > 1:
            return score
        # Further down, a lone "comment" is likelier a value than a name, unless a gap comes before it.
        is_set_off = line > rows[index - 1][0] + 1 or (usual == 1 and name_key(max(cells)) in SURE_TEXT)
        return score if index <= 5 and is_set_off else 0

    best = max(range(len(rows)), key=evidence)
    if evidence(best):
        return best
    return first_full if has_names else None


def heads_texts(cell: str, below: Sequence[Row]) -> bool:
    """Whether the top cell of a lone column names it, as "Your comments" or a survey's question does."""
    if not below:
        return False
    return bool(_HEADING.fullmatch(cell)) or any(
        reads_so(cell) and not any(reads_so(max(cells)) for _, cells in below)
        for reads_so in (is_question, _TOPIC_HEADING.fullmatch)
    )


def doubts_about_top(rows: Sequence[Row]) -> list[str]:
    """A note, if the first of a lone column's texts looks like a header and most of the others do not."""

    def may_head(cell: str) -> bool:
        return cell.endswith(("?", ":")) or (cell[-1].isalnum() and len(cell) <= 50)

    texts = [max(cells) for _, cells in rows]
    if len(texts) < 2 or not may_head(texts[0]):
        return []
    alike = sum(may_head(text) and text.endswith("?") == texts[0].endswith("?") for text in texts[1:])
    if 2 * alike > len(texts) - 1:
        return []
    return [f"{quoted(texts[0])} was taken for a text. If it is the column's name, delete it."]


def _is_data(cells: Sequence[str], below: Sequence[Row], stance_of: "StanceOf") -> bool:
    if filled(cells) == 1:
        cell = "".join(cells)
        return not (re.fullmatch(r"[a-z]\w*|[A-Z]+\d+|\w+_\w+", cell, re.ASCII) or heads_texts(cell, below))
    if any(name_key(cell) in _FORM_COLUMNS for cell in cells) and not any(map(_FIGURE.fullmatch, cells)):
        return False
    under = below[0][1] if below else cells
    return any(
        stance_of(cell)
        or (_FIGURE.fullmatch(cell) and _FIGURE.fullmatch(under[index] if index < len(under) else ""))
        or (cell.endswith((".", "!")) and cell.count(" ") >= 2 and "?" not in cell)
        for index, cell in enumerate(cells)
    )


def column_names(cells: Sequence[str]) -> list[str]:
    """Blank names become `column 3`, and repeated ones `text (2)`."""
    names: dict[str, None] = {}
    repeats: dict[str, int] = {}
    for number, cell in enumerate(cells, 1):
        name = base = clean(cell) or f"column {number}"
        while name in names:
            repeats[base] = repeats.get(base, 1) + 1
            name = f"{base} ({repeats[base]})"
        names[name] = None
    return list(names)


def is_unnamed(column: str) -> bool:
    return re.fullmatch(r"column \d+", column) is not None
