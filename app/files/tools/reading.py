"""A labelling tool's file as a table: a row for each person's annotation, or for a task that has none."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import groupby, islice
from typing import Any, NamedTuple

from app.errors import UserError
from app.files import limits
from app.files.cells import Row, clean
from app.files.columns.header import column_names
from app.files.columns.labels import ClassNames, StanceOf
from app.files.columns.vocabulary import is_off_topic, name_key, role_of
from app.files.exports.own_columns import LONG, wide_columns
from app.files.formats.json_cells import Keys, flatten
from app.files.source import Annotated, Records, Source
from app.files.tools.argilla import FLATTENED
from app.files.tools.known import READERS
from app.files.tools.label_studio import FLAT_KEYS
from app.files.tools.task import NOTE, OFF_TOPIC, Annotation, Given, Task, Tool

Tasks = Callable[[], Iterator[tuple[int, Task]]]

_OTHER_KEYS = ("text", "label", "Comments", "status", "answer", "accept", "_input_hash", "_task_hash")
_MARKS = {name_key(key): key for key in (*FLAT_KEYS, NOTE, *_OTHER_KEYS)}
_LEFT_OUT = {
    "unfinished": "cancelled, rejected or not submitted by a person",
    "torn": "with more than one stance",
}
_NO_ANSWERS = (
    "The file has annotations, but no answers were found in them. If a column holds the stances, name it"
    " with --label-column."
)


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


def open_tasks(tool: Tool, records: Records, name: str, kind: str, unit: str, classes: ClassNames) -> Source:
    read = tool.read
    if tool.prepare:
        read = tool.prepare((record for _, record in records() if isinstance(record, dict)), classes)

    def tasks() -> Iterator[tuple[int, Task]]:
        for line, record in records():
            if isinstance(record, dict):
                yield line, read(record)
            elif record is not None:
                raise UserError(
                    f"{name}, {unit} {line} is not one of {tool.name}'s tasks, as the others are."
                )

    return tabulate(tool, tasks, name, kind, unit, classes)


def tabulate(tool: Tool, tasks: Tasks, name: str, kind: str, unit: str, classes: ClassNames) -> Source:
    def readings(sifter: _Sifter) -> Iterator[tuple[int, _Reading]]:
        try:
            yield from enumerate(sifter.readings(tasks()), 1)
        except RecursionError:
            raise limits.too_deep(name) from None

    sifter, keys, count = _Sifter(classes), Keys(), 0
    stances: dict[str, set[str | None]] = defaultdict(set)
    mapped: set[str] = set()
    newest: dict[int, tuple[str, int]] = {}
    for count, reading in readings(sifter):
        keys.add(reading.data)
        if reading.answers:
            newest[reading.whose] = max(newest.get(reading.whose, ("", 0)), (reading.time, count))
            stance_of = classes.among(reading.data.values())
            for question, answer in reading.answers.items():
                stances[question].add(stance_of(answer))
                if classes.is_mapped(answer):
                    mapped.add(question)
        if count % 1000 == 0:
            limits.check_shape(name, count, len(keys.names) + len(stances))
    # Someone who answered a task twice has changed their mind.
    standing = {number for _, number in newest.values()}

    def read() -> Iterator[Row]:
        for number, reading in readings(_Sifter(classes)):
            answers = reading.answers if reading.answers and number in standing else {}
            made = [*(answers.get(question, "") for question in stances), reading.analyst, reading.source]
            yield reading.line, [*keys.cells(reading.data), *made, reading.task]

    taken = {clean(key).casefold() for key in keys.names}
    made = [f"annotation.{key}" if key.casefold() in taken else key for key in (*stances, "annotator")]
    columns = column_names([*keys.names, *made, "annotation.source", "annotation.task"])
    *questions, analyst, source, task = columns[len(keys.names) :]
    ranks = [_rank(question, found, is_mapped=question in mapped) for question, found in stances.items()]
    likeliest = [question for question, rank in zip(questions, ranks, strict=True) if rank == max(ranks)]
    annotated = Annotated(
        questions, likeliest, analyst, source, task, tool.reserved if sifter.is_ours else frozenset()
    )
    left_out = "".join(
        f", without {size:,} annotation{'s' * (size > 1)} {_LEFT_OUT[why]}"
        for why, size in sifter.left_out.items()
    )
    description = f"{tool.name}'s {kind}{left_out}"
    notes = [_NO_ANSWERS] if sifter.unanswered and not questions and classes.column is None else []
    return Source(description, read, count, columns, unit, verbatim=True, annotated=annotated, notes=notes)


def _rank(question: str, stances: set[str | None], *, is_mapped: bool) -> int:
    """The user's map says less than a stance does, as its 1 or its yes may answer any question."""
    is_named = role_of(question) == "label"
    if stances & {"favor", "against"} or (is_named and "none" in stances):
        return 4
    return 2 * is_mapped + is_named


