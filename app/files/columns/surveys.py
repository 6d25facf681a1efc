"""The headers of survey tools, which take several rows, and the wording of a survey's question.

A row that is wrongly taken for a header is lost, so each tool is known by marks that no respondent makes.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise, zip_longest
from typing import NamedTuple

from app.files.cells import Row, filled
from app.files.columns.vocabulary import name_key, role_of

Cells = Sequence[str]

_MOST_TITLES = 10
_IMPORT_ID = re.compile(r"""\{\s*["']ImportId["']\s*:\s*["']([^"']*)""")
_CODE = re.compile(r"Q(ID)?\d+([._#][^\W_]+)*", re.IGNORECASE)
_DATES = {"startdate", "enddate", "recordeddate"}
# Qualtrics's own columns, whose wording is only their code in the account's language.
_METADATA = _DATES | {
    *("responseid", "status", "ipaddress", "progress", "durationinseconds", "finished", "userlanguage"),
    *("recipientlastname", "recipientfirstname", "recipientemail", "externalreference"),
    *("locationlatitude", "locationlongitude", "distributionchannel"),
}
_OPEN, _CLOSED = "openendedresponse", "response"

_SAY = r"(comments?|feedback|thoughts|views?|opinions?|suggestions?|reasons?|answer|response)"
# What a survey asks, and a member of the public hardly does. "Do you think we are made of money?" is a text.
_ASKING = re.compile(
    rf"""(Q\d+[a-z]?[.:)]?\ |\d\d?[.)]\ )?(
        (what\ do\ you\ think\ (of|about)|how\ do\ you\ feel\ about|to\ what\ extent\ do\ you
          |what(\ is|\ are|['’]s)\ your\ (\w+\ )?{_SAY}|(do\ you\ have\ )?any\ (\w+\ )?{_SAY}
          |is\ there\ anything\ else\ (that\ )?you|why\ do\ you\ say\ th(at|is)
          |(why\ )?do\ you\ (support\ or\ oppose|agree\ or\ disagree)|in\ your\ (opinion|view),
        )[^.!?]*\?(\ \(optional\)|\ why(\ or\ why\ not)?\?|\ please\ [^!?]*)?
        |(please\ (briefly\ )?)?(tell\ us|share|give(\ us)?|explain|describe|provide|add|leave)
          \ (your|any|the)\ (\w+\ )?{_SAY}(\ (on|about|of|for|here|below)\b[^.!?]*)?[.:]?
        |(please\ )?tell\ us\ what\ you\ think[^.!?]*[.:]?
        |in\ your\ own\ words,?\ (please|what|why|how|describe|explain|tell)\b[^!]*
    )|Q\d+[a-z]?[.:)]\ [^!]*\?""",
    re.IGNORECASE | re.VERBOSE,
)


class SurveyHeader(NamedTuple):
    tool: str
    at: int
    """The place of its first row among the file's first rows."""
    size: int


class Question(NamedTuple):
    """A column of a survey."""

    name: str
    alias: str = ""
    is_asked: bool = False
    """Respondents filled it in, and not the tool or an analyst."""
    is_open: bool = False


def is_question(cell: str) -> bool:
    """Whether this reads as the code or the wording of a survey's question."""
    return bool(_CODE.fullmatch(cell) or _ASKING.fullmatch(" ".join(cell.split())))


def find_survey(rows: Sequence[Row]) -> SurveyHeader | None:
    table = [cells for _, cells in rows]
    for at, (top, second) in enumerate(pairwise(table[:_MOST_TITLES])):
        # Only a title may stand above it. An export of ours may have the rows of a header among its own.
        if any(2 * filled(cells) > filled(top) for cells in table[:at]) or _is_ours(top):
            continue
        below = table[at + 2 :]
        if is_import_ids(second):
            return SurveyHeader("Qualtrics", at, 2)
        if (
            below
            and is_import_ids(below[0])
            and _is_codes(top, below[0])
            and not _is_response(second, below[0])
        ):
            return SurveyHeader("Qualtrics", at, 3)
        if _is_qualtrics(top, second, below):
            return SurveyHeader("Qualtrics", at, 2)
        if _is_survey_monkey(top, second):
            return SurveyHeader("SurveyMonkey", at, 2)
        labels = _by_code(top, second)
        if "questnnr" in labels and _is_words(labels.get("case", "")):
            return SurveyHeader("SoSci Survey", at, 2)
        if _is_wordings(top, second, below):
            return SurveyHeader("a survey tool", at, 2)
    return None


def with_strays(header: Sequence[Cells], rows: Iterable[Cells]) -> list[Cells]:
    """A header, with those of Qualtrics's rows for it that sorting has put among the responses."""
    top, *rest = header
    is_coded = any(code in ("ResponseId", "StartDate") or _CODE.fullmatch(code) for code in top)
    if len(rest) > 1 or _is_ours(top) or not is_coded:
        return list(header)
    own = {place: key for place, code in enumerate(top) if (key := name_key(code)) in (*_DATES, "responseid")}
    ids = [cells for cells in rest if is_import_ids(cells)]
    wordings = [cells for cells in rest if cells not in ids]
    for cells in rows:
        if is_import_ids(cells):
            ids = ids or [cells]
        elif (
            len(cells) == len(top)
            and all(name_key(cells[place]) == key for place, key in own.items())
            and any(cells[place].strip() != top[place] for place in own)
        ):
            wordings = wordings or [cells]
    return [top, *wordings, *ids]


def questions(survey: SurveyHeader, header: Sequence[Cells]) -> list[Question]:
    """`header` is the whole of the header's rows."""
    top, *rest = ([" ".join(cell.split()) for cell in cells] for cells in header)
    if survey.tool == "SurveyMonkey":
        return _with_parts(top, rest[0])
    ids = rest.pop() if is_import_ids(rest[-1]) else []
    wordings = rest[0] if rest else []
    repeats = Counter(wordings)
    found = []
    for code, wording, mark in zip_longest(top, wordings, ids, fillvalue=""):
        own_id = match[1] if (match := _IMPORT_ID.match(mark)) else ""
        # In a column that an analyst added, these rows hold whatever was filled down.
        if (ids and not own_id) or not re.search(r"[^\W\d_]", wording):
            wording = ""
        # A code such as `stance` was chosen to say what the column is for.
        if not wording or name_key(code) in _METADATA or role_of(code):
            name, alias = code, wording
        elif code and (
            repeats[wording] > 1 or (role_of(wording) not in (None, "text") and code.upper() != "V1")
        ):
            name, alias = f"{wording} ({code})", code
        else:
            name, alias = wording, code
        is_asked = (
            own_id.startswith("QID") if ids else bool(wording and name_key(wording) != name_key(code))
        ) and not (name_key(code) in _METADATA or role_of(code))
        alias = "" if name_key(alias) == name_key(name) else alias
        found.append(Question(name, alias, is_asked, own_id.endswith("_TEXT")))
    return found


def _with_parts(top: Cells, second: Cells) -> list[Question]:
    """A question stands above the first of its parts, and the cells above the others are blank."""
    found, question = [], ""
    for cell, part in zip_longest(top, second, fillvalue=""):
        question = cell or question
        if not part:
            found.append(Question(cell))
        else:
            name = question if name_key(part) in (_OPEN, _CLOSED) else f"{question} - {part}"
            found.append(Question(name, is_asked=True, is_open=name_key(part) == _OPEN))
    return found


def _is_ours(top: Cells) -> bool:
    return "text" in top and ("target" in top or "targets" in top)


def is_import_ids(cells: Cells) -> bool:
    """Most of them, since an analyst may have added columns."""
    return "ImportId" in "".join(cells) and 2 * sum(bool(_IMPORT_ID.match(cell)) for cell in cells) > filled(
        cells
    )


def _is_codes(top: Cells, ids: Cells) -> bool:
    """Not a title above a header that has lost one of its rows."""
    return all(code for code, mark in zip_longest(top, ids, fillvalue="") if _IMPORT_ID.match(mark))


def _is_response(cells: Cells, ids: Cells) -> bool:
    """Sorting may put a response where the wordings belong."""
    own = (cell for cell, mark in zip(cells, ids, strict=False) if _IMPORT_ID.match(mark))
    return any(re.fullmatch(r"R_\w+|\d[\d.:/ -]*", cell) for cell in own)


def _by_code(top: Cells, cells: Cells) -> dict[str, str]:
    return {name_key(code): cell for code, cell in zip_longest(top, cells, fillvalue="") if code}


def _is_words(cell: str) -> bool:
    return bool(re.search(r"[^\W\d_]", cell)) and not re.search(r"\d|R_", cell)


def _is_qualtrics(top: Cells, second: Cells, below: Sequence[Cells]) -> bool:
    """Its workbooks and its legacy files have no row of import ids."""
    wordings = _by_code(top, second)
    if name_key(wordings.get("v1", "")) == "responseid":
        return True
    if any(name_key(wordings.get(code, "")) == code for code in (*_DATES, "responseid")):
        return any(map(_CODE.fullmatch, top)) or (top != second and len(_METADATA & wordings.keys()) > 1)
    # In another language, the wording shows only as words where a date and an id belong.
    own = [cell for code, cell in wordings.items() if code in (*_DATES, "responseid")]
    if below and _by_code(top, below[0]).get("responseid", "").startswith("R_"):
        return len(set(own)) == len(own) > 1 and all(map(_is_words, own))
    # Qualtrics's own columns have been deleted.
    asked = {place: cell for place, cell in enumerate(second[: len(top)]) if _CODE.fullmatch(top[place])}
    if (
        not below
        or not asked
        or not all(" " in cell and re.search(r"[^\W\d_]", cell) for cell in asked.values())
    ):
        return False
    # Anything in another column would be a respondent's.
    if any(
        cell and name_key(cell) != name_key(top[n])
        for n, cell in enumerate(second[: len(top)])
        if n not in asked
    ):
        return False
    answers = {place: [cells[place] for cells in below if any(cells[place : place + 1])] for place in asked}
    return any(is_question(cell) and not any(map(is_question, answers[n])) for n, cell in asked.items()) or (
        all(cell.endswith("?") for cell in asked.values())
        and any(len(cells) > 1 and all(map(str.isdecimal, cells)) for cells in answers.values())
    )


def _is_wordings(top: Cells, second: Cells, below: Sequence[Cells]) -> bool:
    """Questions above numbers. A respondent may give one such answer, but not two, or with no id or date."""
    asked = {place for place, cell in enumerate(second) if cell.endswith("?") and cell.count(" ") > 1}
    if len(asked) < 2 or not all(re.fullmatch(r"([^\W\d][\w.]*)?", code) for code in top):
        return False
    columns = ([cell for cell in column if cell] for column in zip_longest(*below, fillvalue=""))
    numbers = {
        place
        for place, cells in enumerate(columns)
        if len(cells) > 1 and all(re.fullmatch(r"-?\d[\d.,:/ -]*", cell) for cell in cells)
    }
    worded = {place for place, cell in enumerate(second) if re.search(r"[^\W\d_]{2}", cell)}
    is_own = any(
        re.search("(^|_)id$|date|time", code, re.IGNORECASE) for n, code in enumerate(top) if n in numbers
    )
    return numbers <= worded and bool(numbers & asked) and (is_own or len(numbers & asked) > 1)


def _is_survey_monkey(top: Cells, second: Cells) -> bool:
    parts = {place: name_key(cell) for place, cell in enumerate(second) if cell}
    if _OPEN not in parts.values() and "collectorid" not in map(name_key, top):
        return False
    blank = {place for place in range(len(second)) if not any(top[place : place + 1])}
    own = _by_code(top, second)
    if own.get("respondentid") == own.get("collectorid") == "":
        return any(part in (_OPEN, _CLOSED) or place in blank for place, part in parts.items())
    # Its own columns have been deleted. The row is then no respondent's only if every cell is explained.
    return (
        _OPEN in parts.values()
        and any(top[: min(parts) + 1])
        and all(part in (_OPEN, _CLOSED) or {place, place + 1} & blank for place, part in parts.items())
    )
