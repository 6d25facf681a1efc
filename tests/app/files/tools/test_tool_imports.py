"""Documents in the shapes that each tool's own documentation and source give."""

import csv
import io
import json
from zipfile import ZipFile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.errors import UserError
from app.files import limits
from app.files.table import open_table


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def table(records):
    out = io.StringIO()
    writer = csv.DictWriter(out, list(dict.fromkeys(key for record in records for key in record)))
    writer.writeheader()
    writer.writerows(records)
    return out.getvalue()


@pytest.fixture(scope="session")
def said(read):
    """Each row's text, with what each analyst made of it."""

    def said(path, **options):
        rows = {}
        for record in read(path, **options):
            assert record.again == (record.place in rows)
            _, labels = rows.setdefault(record.place, (record.text, {}))
            if record.stance:
                assert record.analyst not in labels
                labels[record.analyst] = "off-topic" if record.off_topic else record.stance
        return list(rows.values())

    return said


def result(*chosen, name="view"):
    return {"from_name": name, "to_name": "text", "type": "choices", "value": {"choices": list(chosen)}}


def annotation(user, *chosen, **more):
    return {"id": 9, "completed_by": user, "result": [result(*chosen)], "lead_time": 2.5} | more


def task(*annotations, text="Shut the road", **more):
    return {"id": 7, "data": {"text": text}, "annotations": list(annotations)} | more


@pytest.mark.parametrize("dump", [json.dumps, lines, lambda tasks: json.dumps({"total": 1, "tasks": tasks})])
def test_label_studio_annotators_are_analysts(dump, save, said):
    path = save(
        dump([task(annotation(3, "Favor"), annotation({"email": "bo@example.org"}, "Off-topic"))]), "a.json"
    )
    assert said(path) == [("Shut the road", {"annotator 3": "favor", "bo@example.org": "off-topic"})]


@pytest.mark.parametrize(
    "unfit",
    [
        task(annotation(1, "favor", was_cancelled=True)),
        task(annotation(1, "favor", last_action="rejected")),
        task(
            annotation(
                1,
                "favor",
                reviews=[{"accepted": True, "created_at": "1"}, {"accepted": False, "created_at": "2"}],
            )
        ),
        task(annotation(1, "favor", parent_prediction=4, lead_time=None)),
        task(annotation(1, "favor", last_action="prediction")),
        task(annotation(1, "favor", "against")),
        task(drafts=[annotation(1, "favor")]),
        task(predictions=[{"result": [result("favor")], "score": 0.9}]),
        task(data={"text": "Shut the road", "stance": "favor"}),
        {"data": {"text": "Shut the road"}, "completions": [annotation(1, "favor", skipped=True)]},
    ],
)
def test_label_studio_has_much_that_is_no_label(unfit, save, said):
    assert said(save(json.dumps([unfit]), "a.json")) == [("Shut the road", {})]
    assert said(save(json.dumps(unfit), "a.json")) == [("Shut the road", {})]


def test_a_prediction_that_a_person_submitted_is_their_label(save, said):
    path = save(json.dumps([task(annotation(1, "favor", "sarcasm", parent_prediction=4))]), "a.json")
    assert said(path)[0][1] == {"annotator 1": "favor"}


def test_an_annotator_who_answers_twice_means_the_later(save, said):
    both = annotation(1, "favor", updated_at="2024-05-02"), annotation(1, "none", updated_at="2024-05-01")
    assert said(save(json.dumps([task(*both)]), "a.json"))[0][1] == {"annotator 1": "favor"}


def test_nameless_annotations_can_disagree(save, said):
    path = save(json.dumps([task(annotation(None, "favor"), annotation(None, "none"))]), "a.json")
    assert sorted(said(path)[0][1].values()) == ["favor", "none"]


def test_the_description_counts_what_was_left_out(save):
    path = save(
        json.dumps([task(annotation(1, "favor", was_cancelled=True), annotation(2, "pro", "con"))]), "a.json"
    )
    assert open_table(path).description == (
        "Label Studio's JSON, UTF-8, without 1 annotation cancelled, rejected or not submitted by a person,"
        " without 1 annotation with more than one stance"
    )


