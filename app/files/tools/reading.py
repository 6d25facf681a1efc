"""A labelling tool's file as a table: a row for each person's annotation, or for a task that has none."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

from app.errors import UserError
from app.files import limits
from app.files.cells import Row, clean
from app.files.columns.header import column_names
from app.files.columns.vocabulary import name_key, role_of, stance_of
from app.files.exports.own_columns import LONG, wide_columns
from app.files.formats.json_cells import Keys
from app.files.source import Annotated, Records, Source
from app.files.tools.annotations import Reading, Sifter
from app.files.tools.argilla import FLATTENED
from app.files.tools.known import READERS
from app.files.tools.label_studio import FLAT_KEYS
from app.files.tools.task import NOTE, Task, Tool

Tasks = Callable[[], Iterator[tuple[int, Task]]]

_MARKS = {
    name_key(key): key
    for key in (
        *FLAT_KEYS,
        NOTE,
        "text",
        "label",
        "Comments",
        "status",
        "answer",
        "accept",
        "_input_hash",
        "_task_hash",
    )
}
_LEFT_OUT = {
    "unfinished": "cancelled, rejected or not submitted by a person",
    "torn": "with more than one stance",
}


def as_written(column: str) -> str:
    """A tool's own column, under the name that it had before someone tidied the header."""
    return _MARKS.get(name_key(column)) or (column.lower() if FLATTENED.fullmatch(column.lower()) else column)


def _is_ours(record: dict[str, Any]) -> bool:
    """A row of our own tables may have a tool's keys among its other columns, but only as text."""
    starts = (list(LONG[:5]), wide_columns([]))
    is_flat = not any(isinstance(value, int | list | dict) for value in record.values())
    return is_flat and any(list(record)[: len(start)] == start for start in starts)


def tool_of(records: Iterable[Any]) -> Tool | None:
    first = (record for record in islice(records, 200) if isinstance(record, dict) and not _is_ours(record))
    return next((tool for record in first for tool in READERS if tool.is_task(record)), None)


def open_tasks(tool: Tool, records: Records, name: str, kind: str, unit: str) -> Source:
    read = tool.read
    if tool.prepare:
        read = tool.prepare(record for _, record in records() if isinstance(record, dict))

    def tasks() -> Iterator[tuple[int, Task]]:
        for line, record in records():
            if isinstance(record, dict):
                yield line, read(record)
            elif record is not None:
                raise UserError(
                    f"{name}, {unit} {line} is not one of {tool.name}'s tasks, as the others are."
                )

    return tabulate(tool, tasks, name, kind, unit)


def tabulate(tool: Tool, tasks: Tasks, name: str, kind: str, unit: str) -> Source:
    def readings(sifter: Sifter) -> Iterator[tuple[int, Reading]]:
        try:
            yield from enumerate(sifter.readings(tasks()), 1)
        except RecursionError:
            raise limits.too_deep(name) from None

    sifter, keys, count = Sifter(), Keys(), 0
    stances: dict[str, set[str | None]] = defaultdict(set)
    newest: dict[int, tuple[str, int]] = {}
    for count, reading in readings(sifter):
        keys.add(reading.data)
        if reading.answers:
            newest[reading.whose] = max(newest.get(reading.whose, ("", 0)), (reading.time, count))
            for question, answer in reading.answers.items():
                stances[question].add(stance_of(answer))
        if count % 1000 == 0:
            limits.check_shape(name, count, len(keys.names) + len(stances))
    # Someone who answered a task twice has changed their mind.
    standing = {number for _, number in newest.values()}

    def read() -> Iterator[Row]:
        for number, reading in readings(Sifter()):
            answers = reading.answers if reading.answers and number in standing else {}
            made = [*(answers.get(question, "") for question in stances), reading.analyst, reading.source]
            yield reading.line, [*keys.cells(reading.data), *made, reading.task]

    taken = {clean(key).casefold() for key in keys.names}
    made = [f"annotation.{key}" if key.casefold() in taken else key for key in (*stances, "annotator")]
    columns = column_names([*keys.names, *made, "annotation.source", "annotation.task"])
    *questions, analyst, source, task = columns[len(keys.names) :]
    ranks = [_rank(question, found) for question, found in stances.items()]
    likeliest = [question for question, rank in zip(questions, ranks, strict=True) if rank == max(ranks)]
    annotated = Annotated(
        questions, likeliest, analyst, source, task, tool.reserved if sifter.is_ours else frozenset()
    )
    left_out = "".join(
        f", without {size:,} annotation{'s' * (size > 1)} {_LEFT_OUT[why]}"
        for why, size in sifter.left_out.items()
    )
    description = f"{tool.name}'s {kind}{left_out}"
    return Source(description, read, count, columns, unit, verbatim=True, annotated=annotated)


def _rank(question: str, stances: set[str | None]) -> int:
    is_named = role_of(question) == "label"
    return 2 if stances & {"favor", "against"} or (is_named and "none" in stances) else int(is_named)
