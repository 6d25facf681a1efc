"""Finding a file's rows among those that a target has already, where ids alone do not say."""

from collections import Counter
from collections.abc import Container, Iterable
from typing import Any, NamedTuple

from app.files.records import Record

_NO_CONTEXT = hash("")


class Given(NamedTuple):
    """A row of the file. Its text, context and other cells are kept as hashes, as a file may be large."""

    line: int
    file_id: str
    body: int
    context: int
    cells: int
    own_id: bool  # its id is the file's, and not a number that it was given


class Matcher:
    def __init__(self) -> None:
        self.given: dict[int, Given] = {}  # by place in the file
        self._empty: dict[int, Given] = {}  # the rows with no text
        self.found: dict[int, str] = {}  # the id that each has in the target
        self.by_id = 0
        self.held = 0  # the target's rows
        self.copies: Counter[int] = Counter()  # of each of the file's texts among them

    def note(self, record: Record, file_id: str) -> None:
        hashes = hash(record.text), hash(record.context), _cells(record.extra)
        given = Given(record.line, file_id, *hashes, bool(record.id))
        (self.given if record.text else self._empty)[record.place] = given

    def match(self, held: Iterable[Any]) -> None:
        """For a sample of the rows that are held, whose ids may be its own."""
        self._match(held, self.given, self.given)

    def match_again(self, held: Iterable[Any], row_ids: Container[int]) -> None:
        """For a file that has brought those rows before. A row that has an id goes by that alone."""
        given = self.given | self._empty
        nameless = {place: one for place, one in given.items() if not one.own_id}
        # Copies that nothing tells apart are paired in their order.
        self._match((row for row in held if row.id in row_ids), given, dict(reversed(nameless.items())))
        self.found = {place: file_id for place, file_id in self.found.items() if place in nameless}

    def _match(self, held: Iterable[Any], given: dict[int, Given], by_text: dict[int, Given]) -> None:
        """By id and text; by text, context and cells; by text and context; then by text, where one side has
        no context."""
        self.found, self.held, self.copies = {}, 0, Counter()
        free: dict[int, dict[int, dict[str, None]]] = {one.body: {} for one in given.values()}
        contexts: dict[tuple[int, str], int] = {}
        alike: dict[tuple[int, int, int], list[str]] = {}
        for row in held:
            self.held += 1
            if (body := hash(row.body)) in free:
                self.copies[body] += 1
                free[body].setdefault(hash(row.context), {})[row.file_id] = None
                contexts[body, row.file_id] = hash(row.context)
                alike.setdefault((body, hash(row.context), _cells(row.extra)), []).append(row.file_id)
        for place, one in given.items():
            context_there = contexts.get((one.body, one.file_id))
            if one.file_id in free[one.body].get(one.context, {}):
                context_there = one.context
            if context_there is not None and (
                context_there == one.context or _NO_CONTEXT in (context_there, one.context)
            ):
                self.found[place] = one.file_id
                free[one.body][context_there].pop(one.file_id, None)
        self.by_id = len(self.found)
        for place, one in by_text.items():
            same = alike.get((one.body, one.context, one.cells), [])
            while same and place not in self.found:
                if (file_id := same.pop()) in free[one.body][one.context]:
                    self.found[place] = file_id
                    del free[one.body][one.context][file_id]
        for exact in (True, False):
            for place, one in by_text.items():
                if place not in self.found and (ids := _candidates(free[one.body], one.context, exact)):
                    self.found[place] = ids.popitem()[0]


def _cells(extra: dict[str, str]) -> int:
    return hash(frozenset((name, cell) for name, cell in extra.items() if cell))


def _candidates(by_context: dict[int, dict[str, None]], context: int, exact: bool) -> dict[str, None] | None:
    if exact or context != _NO_CONTEXT:
        return by_context.get(context if exact else _NO_CONTEXT)
    while by_context and not by_context[last := next(reversed(by_context))]:
        del by_context[last]
    return next(reversed(by_context.values()), None)