def test_the_question_about_stance_is_found_or_asked_for(save, said, refusal):
    def asked(*results):
        return save(json.dumps([task()] * 250 + [task({"completed_by": 1, "result": results})]), "a.json")

    assert said(asked(result("angry", name="tone"), result("con")))[-1][1] == {"annotator 1": "against"}
    two = asked(result("favor", name="cars"), result("against", name="buses"))
    assert "“cars”, “buses”. Choose one with --label-column" in refusal(two)
    assert said(two, label="buses")[-1][1] == {"annotator 1": "against"}
    assert "record 251: the label “Yes”" in refusal(asked(result("Yes")))
    assert said(asked(result("Yes")), labels={"yes": "favor"})[-1][1] == {"annotator 1": "favor"}


def test_a_tasks_data_gives_the_other_columns(save, read):
    data = {
        "body": "Shut the road",
        "tweet_id": 12,
        "target": "Cars",
        "parent_text": "Well?",
        "user": {"age": 3},
    }
    [record] = read(save(json.dumps([task(annotation(1, "favor"), data=data)]), "a.json"))
    assert (record.id, record.target, record.context) == ("12", "Cars", "Well?")
    assert record.extra == {"parent_text": "Well?", "user.age": "3"}


def test_our_own_table_as_a_projects_data_gives_no_label(save, said):
    data = {"text": "Shut the road", "stance": "none", "source": "model", "confidence": 0.8}
    path = save(
        json.dumps([task({"completed_by": 1, "result": [result("favor", name="stance")]}, data=data)]),
        "a.json",
    )
    assert said(path)[0][1] == {"annotator 1": "favor"}
    assert said(path, label="stance")[0][1] == {}


@pytest.mark.parametrize(("dump", "name"), [(json.dumps, "a.json"), (table, "a.csv")])
def test_label_studios_flat_formats(dump, name, save, said, read):
    def row(task, text, user, **more):
        made = {"annotator": user, "annotation_id": user and 10 * task + user, "lead_time": user and 1.5}
        return {"text": text, "id": task, "ward": "North"} | more | made

    rows = [
        row(1, "Shut it", 2, view="Against"),
        row(1, "Shut it", 1, view="Favor"),
        row(2, "Keep it", None),
        row(3, "Shut it", 1, view="Favor", was_cancelled=True),
    ]
    path = save(dump(rows), name)
    both = {"annotator 1": "favor", "annotator 2": "against"}
    assert said(path) == [("Shut it", both), ("Keep it", {}), ("Shut it", {})]
    assert read(path)[0].extra == {"ward": "North"}


def test_a_tidied_header_still_marks_a_tools_table(save, said):
    path = save(
        "View,ID,Text,Ward,Annotator,Annotation ID,Was cancelled\npro,1,Hi,a,3.0,5,\ncon,1,Hi,a,4,6,TRUE\n"
    )
    assert said(path) == [("Hi", {"annotator 3": "favor"})]


def test_json_min_tells_an_answer_from_the_data_by_its_place(save, said, refusal):
    made = {"annotator": 1, "annotation_id": 5, "lead_time": 2}
    rows = [{"text": "Shut it", "label": "against", "id": 1, "view": "favor"} | made]
    assert said(save(json.dumps(rows), "a.json")) == [("Shut it", {"annotator 1": "favor"})]
    rows.append({"text": "Keep it", "label": "favor", "id": 2, "view": "Unsure"} | made)
    assert "the label “Unsure”" in refusal(save(json.dumps(rows), "a.json"))


CODED = {"1 (Pro)": "favor", "2 (Anti)": "against", "4 (Unsure)": None}
NUMBERED = {"1": "favor", "2": "against", "4": None}


