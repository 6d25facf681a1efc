"""A table's rows, as the records that an import stores."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from app.errors import UserError
from app.files.cells import Row, listed, quoted
from app.files.cleaning.cleaner import Cleaned, Cleaner, Note
from app.files.columns import answers
from app.files.columns.header import is_unnamed
from app.files.columns.labels import EXAMPLE, LabelReader
from app.files.columns.mapping import ROLES, Mapping, guess
from app.files.columns.vocabulary import is_off_topic
from app.files.exports.own_columns import TARGET_SEPARATOR, restored, unescaped, unprefixed
from app.files.exports.own_export import Answer, OwnExport, recognise
from app.files.table import Table

_ROUNDED = re.compile(r"\d([.,]\d+)?[Ee]\+\d\d")


@dataclass(frozen=True, slots=True)
class Record:
    line: int
    id: str
    text: str
    """What the analyst and the model read."""
    stance: str | None
    reviewed: bool
    target: str
    context: str
    group: str
    extra: dict[str, str]
    """Every column but the id, text, label, target and analyst. Context, group and parent are here too."""
    analyst: str
    """Who gave the label, or "" where the file does not say."""
    off_topic: bool
    place: int
    """The row's number among the file's rows, from 0. Every analyst's record of one row has the same."""
    again: bool
    """An earlier record gave this row already, for another analyst."""
    answer: list[float] | None = None
    """A model's probabilities, where the mapping says that the file has answers. There is then no stance."""
    original: str = ""
    """What the text's column holds."""
    original_context: str = ""
    notes: tuple[Note, ...] = ()


class _Places:
    """Numbers the rows of a file that may hold each of them once for every analyst."""

    def __init__(self, *, by_analyst: bool) -> None:
        self._by_analyst = by_analyst
        self._count = 0
        self._places: dict[int, int] = {}
        self._given: Counter[int] = Counter()

    def take(
        self, row_id: str, read: Cleaned, analyst: str, target: str, task: str | None
    ) -> tuple[int, bool]:
        if self._by_analyst or task is not None:
            identity = target.casefold(), row_id, read.text, read.context
            if task is None:
                # Where a text is repeated, each analyst's second copy of it is the same row.
                reading = hash((identity, analyst.casefold()))
                self._given[reading] += 1
                task = str(self._given[reading])
            place = self._places.setdefault(hash((identity, task)), self._count)
            if place < self._count:
                return place, True
        self._count += 1
        return self._count - 1, False


def read_records(table: Table, mapping: Mapping) -> Iterator[Record]:
    """One record a row; from a wide export, one for each target that asks about the row."""
    mapping = guess(table, mapping)
    places = {role: table.columns.index(name) for role in ROLES if (name := getattr(mapping, role))}
    own = recognise(table)
    extras = _extra_columns(table, places, own)
    unnamed = {place for place in extras if is_unnamed(table.columns[place])}
    label_place = places.get("label")
    labelling = own.answers_in(table, label_place) if own and label_place is not None else []
    # A wide export names its targets in its header too. Only a user who turns `targets` down wants none.
    without_targets = not mapping.target and "targets" in map(str.casefold, table.columns)
    read_label = lru_cache(maxsize=256)(LabelReader(mapping.labels, table.classes).read)
    numbering = _Places(by_analyst=bool(mapping.analyst))
    annotated = table.annotated
    task_place = table.columns.index(annotated.task) if annotated else None
    source_place = table.columns.index(annotated.source) if annotated else None

    def rows() -> Iterator[Row]:
        for line, cells in table.rows():
            yield line, [restored(cell) for cell in cells] if own and not table.verbatim else cells

    cleaner = Cleaner(table, mapping, rows)
    for line, cells in rows():
        cleaned = cleaner.read(line, cells)
        row = dict.fromkeys(ROLES, "") | {role: cells[place] for role, place in places.items()}
        if _ROUNDED.fullmatch(row["id"]):
            raise UserError(
                f"{table.where(line)}: a spreadsheet has rounded the id to {row['id']}. Save the ids as text,"
                ' or import without them (--id-column "").'
            )
        extra = {name: cells[place] for place, name in extras.items() if cells[place] or place not in unnamed}
        asking = _targets(own, row["target"], cells)
        if without_targets:
            asking = [("", answer) for _, answer in (asking if labelling or mapping.answers else asking[:1])]
        for target, answer in asking:
            value, reviewed = row["label"], source_place is not None and cells[source_place] == "reviewed"
            if mapping.answers:
                value = answers.word(cells, label_place, answer if labelling else None)
            elif answer and labelling and label_place is not None:
                value, reviewed = answer.label(table, line, cells, label_place)
            understood, stance = read_label(value, target)
            if not understood:
                raise _unknown_label(table, mapping, line, value, target)
            said = None
            if mapping.answers:
                # An export's probabilities are not those of a column that was added to it.
                theirs = answer and "source" in answer.places and label_place is not None and not labelling
                said = answers.probabilities(table.where(line), cells, None if theirs else answer)
                has_text = cleaned.text or mapping.by_id
                said, stance = answers.combined(stance, said) if has_text else None, None
            place, again = numbering.take(
                row["id"], cleaned, row["analyst"], target, None if task_place is None else cells[task_place]
            )
            yield Record(
                line=line,
                id=row["id"],
                text=cleaned.text,
                stance=stance,
                reviewed=reviewed and stance is not None,
                target=target,
                context=cleaned.context,
                group=row["group"],
                extra=extra,
                analyst=row["analyst"],
                off_topic=stance == "none" and is_off_topic(value),
                place=place,
                again=again,
                answer=said,
                original=row["text"],
                original_context=row["context"],
                notes=cleaned.notes,
            )


