"""Which of a tool's annotations count, and whose they are."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import groupby
from typing import NamedTuple

from app.files.columns.vocabulary import is_off_topic, stance_of
from app.files.formats.json_cells import flatten
from app.files.tools.task import NOTE, OFF_TOPIC, Annotation, Given, Task


class Reading(NamedTuple):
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


class Sifter:
    """One pass over a file's tasks."""

    def __init__(self) -> None:
        self.left_out: Counter[str] = Counter()
        self.is_ours = False
        self._returned: set[int] = set()

    def readings(self, tasks: Iterable[tuple[int, Task]]) -> Iterator[Reading]:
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
                if (reading := self._reading(Reading(line, data, key), annotation, sent))
            ]
            yield from found or [Reading(records[0][0], data, key)]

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

    def _reading(self, bare: Reading, annotation: Annotation, sent: list[Given] | None) -> Reading | None:
        if not annotation.stands:
            self.left_out["unfinished"] += 1
            return None
        answers = {question: self._one(chosen) for question, chosen in annotation.answers.items() if chosen}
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

    def _one(self, chosen: list[str]) -> str:
        """A stance may come with other tags, but not with another stance."""
        stances = {stance: choice for choice in chosen if (stance := stance_of(choice))}
        if len(stances) > 1:
            self.left_out["torn"] += 1
            return ""
        if len(chosen) > 1 and any(map(is_off_topic, chosen)):
            return OFF_TOPIC
        return next(iter(stances.values()), " + ".join(dict.fromkeys(chosen)))
