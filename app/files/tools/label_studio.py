"""Label Studio. Its JSON has a record for each task, with the task's annotations and predictions.

Its flat formats (JSON-MIN, CSV and TSV) have one for each annotation, its answers mixed in with the data.
"""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from app.files.columns.labels import ClassNames, StanceOf
from app.files.columns.vocabulary import is_machine_made, is_missing, name_key, role_of
from app.files.tools.task import (
    NOTE,
    QUESTION,
    Annotation,
    Json,
    Outgoing,
    Task,
    Tool,
    choices,
    items,
    members,
    objects,
    with_id,
    without,
    word,
)

# What JSON-MIN and CSV put beside a task's data.
FLAT_KEYS = frozenset(
    {"id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time"}
    | {"agreement", "was_cancelled"}
)


def _is_task(record: Json) -> bool:
    lists = ("annotations", "completions", "predictions")
    return isinstance(record.get("data"), dict) and any(isinstance(record.get(key), list) for key in lists)


def _read(record: Json) -> Task:
    # Its importer takes a record with no `data` for the data itself.
    if not isinstance(record.get("data"), dict):
        return Task(record, [])
    annotations = [
        Annotation(_name_of(one.get("completed_by")), _answers(one), _stands(one), _time_of(one))
        for one in objects(record.get("annotations") or record.get("completions"))
    ]
    # Taken for one person's, the later of two nameless annotations would hide a disagreement.
    for number, nameless in enumerate([one for one in annotations if one.stands and not one.analyst][1:], 2):
        nameless.analyst = f"unnamed annotator {number}"
    annotations += [Annotation("", {}, stands=False) for _ in items(record.get("drafts"))]
    return Task(with_id(record["data"], record.get("id")), annotations)


def _name_of(user: Any) -> str:
    if isinstance(user, dict):
        user = user.get("email") or user.get("id")
    # pandas writes 3.0 for 3 in a column with gaps.
    name = word(user).removesuffix(".0")
    return f"annotator {name}" if name.isdecimal() else "" if name == "None" else name


def _time_of(annotation: Json) -> str:
    return word(annotation.get("updated_at") or annotation.get("created_at"))


def _stands(annotation: Json) -> bool:
    action = annotation.get("last_action")
    if annotation.get("was_cancelled") or annotation.get("skipped") or action in ("skipped", "rejected"):
        return False
    # "Create Annotations From Predictions" copies a model's answers under the name of whoever ran it.
    if action == "prediction" or (
        annotation.get("parent_prediction") and annotation.get("lead_time") is None
    ):
        return False
    reviews = sorted(objects(annotation.get("reviews")), key=lambda review: word(review.get("created_at")))
    return not reviews or reviews[-1].get("accepted") is not False or action == "updated"


def _answers(annotation: Json) -> dict[str, list[str]]:
    answers: dict[str, list[str]] = {}
    for result in objects(annotation.get("result")):
        # A choice with a start is about a span, not about the text.
        if "start" not in members(result.get("value")) and (chosen := _chosen_in(result.get("value"))):
            answers.setdefault(word(result.get("from_name")) or QUESTION, []).extend(chosen)
    return answers


def _chosen_in(value: Any) -> list[str]:
    paths = items(members(value).get("taxonomy"))
    return choices(members(value).get("choices")) + [leaf for path in paths for leaf in choices(path)[-1:]]


def _is_flat_task(record: Json) -> bool:
    return "annotator" in record and "annotation_id" in record and ("lead_time" in record or "id" in record)


def _is_annotated(record: Json) -> bool:
    return bool(word(record.get("annotation_id")))


def _flat_choices(value: Any) -> list[str]:
    """One choice is written as itself. Several, or a taxonomy's, stay in their object."""
    if isinstance(value, str) and value.startswith(('{"choices"', '[{"taxonomy"')):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    return [one for part in objects(value) or [value] for one in _chosen_in(part)] or choices(value)


