"""Label Studio's JSON-MIN, CSV and TSV: an annotation a record, its answers mixed in with the task's data."""

import json
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from app.files.columns.vocabulary import is_machine_made, role_of, stance_of
from app.files.tools import label_studio
from app.files.tools.label_studio import FLAT_KEYS, chosen_in, name_of, time_of
from app.files.tools.task import (
    NOTE,
    QUESTION,
    Annotation,
    Json,
    Task,
    choices,
    is_true,
    objects,
    with_id,
    without,
    word,
)


def _is_task(record: Json) -> bool:
    return "annotator" in record and "annotation_id" in record and ("lead_time" in record or "id" in record)


def _is_annotated(record: Json) -> bool:
    return bool(word(record.get("annotation_id")))


def _chosen(value: Any) -> list[str]:
    """One choice is written as itself. Several, or a taxonomy's, stay in their object."""
    if isinstance(value, str) and value.startswith(('{"choices"', '[{"taxonomy"')):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    return [one for part in objects(value) or [value] for one in chosen_in(part)] or choices(value)


def _prepare(records: Iterable[Json]) -> Callable[[Json], Task]:
    """Only the whole file shows which keys are answers."""
    likely: set[str] = set()
    data: set[str] = set()
    last: set[str] = set()
    for record in records:
        keys = [key for key in record if key not in FLAT_KEYS and role_of(key) in (None, "label")]
        if not _is_annotated(record):
            data.update(key for key in keys if word(record[key]))
            continue
        # JSON-MIN gives the data, the task's id, the answers, and then the annotator.
        order = [key for key in record if key in ("id", "annotator") or key in keys]
        is_json = not isinstance(record["annotation_id"], str)
        if is_json and {"id", "annotator"} <= set(order) and order.index("id") + 1 < order.index("annotator"):
            data.update(order[: order.index("id")])
            last.add(order[order.index("annotator") - 1])
        likely.update(key for key in keys if key not in likely and _may_be_stance(key, record))
    return partial(_read, questions=frozenset(likely - data or last - data - {NOTE}))


def _may_be_stance(key: str, record: Json) -> bool:
    if NOTE in record:
        return key.casefold() == QUESTION
    # The CSV renames data that collides with a question. With `p_favor`, our own table was the data.
    if key.startswith("_data_") or is_machine_made(key) or (key == "stance" and "p_favor" in record):
        return False
    return role_of(key) == "label" or any(
        stance_of(one) in ("favor", "against") for one in _chosen(record[key])
    )


def _read(record: Json, questions: frozenset[str] = frozenset()) -> Task:
    annotation = Annotation(
        name_of(record.get("annotator")),
        {key: _chosen(value) for key, value in record.items() if key in questions},
        stands=not is_true(record.get("was_cancelled")),
        time=time_of(record),
        unattended="lead_time" in record and not word(record["lead_time"]),
    )
    data = with_id(without(record, FLAT_KEYS | questions), record.get("id"))
    return Task(data, [annotation] if _is_annotated(record) else [], word(record.get("id")) or None)


TOOL = replace(label_studio.TOOL, is_task=_is_task, read=_read, prepare=_prepare)
