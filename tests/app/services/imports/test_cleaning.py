"""Cleaned texts in the workspace: their exports, their exclusions, and files that come again."""

import json

import pytest

from app.files.tools.known import TOOLS
from app.services.corpus import columns, targets

HEADER = "id,title,selftext,parent_id"
POSTS = [
    ("a", "No fees", "", ""),
    ("b", "Why I agree", "Tea &amp;amp; <b>cake</b> &lt;i&gt;now&lt;/i&gt;", ""),
    ("c", "", "I don&#39;t", "b"),
    ("d", "", "[deleted]", "b"),
    ("e", "", "Plain words", ""),
]
READ = ["No fees", "Why I agree\n\nTea &amp; cake <i>now</i>", "I don't", "", "Plain words"]
GIVEN = [post[2] for post in POSTS]
DETAILS = {"options": ["--details", "--now"]}
CASES = """posts.parquet posts.csv.gz survey.zip survey.dta retweets.jsonl reddit-comments.ndjson
reddit-posts.ndjson qualtrics.csv docket.csv mastodon.json"""


@pytest.fixture
def read_as(exported):
    return lambda: [text for (text,) in exported("stancelab_text", **DETAILS)]


@pytest.mark.parametrize("name", CASES.split())
def test_source_case(name, import_cases, stancelab, exported, tmp_path):
    folder = import_cases.with_name("source-cases")
    expected = json.loads((folder / "expected.json").read_text(encoding="utf-8"))
    assert set(expected) == set(CASES.split())
    case = expected[name]
    stancelab("import", folder / name, "--target", "fees")
    rows = exported("id", "stancelab_text", **DETAILS)
    assert [text for _, text in rows if text] == case["reads"]
    assert len(rows) == len(case["reads"]) + case["without_text"]
    assert "ids" not in case or [row_id for row_id, _ in rows] == case["ids"]
    stancelab("export", tmp_path / "tasks.json", "--format", "label-studio")
    tasks = [task["data"] for task in json.loads((tmp_path / "tasks.json").read_text(encoding="utf-8"))]
    assert {task["id"]: task["context"] for task in tasks if task.get("context")} == case.get(
        "context_of", {}
    )
    assert "Added 0 rows" in stancelab("import", folder / name, "--target", "fees")


def test_an_export_has_the_files_text_and_with_details_the_one_that_was_read(
    bring, exported, read_as, stancelab, tmp_path
):
    said = bring(POSTS, header=HEADER)
    assert "read as plain text: 2 rows. Read with “title” before the text: 2 rows." in said
    assert exported("text", "title") == [(post[2], post[1]) for post in POSTS]
    assert read_as() == READ
    assert "than the column text holds: 3." in stancelab("export", tmp_path / "plain.csv")


def test_cleaning_can_be_switched_off(bring, read_as):
    assert "Excluded" not in bring(POSTS, "--no-clean", header=HEADER)
    assert read_as() == GIVEN


@pytest.mark.parametrize("header", [HEADER, HEADER.replace("id,", "n,", 1)])
@pytest.mark.parametrize(("first", "second"), [(["--no-clean"], []), ([], ["--no-clean"]), ([], [])])
def test_a_file_is_recognised_however_it_is_cleaned(bring, exported, read_as, header, first, second):
    bring(POSTS, *first, header=header)
    before = read_as()
    said = bring(POSTS, *second, header=header)
    assert "Added 0 rows" in said and ("Still read as when they first came" in said) == (first != second)
    labelled = [(*post, "favor" * (post[0] == "c")) for post in [("f", "", "A new one", ""), *POSTS[:0:-1]]]
    assert "Added 1 row and 1 label" in bring(labelled, *second, header=f"{header},stance")
    assert read_as() == [*before, "A new one"]
    assert [text for text, stance in exported("text", "stance") if stance] == ["I don&#39;t"]


def test_targets_share_a_files_rows_however_they_are_cleaned(bring, exported):
    rows = [(post[0], post[2]) for post in POSTS]
    bring(rows, "--no-clean", header="id,text")
    assert "Still read as when they first came: 2 rows" in bring(rows, header="id,text", target="U")
    assert exported("targets", options=["--wide"]) == [("T; U",)] * len(POSTS)


@pytest.mark.both_databases
def test_another_target_can_join_other_columns_and_gets_no_row_twice(workspace, bring, read_as):
    bring(POSTS, "--no-clean", header=HEADER)
    bring(POSTS, header=HEADER, target="U")
    assert sorted(read_as()) == sorted(GIVEN + READ)
    bring([("z", "Only for U")], header="id,text", target="U")
    assert [targets.reuse_texts(workspace, *pair, "Ann") for pair in ((2, 1), (1, 2))] == [0, 1]


@pytest.mark.parametrize(("reply", "added"), [("2", "2 rows"), ("kx81f2", "1 row")])
def test_another_parent_makes_another_reply_only_among_counted_rows(bring, reply, added):
    bring([(1, "Double the fees", ""), (reply, "I agree", 1)], header="id,text,parent_id")
    assert f"Added {added}" in bring(
        [(1, "End the fees", ""), (reply, "I agree", 1)], header="id,text,parent_id"
    )