def flat_rows(question, pro, anti, unsure):
    """Every task is annotated, so nothing but the values tells the answers from the data."""
    answers = [(1, 1, pro), (1, 2, anti), (2, 1, unsure), (3, 1, json.dumps({"choices": [pro, "sarcasm"]}))]
    return [
        {"text": f"Text {task}", "ward": "North", "id": task, question: chosen, "tone": "calm"}
        | {"annotator": user, "annotation_id": 10 * task + user, "lead_time": 1.5}
        for task, user, chosen in answers
    ]


@pytest.mark.parametrize(("dump", "name"), [(json.dumps, "a.json"), (table, "a.csv")])
@pytest.mark.parametrize("labels", [CODED, NUMBERED])
@pytest.mark.parametrize(("question", "named"), [("view", None), ("view", "View"), ("answer", None)])
def test_the_users_column_and_map_find_a_flat_files_question(dump, name, labels, question, named, save, said):
    assert said(save(dump(flat_rows(question, *labels)), name), label=named, labels=labels) == [
        ("Text 1", {"annotator 1": "favor", "annotator 2": "against"}),
        ("Text 2", {}),
        ("Text 3", {"annotator 1": "favor"}),
    ]


def test_annotations_whose_question_is_not_found_are_mentioned(save, refusal):
    path = save(table(flat_rows("view", *CODED)))
    assert "name it with --label-column" in open_table(path).notes[0]
    assert open_table(path, label_column="view").notes == open_table(path, label_column="").notes == []
    assert "the label “1 (Pro)”" in refusal(path, label="view")


def test_a_named_column_that_unannotated_tasks_fill_is_nobodys_answer(save, said):
    rows = [*flat_rows("view", *CODED)[:1], {"text": "Text 2", "id": 2, "view": "2 (Anti)"}]
    assert said(save(table(rows)), label="view", labels=CODED) == [
        ("Text 1", {"": "favor"}),
        ("Text 2", {"": "against"}),
    ]


@pytest.mark.parametrize("labels", [CODED, NUMBERED])
def test_the_users_map_picks_the_question_and_the_stance_among_tags(labels, save, said):
    pro, anti, _ = labels
    first = {"completed_by": 1, "result": [result("calm", name="tone"), result("sarcasm", pro)]}
    path = save(json.dumps([task(first, annotation(2, pro, anti))]), "a.json")
    assert said(path, labels=labels) == [("Shut the road", {"annotator 1": "favor"})]
    path = save(lines(examples([pro, "sarcasm"], [pro, anti])), "a.jsonl")
    assert said(path, labels=labels) == [("Text 0", {"": "favor"}), ("Text 1", {})]
    record = argilla("completed", ("u1", pro))
    record["responses"] = {
        "tone": [{"user_id": "u1", "value": "calm"}],
        "view": record["responses"]["stance"],
    }
    for named in (None, "view.responses"):
        assert said(save(json.dumps([record]), "a.json"), label=named, labels=labels)[0][1] == {"u1": "favor"}


@pytest.mark.parametrize("labels", [CODED, {"7": "favor"}])
def test_a_map_may_go_by_the_text_or_the_id_of_prodigys_option(labels, save, said):
    options = [{"id": 7, "text": "1 (Pro)"}, {"id": 8, "text": "2 (Anti)"}]
    path = save(lines([line("Shut it", "ann", "accept", options=options, accept=[7])]), "a.jsonl")
    assert (
        said(path, labels=labels)
        == said(path, label="accept", labels=labels)
        == [("Shut it", {"ann": "favor"})]
    )


def test_the_users_map_finds_a_plain_tables_labels_unless_any_column_could_hold_them(save, triples):
    path = save("text,view,copies\nShut it,1 (Pro),1\nHm,4 (Unsure),2\n")
    assert [stance for *_, stance in triples(path, labels=CODED)] == ["favor", None]
    assert [stance for *_, stance in triples(path, labels=NUMBERED)] == [None, None]


def zipped(**files):
    out = io.BytesIO()
    with ZipFile(out, "w") as archive:
        for name, content in files.items():
            archive.writestr(name.replace("_", "."), content)
    return out.getvalue()