def _extra_columns(table: Table, places: dict[str, int], own: OwnExport | None) -> dict[int, str]:
    used = {place for role, place in places.items() if role not in ("context", "group", "parent")}
    extras = {place: column for place, column in enumerate(table.columns) if place not in used}
    if annotated := table.annotated:
        made = annotated.columns
        extras = {
            place: unescaped(name, annotated.reserved) for place, name in extras.items() if name not in made
        }
    if own is None:
        return extras
    ours = {column.casefold() for column in own.columns}
    answers = {place for answer in own.answers for place in answer.places.values()}
    names = {
        place: column if table.verbatim else restored(column)
        for place, column in extras.items()
        if place not in answers and column.casefold() not in ours
    }
    return dict(zip(names, unprefixed(list(names.values()), ours), strict=True))


def _targets(own: OwnExport | None, cell: str, cells: list[str]) -> list[tuple[str, Answer | None]]:
    if own is None or not own.is_wide:
        return [(cell, own.answers[0] if own else None)]
    named = f"{TARGET_SEPARATOR}{cell}{TARGET_SEPARATOR}".casefold()
    asking = [
        answer
        for answer in own.answers
        if not cell
        or f"{TARGET_SEPARATOR}{answer.target}{TARGET_SEPARATOR}".casefold() in named
        or answer.holds(cells, "stance")
    ]
    return [(answer.target or "", answer) for answer in asking or own.answers]


def _unknown_label(table: Table, mapping: Mapping, line: int, value: str, target: str) -> UserError:
    place = table.columns.index(mapping.label or "")
    reader = LabelReader(mapping.labels, table.classes)
    if owner := table.classes.owner(name := reader.meaning(value)):
        said = f"{table.where(line)}: {quoted(name)} is a class of {quoted(owner)}"
        if about := [target] if target else table.classes.about:
            return UserError(
                f"{said}, but the row is about {listed(about, 3)}. Name that target's classes too, or say "
                "what each value means with --label-map."
            )
        return UserError(f"{said}, but the row does not say what it is about. Name one with --target.")
    unknown = {cells[place] for cells in table.sample if not reader.read(cells[place], target)[0]}
    others = sorted(one for one in unknown - {value[:500]} if not table.classes.owner(one))
    also = f" (nor is {listed(others, 5)})" if others else ""
    return UserError(
        f"{table.where(line)}: the label {quoted(value)} is not a known stance{also}."
        f" Say what each value means with --label-map, such as {EXAMPLE}."
    )
