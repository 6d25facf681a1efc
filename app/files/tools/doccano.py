"""doccano's text classification. It has no place for a suggestion, nor for a second analyst."""

from collections.abc import Iterator
from typing import Any

from app.files.columns.vocabulary import is_missing
from app.files.tools.task import NOTE, Annotation, Json, Outgoing, Task, Tool, choices, lifted, without, word

_OWN = frozenset({"label", "Comments"})
# Its importer passes a record's keys as arguments beside these.
_ARGUMENTS = frozenset({"data", "meta", "filename", "upload_name", "example_uuid", "categories", "cls"})
# With these, a record would be taken for another tool's.
_OTHERS = frozenset({"annotation_id", "answer", "_input_hash", "_task_hash"})


def _is_task(record: Json) -> bool:
    if "label" not in record:
        return False
    # A table with one label a row reads the same as any other, and is left alone.
    is_several = isinstance(record["label"], list) or len(_chosen(record["label"])) > 1
    return NOTE in record or ("Comments" in record and is_several)


def _chosen(label: Any) -> list[str]:
    """Its CSV joins several labels with #."""
    is_joined = isinstance(label, str) and "#" in label and not is_missing(label)
    return choices(label.split("#") if is_joined else label)


def _read(record: Json) -> Task:
    data = lifted(without(record, _OWN), "meta")
    if word(record.get("Comments")):
        data["Comments"] = record["Comments"]
    return Task(
        data, [Annotation("", {"label": _chosen(record.get("label"))})], word(record.get("id")) or None
    )


def _write(task: Outgoing) -> Iterator[Json]:
    settled = task.labels[:1] if task.is_settled else []
    yield task.row | {"label": [label.choice for label in settled]} | task.extra | task.note(settled)


TOOL = Tool("doccano", "jsonl", _is_task, _read, _write, _OWN | _ARGUMENTS | _OTHERS)