def test_posts_that_share_only_their_number_and_an_empty_body_are_different(bring, read_as):
    bring([(1, "No fees", "")], header="id,title,selftext")
    bring([(1, "More fees", "")], header="id,title,selftext")
    bring([(1, "Dr", ""), (2, "", "A text")], "--text-column", "text", header="id,title,text")
    assert read_as() == ["No fees", "More fees", "", "A text"]


def test_a_post_with_no_body_is_found_by_its_id_when_its_title_is_left_out(bring):
    bring(POSTS, header=HEADER)
    labelled = [("a", "", "against"), ("e", "Plain words", "none")]
    assert "Added 0 rows and 2 labels" in bring(labelled, header="id,text,stance")


def test_posts_without_ids_that_came_without_their_titles_are_told_apart_by_those(bring, exported):
    posts = [("No fees", ""), ("More fees", ""), ("Why", "So"), ("Drop", "[removed]"), ("Keep", "[removed]")]
    bring(posts, "--no-clean", header="title,selftext")
    noted = [(*post, post[0].upper()) for post in [("New", "[removed]"), *posts[::-1]]]
    assert "Added 1 row" in bring(noted, header="title,selftext,note")
    assert all(title.upper() == note for title, note in exported("title", "note"))


def test_a_context_that_was_imported_with_its_html_is_the_same_context(bring):
    rows, header = [(1, "I agree", "Tea &amp; cake")], "id,text,context"
    bring(rows, "--no-clean", header=header)
    assert "Added 0 rows" in bring(rows, header=header)


@pytest.mark.parametrize(
    "options", [["csv"], ["xlsx", "--details"], ["jsonl", "--wide"], *([t] for t in TOOLS)]
)
def test_every_export_comes_back_as_the_same_rows(bring, stancelab, read_as, tmp_path, options):
    bring([(*post, "against") for post in POSTS], header=f"{HEADER},stance")
    path = tmp_path / f"out.{TOOLS[options[0]].extension if options[0] in TOOLS else options[0]}"
    stancelab("export", path, "--now", "--format", *options)
    assert "Added 0 rows and 0 labels" in stancelab("import", path)
    stancelab("imports", "--undo", 2, "--yes")
    stancelab("imports", "--undo", 1, "--yes")
    stancelab("import", path)
    assert read_as() == READ


@pytest.mark.parametrize("column", ["id,text", "n,text"])
@pytest.mark.parametrize("text", ["I don&#39;t", "I don't"])
def test_an_audit_or_a_model_may_give_either_text(bring, column, text):
    bring(POSTS, header=HEADER)
    sample, header = [("c", text, "against")], f"{column},stance"
    assert "Added 0 rows and 1 prediction" in bring(sample, "--predictions", "M", header=header)
    assert "Added 0 rows and 1 label" in bring(sample, "--audit", header=header)


def test_placeholders_are_excluded_by_one_rule_that_can_be_undone(bring, stancelab, exported, tmp_path):
    def excluded():
        return [row_id for row_id, mark in exported("id", "stancelab_excluded", **DETAILS) if mark]

    bring([(*post, "favor") for post in POSTS], header=f"{HEADER},stance")
    more = [("x", "See attached file(s)"), ("y", "See attached file(s)")]
    assert "Excluded: 2 rows with only a placeholder" in bring(more, header="id,text")
    assert excluded() == ["d", "x", "y"]
    stancelab("report", tmp_path / "report.html", "--now")
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "we excluded 3 with only a placeholder" in report and "read without HTML" in report
    stancelab("imports", "--undo", 2)
    assert excluded() == ["d"]
    stancelab("exclude", "--undo", 1)
    bring([*POSTS, ("f", "", "[removed]", "")], header=HEADER)
    assert excluded() == ["f"]


def test_the_flag_joins_columns_in_the_order_given(bring, read_as):
    bring([("Why", "Yes")], "--text-column", "q2", "--text-column", "q1", header="q1,q2")
    assert read_as() == ["Yes\n\nWhy"]


SURVEY = [
    ("Response ID", "Where do you live?", "What do you think of the fees?"),
    ('{"ImportId":"_recordId"}', '{"ImportId":"QID1"}', '{"ImportId":"QID2_TEXT"}'),
    ("R_1", "Ayr", "I think that they are fair."),
    ("R_2", "Troon", "They will close my shop."),
]


def test_a_surveys_code_still_names_its_column_after_the_import(workspace, bring, stancelab, exported):
    bring(SURVEY, header="ResponseId,Q1,Q2")
    assert columns.find(workspace, 1, "q1").name == "Where do you live?"
    stancelab("exclude", "--column", "Q1", "--value", "Ayr")
    assert exported("Where do you live?", "stancelab_excluded") == [("Ayr", "yes"), ("Troon", "")]


@pytest.mark.both_databases
def test_a_rule_about_a_code_holds_for_a_surveys_later_responses(bring, stancelab, exported):
    bring([("R_0", "Ayr", "An earlier answer of mine.")], header="ResponseId,Q1,Q2")
    stancelab("exclude", "--column", "Q1", "--value", "Ayr")
    bring(SURVEY, header="ResponseId,Q1,Q2")
    assert exported("Q1", "stancelab_excluded") == [("Ayr", "yes"), ("Ayr", "yes"), ("Troon", "")]