def _prepare(records: Iterable[Json], classes: ClassNames) -> Callable[[Json], Task]:
    """Only the whole file shows which keys are answers."""
    likely, data, last, mapped, foreign, seen = (set[str]() for _ in range(6))
    for record in records:
        keys = [key for key in record if key not in FLAT_KEYS]
        if not _is_annotated(record):
            data.update(key for key in keys if word(record[key]))
            continue
        seen.update(keys)
        # JSON-MIN gives the data, the task's id, the answers, and then the annotator.
        if not isinstance(record["annotation_id"], str) and "id" in record and "annotator" in record:
            order = list(record)
            between = order[order.index("id") + 1 : order.index("annotator")]
            data.update(order[: order.index("id")] if between else ())
            last.update([key for key in between if key in keys and role_of(key) in (None, "label")][-1:])
        stance_of = classes.among(record.values())
        likely.update(key for key in keys if key not in likely and _may_be_stance(key, record, stance_of))
        for key in set(keys) - foreign:
            chosen = [one for one in _flat_choices(record[key]) if not is_missing(one)]
            if any(map(classes.is_mapped, chosen)) and not _is_data(key, record):
                mapped.add(key)
            elif chosen and not any(map(stance_of, chosen)):
                foreign.add(key)
    named = {key for key in seen if classes.column and _is_named(key, classes.column)}
    found = likely - data or mapped - foreign - data or last - data - {NOTE}
    return partial(_read_flat, questions=frozenset(found | (named - data)))


def _is_named(key: str, column: str) -> bool:
    is_same = key == column or name_key(key) == name_key(column) != ""
    return is_same and not key.startswith("_data_") and key != NOTE


def _is_data(key: str, record: Json) -> bool:
    # The CSV renames data that collides with a question. With `p_favor`, our own table was the data.
    return key.startswith("_data_") or is_machine_made(key) or (key == "stance" and "p_favor" in record)


def _may_be_stance(key: str, record: Json, stance_of: StanceOf) -> bool:
    if NOTE in record:
        return key.casefold() == QUESTION
    if role_of(key) not in (None, "label") or _is_data(key, record):
        return False
    return role_of(key) == "label" or any(
        stance_of(one) in ("favor", "against") for one in _flat_choices(record[key])
    )


def _read_flat(record: Json, questions: frozenset[str] = frozenset()) -> Task:
    annotation = Annotation(
        _name_of(record.get("annotator")),
        {key: _flat_choices(value) for key, value in record.items() if key in questions},
        stands=word(record.get("was_cancelled")).casefold() not in ("true", "1"),
        time=_time_of(record),
        unattended="lead_time" in record and not word(record["lead_time"]),
    )
    data = with_id(without(record, FLAT_KEYS | questions), record.get("id"))
    return Task(data, [annotation] if _is_annotated(record) else [], word(record.get("id")) or None)


def _result(choice: str) -> list[Json]:
    return [{"from_name": QUESTION, "to_name": "text", "type": "choices", "value": {"choices": [choice]}}]


def _write(task: Outgoing) -> Iterator[Json]:
    # No `completed_by`: Label Studio refuses a file that names anyone who is not its user.
    annotations = [
        {"result": _result(label.choice), "was_cancelled": False, "ground_truth": False}
        for label in task.labels
    ]
    predictions = [
        {"model_version": guess.model, "score": guess.confidence, "result": _result(guess.stance)}
        for guess in filter(None, [task.suggestion])
    ]
    # Every key that the labelling interface shows must be in every task.
    data = task.row | {"context": task.row.get("context", "")} | task.extra | task.note(task.labels)
    yield {"data": data, "annotations": annotations, "predictions": predictions}


TOOL = Tool("Label Studio", "json", _is_task, _read, _write, FLAT_KEYS | {QUESTION})
FLAT_TOOL = replace(TOOL, is_task=_is_flat_task, read=_read_flat, prepare=_prepare)
