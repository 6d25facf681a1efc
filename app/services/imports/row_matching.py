"""Finding a file's rows among those that a target has already, where ids alone do not say."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from app.files.records import Record
from db.labelling.resolution import person

_BLANK = hash("")
# The copies of a text are told apart by so many columns at most.
_COLUMNS = 8


class Line(NamedTuple):
    """A row of the file or of the target. Its contents are kept as hashes, as a file may be large."""

    file_id: str
    body: int
    context: int
    cells: Sequence[int]  # in the order of the file's columns
    stance: str | None
    line: int = 0
    own_id: bool = False  # its id is the file's, and not a number that it was given

    def cell(self, column: int) -> int:
        return self.cells[column] if column < len(self.cells) else _BLANK


_Key = Callable[[Line], int]


class _Likeness(NamedTuple):
    """What two rows must share besides their text: some cells, and one more of their fields."""

    columns: list[int]
    field: str

    def key(self, with_context: bool) -> _Key:
        """Without its context, a row is like those that have none."""

        def of(one: Line) -> int:
            context = one.context if with_context else _BLANK
            return hash((one.body, context, getattr(one, self.field), *map(one.cell, self.columns)))

        return of


class Matcher:
    def __init__(self, analyst: str | None, joined: Sequence[str] = ()) -> None:
        self._analyst, self._joined = analyst, joined
        self._columns: dict[str, str] = {}
        self.given: dict[int, Line] = {}  # by place in the file
        self._empty: dict[int, Line] = {}  # the rows with no text
        self.found: dict[int, str] = {}  # the id that each has in the target
        self.held = 0  # the target's rows
        self.copies: Counter[int] = Counter()  # of each of the file's texts among them
        self._bodies: set[int] = set()
        # What the file's texts and contexts are read as, where that differs.
        self._cleaned: dict[int, int] = {}

    def note(self, record: Record, file_id: str) -> None:
        self._columns |= record.extra
        said = hash(record.text), hash(record.context), self._cells(record.extra), record.stance
        given = Line(file_id, *said, record.line, bool(record.id))
        (self.given if record.text else self._empty)[record.place] = given
        self._bodies.add(given.body)
        if record.original != record.text:
            self._cleaned[self._parts(record.original, record.extra)] = given.body
        if record.original_context and record.original_context != record.context:
            self._cleaned[hash(record.original_context)] = given.context

    def _parts(self, original: str, extra: dict[str, str]) -> int:
        """Posts whose bodies are empty, or removed, differ only in their titles."""
        return hash((original, *(extra.get(column, "") for column in self._joined)))

    def body_of(self, row: Any) -> int:
        """A held row's text as this file would read it. The row may have been cleaned otherwise, or not."""
        own, original = hash(row.body), row.body if row.original is None else row.original
        if self._cleaned and (read := self._cleaned.get(self._parts(original, row.extra))) is not None:
            return read
        return (
            hash(original) if own not in self._bodies and original and hash(original) in self._bodies else own
        )

    @property
    def by_id(self) -> bool:
        return any(self.given[place].file_id == file_id for place, file_id in self.found.items())

    @property
    def is_mostly_found(self) -> bool:
        """By distinct texts, or a form letter from other people would pass for the same rows."""
        return 2 * len(self.copies) > len({one.body for one in self.given.values()})

    def match(self, held: Iterable[Any]) -> None:
        """Pair the rows of a file that is a sample of the held ones. It may have ids of its own."""
        self._match(held, self.given, self.given)

    def match_again(self, held: Iterable[Any]) -> None:
        """Pair the rows of a file that brought the held ones before. One with an id is paired by that."""
        given = self.given | self._empty
        without_id = {place: one for place, one in given.items() if not one.own_id}
        self._match(held, given, without_id)
        self.found = {place: file_id for place, file_id in self.found.items() if place in without_id}

    def _cells(self, extra: dict[str, str]) -> Sequence[int]:
        return array("q", [hash(extra.get(name, "")) for name in self._columns])

    def _match(self, held: Iterable[Any], given: dict[int, Line], by_text: dict[int, Line]) -> None:
        """By id and text; then by text and context; then by text, where one side has no context.

        Among the copies of a text, those are paired first that agree in more columns, and then those with the
        same number or label. The rest are paired in their order.
        """
        self.found = {}
        free = self._read(held, {one.body for one in given.values()})
        columns = self._telling_columns(given, free)
        by_cells = [
            _Likeness(columns[:count], tie)
            for count in range(len(columns), -1, -1)
            for tie in ("file_id", "stance", "body")
        ]
        named = {place: one for place, one in given.items() if one.own_id}
        for waiting, likenesses in ((named, [_Likeness([], "file_id")]), (by_text, by_cells)):
            for ours, theirs in ((True, True), (False, True), (True, False)):
                for likeness in likenesses:
                    waiting = self._pair(waiting, free, likeness.key(ours), likeness.key(theirs))

    def _read(self, held: Iterable[Any], bodies: set[int]) -> dict[int, Line]:
        self.held, self.copies, free = 0, Counter(), {}
        for row in held:
            self.held += 1
            if (body := self.body_of(row)) in bodies:
                self.copies[body] += 1
                # Pairing by another analyst's label would make the two agree.
                own = not self._analyst or person(self._analyst) == person(row.analyst or "")
                stance = row.stance if own else None
                context = self._cleaned.get(hash(row.context), hash(row.context))
                free[row.id] = Line(row.file_id, body, context, self._cells(row.extra), stance)
        return free

    def _telling_columns(self, given: dict[int, Line], held: dict[int, Line]) -> list[int]:
        """The columns with most cells that have come before. An author stays the same, while likes change."""
        known: Counter[int] = Counter()
        for column in range(len(self._columns)):
            ours, theirs = (
                {(one.body, cell) for one in side.values() if (cell := one.cell(column)) != _BLANK}
                for side in (given, held)
            )
            known[column] = len(ours & theirs)
        return [column for column, count in known.most_common(_COLUMNS) if count]

    def _pair(
        self, given: dict[int, Line], free: dict[int, Line], ours: _Key, theirs: _Key
    ) -> dict[int, Line]:
        """Pair the rows whose keys are the same. Returns those of the file that may yet find one."""
        bodies = {row.body for row in free.values()}
        waiting = {
            place: one for place, one in given.items() if place not in self.found and one.body in bodies
        }
        alike: dict[int, list[int]] = defaultdict(list)
        for row_id, row in reversed(free.items()) if waiting else ():
            alike[theirs(row)].append(row_id)
        for place, one in waiting.items():
            if same := alike.get(ours(one)):
                self.found[place] = free.pop(same.pop()).file_id
        return waiting
