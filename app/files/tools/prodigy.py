"""Prodigy's `choice` and `classification` tasks: a line for each annotator's answer."""

import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from app.files.columns.labels import NO_CLASS_NAMES, ClassNames
from app.files.tools.task import (
    CHOICES,
    Annotation,
    Json,
    Outgoing,
    Task,
    Tool,
    choices,
    lifted,
    objects,
    without,
    word,
)

_OWN = frozenset(
    {"answer", "accept", "options", "label", "config", "flagged", "versions", "sessions"}
    | {"_input_hash", "_task_hash", "_session_id", "_annotator_id", "_view_id", "_timestamp"}
    | {"view_id", "default", "tokens", "spans", "score", "priority", "pattern", "suggestion"}
)
# A session that nobody named is called after the time that the server started.
_UNNAMED = re.compile(r"\d{4}-\d\d-\d\d_\d\d-\d\d-\d\d$")


def _is_task(record: Json) -> bool:
    if "_task_hash" in record or "_input_hash" in record:
        return True
    if record.get("answer") in ("accept", "reject", "ignore"):
        return not record.keys().isdisjoint({"accept", "options", "label", "_view_id", "_session_id"})
    return "text" in record and any("id" in option for option in objects(record.get("options")))


def _prepare(_: Iterable[Json], classes: ClassNames) -> Callable[[Json], Task]:
    return partial(_read, classes=classes)


def _read(record: Json, classes: ClassNames = NO_CLASS_NAMES) -> Task:
    # Prodigy itself takes equal inputs for one example, whatever line they are on.
    task = Task(
        without(lifted(without(record, _OWN), "meta"), frozenset({"score", "pattern", "suggestion"})), [], ""
    )
    # With no answer, `label` and `accept` are what the annotator is yet to be shown.
    if answer := word(record.get("answer")):
        name = word(record.get("_annotator_id") or record.get("_session_id"))
        analyst = "" if _UNNAMED.search(name) else name
        time = word(record.get("_timestamp"))
        chosen = _chosen(record, classes, task.data)
        task.annotations.append(Annotation(analyst, {"label": chosen}, answer == "accept", time))
    return task


def _chosen(record: Json, classes: ClassNames, data: Json) -> list[str]:
    if not word(record.get("accept")) and not word(record.get("options")):
        return choices(record.get("label"))
    texts = {word(option.get("id")): word(option.get("text")) for option in objects(record.get("options"))}
    stance_of = classes.among(data.values())

    def name(option: str) -> str:
        """An option has an id and a text, and the user's map may go by either."""
        both = option, texts.get(option) or option
        known = (one for is_known in (classes.is_mapped, stance_of) for one in both if is_known(one))
        return next(known, both[option.isdecimal()])

    return list(map(name, choices(record.get("accept"))))


def _write(task: Outgoing) -> Iterator[Json]:
    meta = without(task.row, frozenset({"text"})) | task.extra
    if task.suggestion:
        # Never in `accept`: `db-in` marks a task that has no answer as accepted.
        meta |= {"suggestion": task.suggestion.stance, "score": task.suggestion.confidence}
    # Prodigy's own hash is of the text alone, which would drop the text's other targets as repeats.
    digest = zlib.crc32(f"{task.id}\0{task.row['target']}\0{task.row['text']}".encode()) - 2**31
    record = {
        "text": task.row["text"],
        "meta": meta,
        "options": [{"id": choice, "text": choice} for choice in CHOICES],
        "_view_id": "choice",
        "_input_hash": digest,
        "_task_hash": digest,
    }
    for label in task.labels:
        names = {"_annotator_id": label.analyst, "_session_id": label.analyst}
        yield record | {"accept": [label.choice], "answer": "accept"} | names | task.note([label])
    if not task.labels:
        yield record | task.note([])


TOOL = Tool(
    "Prodigy", "jsonl", _is_task, _read, _write, frozenset({"score", "pattern", "suggestion"}), _prepare
)