def examples(*labels, join=list):
    return [
        {"id": n, "text": f"Text {n}", "label": join(label), "Comments": join([])}
        for n, label in enumerate(labels)
    ]


@pytest.mark.parametrize(
    ("dump", "name", "join"), [(lines, "jsonl", list), (json.dumps, "json", list), (table, "csv", "#".join)]
)
def test_doccano(dump, name, join, save, said):
    ann, bo = (
        dump(examples(["favor"], [], ["against", "favor"], join=join)),
        dump(examples(["none"], ["con"], [], join=join)),
    )
    assert said(save(ann, f"ann.{name}")) == [("Text 0", {"": "favor"}), ("Text 1", {}), ("Text 2", {})]
    archive = save(zipped(**{f"ann_{name}": ann, f"bo_{name}": bo}), "upload")
    assert said(archive) == [
        ("Text 0", {"ann": "favor", "bo": "none"}),
        ("Text 1", {"bo": "against"}),
        ("Text 2", {}),
    ]
    assert said(save(zipped(**{f"all_{name}": ann}), "a.zip"))[0][1] == {"": "favor"}


def test_a_zip_that_will_not_do(save, refusal, monkeypatch):
    mixed = zipped(a_csv="text\nHello", ann_jsonl=lines(examples(["favor"])))
    assert "not one of doccano's" in refusal(save(mixed, "a.zip"))
    whole = zipped(ann_jsonl=lines(examples(["favor"])))
    assert "damaged" in refusal(save(whole.replace(b"favor", b"flavr"), "a.zip"))
    monkeypatch.setattr(limits, "ROWS", 2)
    assert "limit of 2 rows" in refusal(save(zipped(ann_jsonl=lines(examples([], [], []))), "a.zip"))


OPTIONS = [{"id": 0, "text": "Against"}, {"id": 1, "text": "In favour"}]


def line(text, who, answer, **more):
    made = {"text": text, "_input_hash": len(text), "_annotator_id": who, "answer": answer}
    return {key: value for key, value in (made | more).items() if value is not None}


def test_prodigy_choices(save, said, read):
    records = [
        line("Unseen", None, None, options=OPTIONS, accept=[1]),
        line("Shut it", "roads-ann", "accept", options=OPTIONS, accept=[1], meta={"ward": "North"}),
        line("Keep it", "roads-ann", "ignore", options=OPTIONS, accept=[0]),
        line("Keep it", "roads-bo", "reject", options=OPTIONS, accept=[0]),
        line("Shut it", "roads-bo", "accept", options=OPTIONS, accept=[0], meta={"ward": "North"}),
        line("Hm", "roads-bo", "accept", options=OPTIONS, accept=[], label="favor"),
    ]
    path = save(lines(records), "a.jsonl")
    both = {"roads-ann": "favor", "roads-bo": "against"}
    assert said(path) == [("Unseen", {}), ("Shut it", both), ("Keep it", {}), ("Hm", {})]
    assert read(path)[1].extra == {"ward": "North"}


@pytest.mark.parametrize(("dump", "name"), [(lines, "a.jsonl"), (table, "a.csv")])
def test_prodigy_asks_about_one_label_at_a_time(dump, name, save, said):
    records = [
        line("Shut it", "2024-05-01_09-00-00", "reject", label="AGAINST", score=0.6),
        line("Keep it", "2024-05-01_09-00-00", "accept", label="NONE", score=0.5),
        line("Shut it", "2024-05-02_09-00-00", "accept", label="FAVOR", score=0.4),
        line("Keep it", "2024-05-02_09-00-00", "accept", label="AGAINST", score=0.3),
    ]
    assert said(save(dump(records), name)) == [("Shut it", {"": "favor"}), ("Keep it", {"": "against"})]


def argilla(status, *responses):
    guess = {"stance": {"value": "none", "score": 0.9, "agent": "m"}}
    answers = [dict(zip(("user_id", "value", "status"), one, strict=False)) for one in responses]
    fields = {"fields": {"text": "Shut it"}, "metadata": {"ward": "North"}}
    return {"id": "r1", **fields, "suggestions": guess, "responses": {"stance": answers}, "status": status}


