"""Posts, replies and comments in the shapes that platforms give them."""

import json

import pytest

from app.errors import UserError
from app.files.cleaning.cleaner import Note
from app.files.cleaning.placeholders import is_placeholder
from app.files.columns.mapping import Mapping
from app.files.records import read_records
from app.files.table import open_table

WHOLE = (
    "I have kept a shop here for twenty years, and doubted the plan, but now I think that the fees are right."
)
CUT = f"RT @shop: {WHOLE[:70]}…"


@pytest.fixture
def posts(tmp_path):
    def read(*records, **mapping):
        (path := tmp_path / "posts.jsonl").write_text("\n".join(map(json.dumps, records)))
        return list(read_records(open_table(path), Mapping(**mapping)))

    return read


@pytest.mark.parametrize(
    "record",
    [
        {"full_text": CUT, "retweeted_status": {"full_text": WHOLE, "user": {"description": "Shopkeeper"}}},
        {"text": CUT, "retweeted_status": {"text": f"{WHOLE[:80]}…", "extended_tweet": {"full_text": WHOLE}}},
        {"text": f"{WHOLE[:40]}… https://t.co/abc", "extended_tweet": {"full_text": WHOLE}},
        {"text": f"@ann {WHOLE[:40]} https://t.co/abc", "note_tweet": {"text": WHOLE}},
        {"text": CUT, "referenced_tweets": [{"type": "retweeted", "id": "9", "text": WHOLE}]},
        {"text": f"RT @shop: {WHOLE}", "retweet_text": WHOLE},
        {"text": CUT, "original": WHOLE},
        {"content": "", "reblog": {"content": f"<p>{WHOLE}</p>"}},
        {"text": "", "full_text": WHOLE, "note_tweet": {"text": WHOLE}},
        {"text": CUT, "retweeted_status": repr({"text": CUT[10:], "extended_tweet": {"full_text": WHOLE}})},
        {"text": CUT, "referenced_tweets": repr([{"type": "retweeted", "text": WHOLE, "geo": None}])},
    ],
)
def test_a_repost_or_a_long_post_is_read_whole(posts, record):
    own = next(iter(record))
    found, _ = posts({"id": 1, **record}, {"id": 2, own: "Another post, which is whole."})
    assert (found.text, found.original) == (WHOLE, record[own]) and Note.WHOLE in found.notes


def test_a_repost_gets_its_text_from_another_row_or_is_said_to_be_cut(posts):
    reposts = [
        {"id": n, "text": CUT, "referenced_tweets": [{"type": "retweeted", "id": n + 8}]} for n in (1, 2)
    ]
    first, second, _ = posts(*reposts, {"id": 9, "text": WHOLE})
    assert (first.text, first.context, second.text, second.notes) == (WHOLE, "", CUT, (Note.STILL_CUT,))


def test_emphasis_is_markup_only_in_a_file_of_html(posts):
    for other, read in (("Plain", "<b>No</b>"), ("It&#39;s", "No"), ("<i>Yes</i>", "No")):
        assert posts({"text": "<b>No</b>"}, {"text": other})[0].text == read


def test_youtubes_comments_need_no_column_named(posts):
    snippet = {
        "textDisplay": "It&#39;s a <b>bad</b> plan",
        "textOriginal": "It's a *bad* plan",
        "parentId": "p",
    }
    parent = {"id": "p", "snippet": {"textDisplay": "What do you think", "textOriginal": "What do you think"}}
    found, _ = posts({"id": "p.1", "snippet": snippet}, parent)
    assert (found.text, found.context) == ("It's a *bad* plan", "What do you think")


def test_a_quote_keeps_its_own_words(posts):
    quoting = {"text": f"{WHOLE[:70]}...", "quoted_status": {"full_text": WHOLE}, "reply_text": WHOLE}
    assert [one.notes for one in posts(quoting, {"text": "I have kept…", "bio": WHOLE})] == [(), ()]


def test_a_retweet_may_be_cut_among_its_opening_names(posts):
    [found] = posts({"text": "RT @shop: @ann @b…", "retweeted_status": {"text": "@ann @bo No fees"}})
    assert found.text == "@ann @bo No fees"


