"""Finding a file's rows among those that a target has already, where ids alone do not say."""

from collections import Counter
from typing import NamedTuple

from sqlalchemy.orm import Session

from app.files.records import Record
from db import rows

_NO_CONTEXT = hash("")


class Given(NamedTuple):
    """A row of the file. Its text and context are kept as hashes, as a file may be large."""

    line: int
    file_id: str
    body: int
    context: int


class Matcher:
    def __init__(self) -> None:
        self.given: dict[int, Given] = {}  # by place in the file
        self.found: dict[int, str] = {}  # the id that each has in the target
        self.by_id = 0
        self.held = 0  # the target's rows
        self.copies: Counter[int] = Counter()  # of each of the file's texts among them

    def note(self, record: Record, file_id: str) -> None:
        if record.text:
            self.given[record.place] = Given(record.line, file_id, hash(record.text), hash(record.context))

    def match(self, session: Session, target_id: int, collection_id: int | None = None) -> None:
        """By id and text; then by text and context; then by text, where one side has no context."""
        free: dict[int, dict[int, dict[str, None]]] = {one.body: {} for one in self.given.values()}
        contexts: dict[tuple[int, str], int] = {}
        for file_id, body, context in rows.with_text(session, target_id, collection_id):
            self.held += 1
            if hash(body) in free:
                self.copies[hash(body)] += 1
                free[hash(body)].setdefault(hash(context), {})[file_id] = None
                contexts[hash(body), file_id] = hash(context)
        for place, one in self.given.items():
            context_there = contexts.get((one.body, one.file_id))
            if one.file_id in free[one.body].get(one.context, {}):
                context_there = one.context
            if context_there is not None and (
                context_there == one.context or _NO_CONTEXT in (context_there, one.context)
            ):
                self.found[place] = one.file_id
                free[one.body][context_there].pop(one.file_id, None)
        self.by_id = len(self.found)
        for exact in (True, False):
            for place, one in self.given.items():
                if place not in self.found and (ids := _candidates(free[one.body], one.context, exact)):
                    self.found[place] = ids.popitem()[0]


def _candidates(by_context: dict[int, dict[str, None]], context: int, exact: bool) -> dict[str, None] | None:
    if exact or context != _NO_CONTEXT:
        return by_context.get(context if exact else _NO_CONTEXT)
    while by_context and not by_context[last := next(reversed(by_context))]:
        del by_context[last]
    return next(reversed(by_context.values()), None)