@pytest.mark.parametrize(
    ("record", "labels"),
    [
        (argilla("pending"), {}),
        (argilla("pending", ("u1", "favor")), {}),
        (argilla("completed", ("u1", "favor"), ("u2", "against")), {"u1": "favor", "u2": "against"}),
        (argilla("pending", ("u1", "favor", "submitted"), ("u2", "against", "draft")), {"u1": "favor"}),
        (argilla("completed", ("u1", ["favor"], "submitted"), ("u2", "none", "discarded")), {"u1": "favor"}),
        (
            argilla("completed")
            | {
                "responses": [
                    {"values": {"stance": {"value": "favor"}}, "status": "submitted", "user_id": "u1"},
                    {"values": {"stance": {"value": "none"}}, "status": "discarded", "user_id": "u2"},
                ]
            },
            {"u1": "favor"},
        ),
    ],
)
def test_argilla_nested(record, labels, save, said, read):
    path = save(json.dumps([record]), "records.json")
    assert said(path) == [("Shut it", labels)]
    for as_dict in ({"r1": record}, {key: [value] for key, value in record.items()}):
        assert said(save(json.dumps(as_dict), "records.json")) == [("Shut it", labels)]
    assert (read(path)[0].id, read(path)[0].extra) == ("r1", {"ward": "North"})


@pytest.mark.parametrize(("dump", "name"), [(json.dumps, "a.json"), (lines, "a.jsonl"), (table, "a.csv")])
def test_argilla_flattened(dump, name, save, said):
    def row(text, values, users, statuses):
        answers = {
            "stance.responses": values,
            "stance.responses.users": users,
            "stance.responses.status": statuses,
        }
        return {"id": text, "status": "pending", "text": text, "stance.suggestion": "none"} | answers

    rows = [
        row("Unseen", None, None, None),
        row("Shut it", [None, "in favor", "against"], list("abc"), ["discarded", "submitted", "draft"]),
    ]
    assert said(save(dump(rows), name)) == [("Unseen", {}), ("Shut it", {"b": "favor"})]


def test_a_column_may_be_named_by_its_path(save, read):
    path = save(json.dumps([task(data={"title": "Roads", "said": "Shut it"})]), "a.json")
    assert read(path, text="data.said")[0].text == "Shut it"


def test_plain_files_are_not_taken_for_a_tools(save):
    for record in (
        {"text": "Hi", "answer": "accept"},
        {
            "id": "1",
            "target": "Cars",
            "text": "Hi",
            "stance": "favor",
            "source": "analyst",
            "_task_hash": "5",
        },
        {"data": {"text": "Hi", "label": "favor"}},
        {"text": "Hi", "label": "favor", "Comments": "fine"},
        {"text": "Hi", "annotator": "Ann", "fields": {"a": 1}},
    ):
        assert open_table(save(lines([record] * 2), "a.jsonl")).annotated is None


KEYS = "data text annotations result value choices reviews fields responses values label accept options"
ANYTHING = st.recursive(
    st.sampled_from([None, True, 0, 1.5, "", "favor", "accept", "[", "[a]", '{"id": 1, "labels": [[1]]}']),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(
            st.sampled_from([*KEYS.split(), "stancelab", "meta", "answer", "status", "id"]), inner, max_size=4
        )
    ),
    max_leaves=12,
)


@given(st.lists(ANYTHING, min_size=1, max_size=5))
def test_a_malformed_task_is_read_or_refused_but_never_a_crash(save, read, oddities):
    for first in (task(), examples([])[0], line("Hi", "ann", "accept"), argilla("pending")):
        broken = [first | odd if isinstance(odd, dict) else dict.fromkeys(first, odd) for odd in oddities]
        try:
            assert read(save(json.dumps([first, *broken]), "a.json"))
        except UserError as error:
            assert str(error).isprintable()