def test_a_cell_of_json_is_no_text_and_a_respondents_answer_no_label(posts):
    record = {"comments": [{"text": WHOLE}], "said": "I want the fees", "Do you agree?": "Agree"}
    assert [(one.text, one.stance) for one in posts(record, record)] == [("I want the fees", None)] * 2


def test_a_dump_may_mix_posts_and_comments(posts):
    post = {"id": "p", "title": "No fees", "selftext": "They cost too much."}
    found = posts(post, {"id": "c", "body": "I do not agree", "parent_id": "t3_p"})
    assert [one.text for one in found] == ["No fees\n\nThey cost too much.", "I do not agree"]
    assert found[1].context == found[0].text


def test_a_title_does_not_stand_in_for_an_attachment(posts):
    record = {"title": "The shopkeepers of Ayr", "text": "See attached"}
    for found in (posts(record), posts(record, text="text", joined=("title",))):
        assert [(one.text, one.notes) for one in found] == [("See attached", (Note.PLACEHOLDER,))]


def test_an_export_is_read_as_before_unless_its_text_was_edited(posts):
    before = {"stancelab_text": "Why\n\nAnn & I agree", "translated": "Wir stimmen zu"}
    records = [{"text": text, **before} for text in ("Ann &amp; I agree", "", "I agree")]
    assert [one.text for one in posts(*records)] == [before["stancelab_text"]] * 2 + ["I agree"]
    assert posts(*records, text="translated")[0].text == "Wir stimmen zu"


def test_a_title_is_read_before_its_body_or_in_its_place(posts):
    bodies = ["It is fair.", "", "[removed]", "NA", "No fees &amp; no tolls"]
    found = posts(*({"selftext": body, "title": "No fees &amp; no tolls"} for body in bodies))
    assert [one.text for one in found] == ["No fees & no tolls\n\nIt is fair.", *["No fees & no tolls"] * 4]
    assert [one.original for one in found] == bodies and found[0].extra == {"title": "No fees &amp; no tolls"}
    [gone] = posts({"title": "[deleted by user]", "selftext": "[removed]"})
    assert (gone.text, gone.notes) == ("[removed]", (Note.PLACEHOLDER,))


@pytest.mark.parametrize(
    ("column", "titles", "is_joined"),
    [
        ("body", ["Fees are fair", "Fees kill shops", "When is the vote"], True),
        ("text", ["Council debates fees"] * 3, False),
        ("post_text", ["我支持停车费", "停车费太贵了", "什么时候投票"], True),
        ("text", ["Chief Executive", "Shop owner", "Prof"], False),
        ("text", ["Comment from Ann", "Comment from Bo", "Public comment on the rule"], False),
        ("comment", ["The first video", "The second video", "The third video"], False),
    ],
)
def test_only_the_authors_own_title_is_joined(posts, column, titles, is_joined):
    records = [{"title": title, column: f"This is text {n}."} for n, title in enumerate(titles)]
    assert posts(*records)[0].text == f"{titles[0]}\n\n" * is_joined + "This is text 0."
    assert posts(*records, text=column)[0].text == posts(*records, clean=False)[0].text == "This is text 0."


def test_the_title_of_a_comments_thread_is_not_joined(posts):
    [found] = posts(
        {"id": "a", "title": "Council debates fees", "body": "I hope they pass.", "link_id": "t3_x"}
    )
    assert found.text == "I hope they pass."


def test_any_columns_can_be_joined_but_not_the_labels(posts):
    record = {"why": "It is <b>f&#97;ir</b>.", "more": "And cheap.", "view": "Keep it", "stance": "pro"}
    assert (
        posts(record, text="more", joined=("View", "why"))[0].text == "Keep it\n\nIt is fair.\n\nAnd cheap."
    )
    assert (
        posts(record, text="more", joined=("why",), clean=False)[0].text
        == "It is <b>f&#97;ir</b>.\n\nAnd cheap."
    )
    with pytest.raises(UserError, match="both the labels and a part of the texts"):
        posts(record, text="more", joined=("stance",), label="stance")
    with pytest.raises(UserError, match="past the limit"):
        posts({"a": "a" * 600_000, "b": "b" * 600_000}, text="b", joined=("a",))