class _Reading(NamedTuple):
    """A task with one person's answers, or with nobody's."""

    line: int
    data: dict[str, str]
    task: str
    analyst: str = ""
    source: str = ""
    answers: dict[str, str] | None = None
    time: str = ""

    @property
    def whose(self) -> int:
        return hash((self.task, *self.data.values(), self.analyst))


class _Sifter:
    """Finds, in one pass over a file's tasks, which annotations count and whose they are."""

    def __init__(self, classes: ClassNames) -> None:
        self._classes = classes
        self.left_out: Counter[str] = Counter()
        self.is_ours = False
        self.unanswered = False
        self._returned: set[int] = set()

    def readings(self, tasks: Iterable[tuple[int, Task]]) -> Iterator[_Reading]:
        numbered = (
            (line, task, f"#{n}" if task.key is None else task.key) for n, (line, task) in enumerate(tasks)
        )
        flat = ((line, *self._data(task), key, task.annotations) for line, task, key in numbered)
        # Label Studio's flat formats give a task once for each annotation, the newest first.
        for (data, sent, key), group in groupby(flat, key=lambda parts: parts[1:4]):
            records = [(line, annotations) for line, *_, annotations in group]
            timed = [(line, one) for line, annotations in records for one in annotations]
            found = [
                reading
                for line, annotation in sorted(timed, key=lambda entry: entry[1].time)
                if (reading := self._reading(_Reading(line, data, key), annotation, sent))
            ]
            yield from found or [_Reading(records[0][0], data, key)]

    def _data(self, task: Task) -> tuple[dict[str, str], list[Given] | None]:
        """The task's cells and, if it began as an export of ours, the labels that it left with."""
        data: dict[str, str] = {}
        flatten(task.data, "", data, 1)
        if NOTE in data:
            with suppress(ValueError, TypeError, KeyError):
                note = json.loads(data[NOTE])
                sent = [Given(*map(str, label)) for label in note["labels"]]
                data["id"], self.is_ours = str(note["id"]), True
                return {key: cell for key, cell in data.items() if key != NOTE and cell}, sent
        return {key: cell for key, cell in data.items() if key != NOTE or cell}, None

    def _reading(self, bare: _Reading, annotation: Annotation, sent: list[Given] | None) -> _Reading | None:
        if not annotation.stands:
            self.left_out["unfinished"] += 1
            return None
        self.unanswered |= not annotation.answers
        stance_of = self._classes.among(bare.data.values(), of_answers=True)
        answers = {
            question: self._one(chosen, stance_of)
            for question, chosen in annotation.answers.items()
            if chosen
        }
        if not any(answers.values()):
            return None
        reading = bare._replace(analyst=annotation.analyst, answers=answers, time=annotation.time)
        # A tool credits the labels that it imports to whoever imports them.
        for label in sent or []:
            whose = bare._replace(analyst=label.analyst).whose
            if label.choice in answers.values() and whose not in self._returned:
                self._returned.add(whose)
                return reading._replace(analyst=label.analyst, source=label.source)
        if sent is not None and annotation.unattended:
            self.left_out["unfinished"] += 1
            return None
        return reading

    def _one(self, chosen: list[str], stance_of: StanceOf) -> str:
        """A stance may come with other tags, but not with another stance."""
        stances = {stance: choice for choice in chosen if (stance := stance_of(choice))}
        if len(stances) > 1:
            self.left_out["torn"] += 1
            return ""
        if len(chosen) > 1 and any(map(is_off_topic, chosen)):
            return OFF_TOPIC
        return next(iter(stances.values()), " + ".join(dict.fromkeys(chosen)))
