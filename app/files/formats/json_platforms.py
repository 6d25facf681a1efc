"""The posts in the JSON that social platforms give, each as a record of its own."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

# The files of an X archive are scripts that assign a list.
X_ARCHIVE = re.compile(r"\s*window\.YTD\.[\w.]+ *=")
_X_PAGE = {"data", "meta", "errors", "__twarc"}

Posts = Callable[[Any], Iterator[Any]]


def platform_of(page: Any) -> tuple[str, Posts] | None:
    """If this is a platform's page of results: what to call its posts, and how to get those of any page."""
    match page:
        case {"kind": "Listing", "data": {"children": list()}}:
            return "Reddit's listings", _reddit
        case {"type": "OrderedCollection" | "OrderedCollectionPage", "orderedItems": list()}:
            return "Mastodon's posts", _mastodon
        case {"kind": "youtube#commentThreadListResponse" | "youtube#commentListResponse"}:
            return "the list “items”", lambda page: iter(follow(page, ("items",)))
        case {"posts": [{"uri": _, "record": dict()}, *_]}:
            return "the list “posts”", lambda page: iter(follow(page, ("posts",)))
        case {"feed": [{"post": {"uri": _, "record": dict()}}, *_]}:
            return "the list “feed”", lambda page: iter(follow(page, ("feed",)))
        case {"data": list() | dict(), "includes": dict()}:
            return "the list “data”", _x
        # X leaves `includes` out of a page whose posts refer to no others.
        case {"data": [{"id": _, "text": _}, *_], "meta": dict()} if page.keys() <= _X_PAGE:
            return "the list “data”", _x
    return None


def archived(entry: Any) -> Iterator[Any]:
    """An X archive puts each record under a word for its kind, such as `tweet`."""
    yield from entry.values() if isinstance(entry, dict) and len(entry) == 1 else [entry]


def as_posts(record: Any) -> list[Any]:
    """A record as one row for each text in it."""
    match record:
        # Telegram splits a text wherever its formatting changes.
        case {"type": "message", "text": list(parts)}:
            texts = [part.get("text") if isinstance(part, dict) else part for part in parts]
            if all(isinstance(text, str) for text in texts):
                return [record | {"text": "".join(map(str, texts))}]
        # A reply on YouTube takes the columns of the comment that began its thread.
        case {"id": thread, "snippet": {"topLevelComment": dict()}, "replies": {"comments": list(replies)}}:
            return [
                _without(record, "replies"),
                *(
                    {"id": reply.get("id"), "snippet": {"parentId": thread, "topLevelComment": reply}}
                    for reply in replies
                    if isinstance(reply, dict)
                ),
            ]
    return [record]


def follow(value: Any, keys: Sequence[str]) -> list[Any]:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, list) else [value]


def _without(record: dict[str, Any], *keys: str) -> dict[str, Any]:
    return {key: value for key, value in record.items() if key not in keys}


def _x(page: Any) -> Iterator[Any]:
    """Each post, with the whole text of those that it repeats, quotes or replies to."""
    included = (one for one in follow(page, ("includes", "tweets")) if isinstance(one, dict))
    texts = {
        str(one.get("id")): {key: one[key] for key in ("text", "note_tweet") if key in one}
        for one in included
    }
    for post in follow(page, ("data",)):
        for other in follow(post, ("referenced_tweets",)):
            if isinstance(other, dict):
                other |= texts.get(str(other.get("id")), {})
        yield post


def _reddit(page: Any) -> Iterator[Any]:
    """A comment holds its replies as a listing. A `more` stands for comments that were not fetched."""
    waiting = [page]
    while waiting:
        match waiting.pop():
            case {"kind": "Listing", "data": {"children": list(children)}}:
                waiting.extend(reversed(children))
            case {"kind": kind, "data": dict(post)} if kind != "more":
                waiting.append(post.get("replies"))
                yield _without(post, "replies")


def _mastodon(page: Any) -> Iterator[Any]:
    """A boost has only the address of what it repeats, and so is a row with no text."""
    for activity in follow(page, ("orderedItems",)):
        match activity:
            case {"object": dict(post)}:
                # These are addresses, which would pass for the text that a post answers.
                yield _without(post, "context", "@context")
            case _:
                yield activity
