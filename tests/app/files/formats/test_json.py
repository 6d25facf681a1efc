import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.files.formats import json_values
from app.files.table import open_table

A = {"id": 1284736251908472833, "text": "Yes", "stance": "favor"}
B = {"id": 2, "text": "No", "stance": None}
ROWS = [("1284736251908472833", "Yes", "favor"), ("2", "No", None)]


def lines(*values, **options):
    return "".join(json.dumps(value, **options) + "\n" for value in values)


SAME = {
    "list": lines([A, B], indent=2),
    "lines": lines(A, B),
    "indented lines": lines(A, B, indent=2),
    "byte-order mark and gaps": "\ufeff" + lines(A, B).replace("\n", "\r\n\r\n"),
    "wrapper": lines({"message": "OK", "meta": {"count": 2}, "data": [A, B]}),
    "deep wrapper": lines({"response": {"docs": [A, B]}}),
    "texts deep in a wrapper": lines(
        {
            "total": 2,
            "hits": [
                {"id": row["id"], "doc": {"text": row["text"], "label": row["stance"]}} for row in (A, B)
            ],
        }
    ),
    "pages": lines({"data": [A], "meta": {}}, {"data": [B]}, {"meta": {}}),
    "columns": lines({key: [A[key], B[key]] for key in A}),
    "indexed columns": lines({key: {"0": A[key], "1": B[key]} for key in A}),
    "split": lines({"columns": list(A), "index": [0, 1], "data": [list(A.values()), list(B.values())]}),
    "by id": lines({row["id"]: {"text": row["text"], "stance": row["stance"]} for row in (A, B)}),
    "list of rows": lines([list(A), list(A.values()), list(B.values())]),
    "a row a line": lines(list(A), list(A.values()), list(B.values())),
    "other letter case": lines(A, {key.upper(): value for key, value in B.items()}),
    "late key": lines({"id": A["id"], "text": "Yes", "stance": "favor"}, {"text": "No", "id": 2}),
    "label in a list": lines(A | {"stance": ["favor"]}, B | {"stance": []}),
    "NaN": lines(A, B | {"stance": float("nan")}),
    "nested": lines(
        *({"id": row["id"], "data": {"text": row["text"], "label": row["stance"]}} for row in (A, B))
    ),
    "trailing comma": lines([A, B]).replace("]", ",]"),
    "lists end to end": lines([A], [], [B]),
    "records with commas": lines(A, B).replace("\n", ",\n"),
    "records on one line": lines(A, B).replace("\n", ""),
    "raw line break": lines([A, B]).replace("Yes", "Yes\n"),
    "UTF-16": lines([A, B]).encode("utf-16"),
    "replies": lines(A | {"replies": [{"text": "Me too"}]}, B),
}


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
@pytest.mark.parametrize("variant", SAME)
def test_a_variant_reads_like_the_clean_file(variant, name, save, triples):
    assert triples(save(SAME[variant], name)) == ROWS


def test_json_under_another_extension(save, triples):
    assert triples(save(SAME["lines"], "a.txt")) == ROWS


def test_values_stay_as_they_are_spelt(save, read):
    [record] = read(
        save('{"text": 1984, "user": {"id": 1.50, "ok": true}, "tags": ["é", 1e3, {"a": null}]}', "a.json")
    )
    assert (record.id, record.text) == ("", "1984")
    assert record.extra == {"user.id": "1.50", "user.ok": "true", "tags": '["é", 1e3, {"a": null}]'}


def test_nul_and_half_an_emoji_do_not_get_through(save, read):
    [record] = read(save(r'{"text": "cut \u0000off \ud83d", "k\u0000\udc00": ["\ud83d", 1]}', "a.json"))
    assert (record.text, record.extra) == ("cut off �", {"k�": '["�", 1]'})


def test_a_repeated_key_loses_nothing(save, refusal):
    assert "“text”, “text (2)”" in refusal(save('{"text": "Yes", "text": "No"}', "a.json"))


def test_one_of_several_lists_can_be_chosen(save, triples, refusal):
    path = save(lines({"train": [A], "test": [B]}), "a.json")
    assert open_table(path).sheets == ["train", "test"]
    assert "“train” (of “train”, “test”)" in open_table(path).description
    assert triples(path, sheet="test") == ROWS[1:]
    assert "no list called “dev”" in refusal(path, sheet="dev")


@pytest.mark.parametrize("block", range(1, 24))
def test_a_value_may_straddle_blocks(block, save, read, monkeypatch):
    monkeypatch.setattr(json_values, "_BLOCK", block)
    path = save(lines([123456789.125, "Yes 🚲", True, B]), "a.json")
    assert [record.text for record in read(path)] == ["123456789.125", "Yes 🚲", "true", "No"]


_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text('[]{},"\\a\n🚲', max_size=20),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("ab"), inner),
    max_leaves=4,
)


@given(values=st.lists(_VALUES, max_size=4), block=st.integers(1, 40), indent=st.sampled_from([None, 1]))
def test_blocks_of_any_size_give_the_values_and_their_lines(values, block, indent):
    starts = [lines(*values[:at], indent=indent).count("\n") + 1 for at in range(len(values))]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_values, "_BLOCK", block)
        as_list = json_values.JsonStream(io.StringIO(lines(values, indent=indent)), "a.json")
        as_lines = json_values.JsonStream(io.StringIO(lines(*values, indent=indent)), "a.jsonl")
        assert list(as_list.items()) == list(enumerate(values, 1))
        assert list(as_lines.values()) == list(zip(starts, values, strict=True))


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (lines(A, B) + '{"text": "cut', "line 3 is not valid JSON: unterminated string"),
        ('[\n{"text": "a"}\n{"text": "b"}]', "line 3 is not valid JSON: a comma"),
        ('[{"text": "a"},', "not valid JSON"),
        ('[{"text": "a"}]\n{"text": "b"}', "line 2 is not valid JSON: something follows"),
        ("{'text': 'a'}", "line 1 is not valid JSON"),
        ("[]", "has no rows"),
        ("{}", "has no rows"),
        (lines([A, B | {"stance": "maybe"}]), "record 2: the label “maybe”"),
        (lines(A | {"stance": ["favor", "none"]}), "line 1: the label"),
    ],
)
def test_refusals(content, words, save, refusal):
    assert words in refusal(save(content, "a.json"))


@pytest.mark.parametrize("pages", [1, 2])
def test_a_page_of_posts_has_the_whole_texts_that_they_refer_to(pages, save):
    referred = [{"type": "retweeted", "id": "7"}, {"type": "quoted", "id": "8"}]
    included = {"id": "7", "text": "Yes, and…", "note_tweet": {"text": "Yes, and soon."}, "lang": "en"}
    page = {
        "data": [{"id": "1", "text": "RT @ann: Yes…", "referenced_tweets": referred}],
        "includes": {"tweets": [included]},
    }
    table = open_table(save(f"{json.dumps(page)}\n" * pages + '{"meta": {}}' * (pages - 1), "a.jsonl"))
    assert (table.columns, table.sheets) == (["id", "text", "referenced_tweets"], [])
    whole = referred[0] | {"text": "Yes, and…", "note_tweet": {"text": "Yes, and soon."}}
    assert [json.loads(cells[2]) for cells in table.sample] == [[whole, referred[1]]] * pages
