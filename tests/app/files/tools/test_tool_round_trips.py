"""Our exports, read back at once and after each tool has had them."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.files.cells import clean
from app.files.exports.export import ExportRow
from app.files.tools.known import TOOLS
from app.files.tools.task import CHOICES, Given
from app.files.tools.writing import LabelledRow, write_tasks

COLUMNS = ["Text", "label", "created_at", "file_label", "score", "status", "source", "stancelab", "answer"]
WORDS = st.text(min_size=1, max_size=12).map(clean).filter(bool)
ONE = st.builds(Given, st.just("Ann"), st.sampled_from(CHOICES), st.sampled_from(["analyst", "reviewed"]))
TWO = st.builds(
    lambda a, b: [Given("Ann", a, "analyst"), Given("Bø", b, "analyst")], *[st.sampled_from(CHOICES)] * 2
)
ROWS = st.lists(
    st.tuples(
        st.sampled_from(["1", "007", "1284736251908472833"]),
        st.sampled_from(["Cars", "=Buses"]),
        WORDS,
        st.just("") | WORDS,
        st.dictionaries(st.sampled_from(COLUMNS), st.just("model") | WORDS, max_size=4),
        st.lists(ONE, max_size=1) | TWO,
    ),
    min_size=1,
    max_size=5,
    unique_by=lambda row: row[:4],
)


def exported(save, tool, rows):
    """Every row has a prediction, which is its stance unless its labels agree."""
    path = save(b"", "out.json")
    made = []
    for number, (own_id, target, text, context, extra, labels) in enumerate(rows):
        source = labels[0].source if len({label.choice for label in labels}) == 1 else "model"
        row = ExportRow(number, own_id, target, text, "favor", source, (0.7, 0.2, 0.1), "stcc-1", extra)
        made.append(LabelledRow(row, context, labels))
    assert write_tasks(path, TOOLS[tool], made, COLUMNS) == len(rows)
    text = path.read_text(encoding="ascii")  # so that it reads the same in every locale
    return json.loads(text) if TOOLS[tool].extension == "json" else list(map(json.loads, text.splitlines()))


def through_label_studio(tasks):
    """It numbers the tasks, and credits their annotations to the user who imports them."""
    return [
        task
        | {
            "id": n,
            "annotations": [one | {"completed_by": 1, "lead_time": None} for one in task["annotations"]],
        }
        for n, task in enumerate(tasks, 1)
    ]


def through_json_min(tasks):
    rows = []
    for task in through_label_studio(tasks):
        answers = [{"stance": one["result"][0]["value"]["choices"][0]} for one in task["annotations"]]
        for answer in answers[::-1] or [{}]:
            made = {"annotator": 1 if answer else None, "annotation_id": len(rows) + 1 if answer else None}
            rows.append(
                task["data"] | {"id": task["id"]} | answer | made | {"created_at": "2024", "lead_time": None}
            )
    return rows


def through_prodigy(tasks):
    """`db-in` accepts whatever has no answer."""
    return [{"answer": "accept"} | task for task in tasks]


def through_doccano(examples):
    return [{"id": n} | example | {"Comments": []} for n, example in enumerate(examples)]


def through_argilla(records):
    """Flattened, as `to_list(flatten=True)` gives them."""
    rows = []
    for record in records:
        responses = record["responses"].get("stance", [])
        parts = {"": "value", ".users": "user_id", ".status": "status"}
        answers = {
            f"stance.responses{end}": [one[key] for one in responses] or None for end, key in parts.items()
        }
        guess = {"stance.suggestion": record["suggestions"].get("stance", {}).get("value")}
        rows.append(
            {"id": record["id"], "status": record["status"]}
            | record["fields"]
            | record["metadata"]
            | answers
            | guess
        )
    return rows


@pytest.mark.parametrize(
    ("tool", "through"),
    [
        *((tool, list) for tool in TOOLS),
        ("label-studio", through_label_studio),
        ("label-studio", through_json_min),
        ("prodigy", through_prodigy),
        ("doccano", through_doccano),
        ("argilla", through_argilla),
    ],
)
@settings(max_examples=20)
@given(rows=ROWS)
def test_rows_and_peoples_labels_come_back_and_suggestions_do_not(tool, through, save, read, rows):
    found = {}
    for record in read(save(json.dumps(through(exported(save, tool, rows))), "back.json")):
        extra = {name: cell for name, cell in record.extra.items() if cell and name != "context"}
        row = found.setdefault(
            record.place, (record.id, record.target, record.text, record.context, extra, [])
        )
        if record.stance:
            choice = "off-topic" if record.off_topic else record.stance
            row[-1].append(Given(record.analyst, choice, "reviewed" if record.reviewed else "analyst"))
    if tool == "doccano":
        stances = [{label.choice.replace("off-topic", "none") for label in row[-1]} for row in rows]
        rows = [(*row[:-1], row[-1][: len(own) == 1]) for row, own in zip(rows, stances, strict=True)]
    assert [(*row[:-1], sorted(row[-1])) for row in found.values()] == rows


def test_predictions_copied_to_annotations_in_label_studio_are_no_labels(save, read):
    [task] = exported(save, "label-studio", [("1", "Cars", "Shut it", "", {}, [])])
    task["annotations"] = [{"result": task["predictions"][0]["result"], "parent_prediction": 1}]
    for back in (through_label_studio([task]), through_json_min([task])):
        assert [record.stance for record in read(save(json.dumps(back), "back.json"))] == [None]


def test_a_new_annotator_joins_the_labels_that_went_out(save, read):
    tasks = exported(
        save, "label-studio", [("1", "Cars", "Shut it", "", {}, [Given("Ann", "none", "analyst")])]
    )
    [task] = through_label_studio(tasks)
    task["annotations"].append(task["annotations"][0] | {"completed_by": 2, "lead_time": 4})
    assert [record.analyst for record in read(save(json.dumps([task]), "back.json"))] == [
        "Ann",
        "annotator 2",
    ]


def test_each_tool_gets_a_suggestion_in_its_own_place_and_an_id_of_its_own(save):
    rows = [("1", "Cars", "Shut it", "", {}, []), ("1", "Buses", "Shut it", "", {}, [])]
    [prediction] = exported(save, "label-studio", rows)[0]["predictions"]
    assert (prediction["model_version"], prediction["score"]) == ("stcc-1", 0.7)
    assert prediction["result"] == [
        {"from_name": "stance", "to_name": "text", "type": "choices", "value": {"choices": ["favor"]}}
    ]
    cars, buses = exported(save, "argilla", rows)
    assert cars["suggestions"] == {"stance": {"value": "favor", "score": 0.7, "agent": "stcc-1"}}
    assert cars["id"] != buses["id"]
    cars, buses = exported(save, "prodigy", rows)
    assert cars["meta"]["suggestion"] == "favor"
    assert cars.keys().isdisjoint({"accept", "answer", "label"})
    assert cars["_input_hash"] != buses["_input_hash"]
    assert "favor" not in json.dumps(exported(save, "doccano", rows))