@pytest.mark.parametrize(
    ("reply", "parent_id"),
    [
        ({"in_reply_to_status_id_str": "1800000000000000001"}, 1800000000000000001),
        ({"in_reply_to_id": "7"}, "7"),
        ({"parentId": 7.0}, 7),
        ({"parent_id": 0}, 0),
        ({"reply_to": 7}, 7),
        ({"parent_id": "t3_abc"}, "abc"),
        ({"parent_id": "t3_abc"}, "t3_abc"),
        ({"parent": "UgzX9k2Lm"}, "UgzX9k2Lm"),
        ({"referenced_tweets": [{"type": "quoted", "id": "2"}, {"type": "replied_to", "id": "7"}]}, "7"),
    ],
)
def test_a_reply_gets_its_parent_wherever_that_stands(posts, reply, parent_id):
    records = {"id": "2", "text": "I agree", **reply}, {"id": parent_id, "text": "Tea &amp; cake"}
    assert [one.context for one in posts(*records)] == ["Tea & cake", ""]
    assert posts(*records)[0].extra.keys() == reply.keys()
    for refused in ({"clean": False}, {"context": ""}, {"parent": ""}):
        assert [one.context for one in posts(*records, **refused)] == ["", ""]


def test_a_parent_that_is_gone_or_in_doubt_gives_no_context(posts):
    rows = [
        ("a", "A comment", "t3_a"),  # on a post that has the same id, and is not in the file
        ("b", "[deleted]", "t3_a"),
        ("c", "On the deleted one", "t1_b"),
        ("d", "One text", "t3_a"),
        ("d", "Another text", "t3_a"),
        ("e", "On either", "t1_d"),
        ("f", "x" * 9000, "f"),
        ("g", "On the long one", "f"),
    ]
    found = posts(*({"id": id, "body": body, "parent_id": parent} for id, body, parent in rows))
    assert [one.context for one in found] == [""] * 7 + ["x" * 5000 + "…"]
    with pytest.raises(UserError, match="needs another column"):
        posts({"text": "I agree", "answers": "7"}, parent="answers")


def test_nested_posts_find_their_parents(posts):
    first, uri = {"id_str": "1", "full_text": "No more fees"}, "at://ann/1"
    tweets = {"tweet": first}, {"tweet": {"id_str": "2", "full_text": "I do agree", "in_reply_to_id": "1"}}
    reply = {"uri": "at://bo/2", "record": {"text": "I do agree", "reply": {"parent": {"uri": uri}}}}
    for records in (tweets, ({"uri": uri, "record": {"text": "No more fees"}}, reply)):
        assert [one.context for one in posts(*records)] == ["", "No more fees"]


def test_a_surveys_question_about_parents_names_none(posts):
    found = posts({"id": 1, "text": "I walk.", "parent": 2}, {"id": 2, "text": "I drive.", "parent": 1})
    assert [one.context for one in found] == ["", ""]


PLACEHOLDERS = r"""[deleted]|[REMOVED]|\[deleted\]|[deleted by user]|[ Removed by Reddit ]|Attached
|[ Removed by Reddit on account of violating the [content policy](/help/contentpolicy). ]|See attached.
|Please see the attached letter.|see attachment|Please find attached our comments. Thank you.
|Please see attached comments from the Town of Ayr.|Attached please find our comment letter|Comments attached
|This comment has been removed by the author.|Our comments are attached.|See attached file(s)
|(See attached)|See uploaded file|See attachment 1 below|See attached

Thank you|[Comment removed]"""
TEXTS = """See attached. I oppose this.|See attached comments opposing the rule|Deleted|[sarcasm]|No comment
|I am attached to my car|Please see attached letter from a mother who hates this|My comments
|SEE ATTACHED LETTER FROM ME AND STOP THIS|[deleted] is all I see here
|See attached letter from Ann Smith. Do It|See attached letter of Opposition|See attached from Ann, I Agree"""


def test_only_a_text_that_says_nothing_else_is_a_placeholder():
    assert [text for text in PLACEHOLDERS.split("|") if not is_placeholder(text.strip())] == []
    assert [text for text in TEXTS.split("|") if is_placeholder(text.strip())] == []
