"""JSON in the shapes that each platform gives it."""

import json

import pytest

from app.files.table import open_table


def listing(*things):
    return {"kind": "Listing", "data": {"children": [{"kind": kind, "data": one} for kind, one in things]}}


def thread(number, text, *replies):
    def comment(name, said):
        return {"id": name, "snippet": {"textOriginal": said}}

    found = {"id": number, "snippet": {"topLevelComment": comment(number, text)}}
    answers = [comment(f"{number}.{place}", said) for place, said in enumerate(replies)]
    return found | ({"replies": {"comments": answers}} if replies else {})


def columns(path, *names):
    table = open_table(path)
    return [tuple(cells[table.columns.index(name)] for name in names) for cells in table.sample]


# A page that holds one post, and the columns of its id and its text.
PAGES = {
    "Reddit": (lambda n, text: listing(("t1", {"id": n, "body": text})), "id", "body"),
    "X": (lambda n, text: {"data": [{"id": n, "text": text}], "meta": {}}, "id", "text"),
    "Bluesky's search": (
        lambda n, text: {"posts": [{"uri": n, "record": {"text": text}}], "cursor": "c"},
        "uri",
        "record.text",
    ),
    "Bluesky's feed": (
        lambda n, text: {"feed": [{"post": {"uri": n, "record": {"text": text}}}], "cursor": "c"},
        "post.uri",
        "post.record.text",
    ),
    "Mastodon": (
        lambda n, text: {
            "type": "OrderedCollection",
            "orderedItems": [{"id": "activity", "object": {"id": n, "content": text}}],
        },
        "id",
        "content",
    ),
    "YouTube": (
        lambda n, text: {"kind": "youtube#commentThreadListResponse", "items": [thread(n, text)]},
        "id",
        "snippet.topLevelComment.snippet.textOriginal",
    ),
}


@pytest.mark.parametrize("platform", PAGES)
def test_one_page_a_list_of_pages_and_a_page_a_line(platform, save):
    page, *names = PAGES[platform]
    posts = [("1", "Keep the fees"), ("2", "Drop them")]
    pages = [page(*post) for post in posts]
    assert columns(save(json.dumps(pages[0]), "a.json"), *names) == posts[:1]
    assert columns(save(json.dumps(pages), "a.json"), *names) == posts
    assert columns(save("\n".join(map(json.dumps, pages)), "a.jsonl"), *names) == posts


def test_reddit_replies_are_rows(save, read):
    reply = {"id": "b", "body": "Not so", "parent_id": "t1_a", "replies": ""}
    replies = listing(("t1", reply), ("more", {"id": "d", "children": ["d"]}))
    page = listing(
        ("t1", {"id": "a", "body": "Too dear", "parent_id": "t3_p", "replies": replies}),
        ("t1", {"id": "c", "body": "No"}),
    )
    found = [(one.id, one.text, one.context) for one in read(save(json.dumps(page), "a.json"))]
    assert found == [("a", "Too dear", ""), ("b", "Not so", "Too dear"), ("c", "No", "")]


def test_youtube_replies_are_rows(save, read):
    page = {"items": [thread("a", "They are too dear.", "That is not so."), thread("b", "I like the fees.")]}
    assert [(one.id, one.text, one.context) for one in read(save(json.dumps(page), "a.json"))] == [
        ("a", "They are too dear.", ""),
        ("a.0", "That is not so.", "They are too dear."),
        ("b", "I like the fees.", ""),
    ]


def test_a_mastodon_archive_with_a_boost_and_a_reply(save, read):
    first = {"id": "https://m/1", "content": "<p>Too dear</p>", "context": "https://m/contexts/1"}
    posts = [
        "https://n/9",
        first,
        {"id": "https://m/2", "content": "<p>Not so</p>", "inReplyTo": "https://m/1"},
    ]
    page = {"type": "OrderedCollection", "orderedItems": [{"id": "act", "object": one} for one in posts]}
    found = [(one.text, one.context) for one in read(save(json.dumps(page), "outbox.json"))]
    assert found == [("", ""), ("Too dear", ""), ("Not so", "Too dear")]


def test_an_x_archive(save, triples):
    tweets = json.dumps([{"tweet": {"id": "1", "full_text": "Too dear"}}], indent=2)
    assert triples(save(f"window.YTD.tweets.part0 = {tweets}", "tweets.js")) == [("1", "Too dear", None)]
    assert open_table(save(tweets, "tweets.json")).columns == ["tweet.id", "tweet.full_text"]


def test_only_a_later_page_of_x_includes_posts(save, read):
    repost = {"id": "2", "text": "RT @ann: Yes…", "referenced_tweets": [{"type": "retweeted", "id": "7"}]}
    pages = [
        {"data": [{"id": "1", "text": "No"}], "meta": {}},
        {"data": [repost], "includes": {"tweets": [{"id": "7", "text": "Yes, and soon."}]}, "meta": {}},
    ]
    for content in (json.dumps(pages), "\n".join(map(json.dumps, pages))):
        assert [one.text for one in read(save(content, "a.json"))] == ["No", "Yes, and soon."]


def test_a_telegram_text_in_parts(save, triples):
    message = {"id": 1, "type": "message", "text": ["No, ", {"type": "bold", "text": "never"}, "."]}
    assert triples(save(json.dumps({"id": 9, "messages": [message]}), "a.json")) == [
        ("1", "No, never.", None)
    ]


def test_one_record_is_not_a_wrapper_of_what_it_quotes(save, read):
    record = {"record": {"text": "The fees are too high."}, "quotes": [{"record": {"text": "Are they?"}}]}
    assert [one.text for one in read(save(json.dumps(record), "a.json"))] == ["The fees are too high."]
