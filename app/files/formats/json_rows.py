"""JSON and JSONL as a table, wherever in the file its records are."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from app.errors import UserError
from app.files import limits
from app.files.cells import Row, Rows, clean, listed, quoted
from app.files.columns.header import column_names
from app.files.columns.vocabulary import name_key, role_of
from app.files.formats.json_cells import Keys, as_cell, flatten
from app.files.formats.json_platforms import X_ARCHIVE, Posts, archived, as_posts, follow, platform_of
from app.files.formats.json_values import JsonStream, check_size, write_records
from app.files.source import Incoming, Records, Source
from app.files.tools.reading import open_tasks, tool_of

# Where web services put each page of their results.
_PAGE_KEYS = ("data", "items", "results", "records", "rows", "statuses", "tweets", "tasks")
_ROW_A_LINE = re.compile(r"\s*\[[^\[{\n][^\n]*\][ \t]*\n\s*\[")


def open_json(given: Incoming) -> Source:
    file, sheet, hints = given.text, given.sheet, {hint.casefold() for hint in given.hints}
    script = archive.end() if (archive := X_ARCHIVE.match(file.start)) else 0

    def items() -> Iterator[tuple[int, Any]]:
        with file.open() as stream:
            stream.read(script)
            yield from JsonStream(stream, file.name).items()

    def values() -> Iterator[tuple[int, Any]]:
        with file.open() as stream:
            yield from JsonStream(stream, file.name).values()

    def is_text(key: str) -> bool:
        return role_of(key) == "text" or key.casefold() in hints

    def open_pages(pages: Records, kind: str, posts: Posts) -> Source:
        def records() -> Iterator[tuple[int, Any]]:
            return enumerate((post for _, page in pages() for post in posts(page) if post is not None), 1)

        return _tabulate(given, records, f"JSON, {kind}", "record")

    # A smaller file has no room for too many rows, and is soon parsed.
    if file.path.stat().st_size > 2 * limits.ROWS:
        with file.open() as stream:
            stream.read(script)
            check_size(stream, file.name)
    if script:
        return open_pages(items, "X's archive", archived)
    if file.start.lstrip().startswith("[") and not _ROW_A_LINE.match(file.start):
        platform = next((platform_of(item) for _, item in items()), None)
        return open_pages(items, *platform) if platform else _tabulate(given, items, "JSON", "record")
    top = [value for _, value in islice(values(), 2)]
    if not top or not isinstance(top[0], dict):
        return _tabulate(given, values, "JSONL", "line")
    if sheet is None and (platform := platform_of(top[0])):
        return open_pages(values if len(top) > 1 else lambda: enumerate(top), *platform)
    if len(top) == 1 and (records := _keyed_records(top[0], is_text)):
        return _tabulate(given, lambda: enumerate(records, 1), "JSON", "record")
    lists = {}
    if _may_wrap(top, is_text) and not tool_of(top):
        lists = _record_lists(top[0], is_text)
        if not lists and len(top) == 1 and not _has_text(top[0], is_text):
            lists = _record_lists(top[0], is_text, nested=True)
    if not lists:
        limits.check_shape(file.name, file.count_lines(starting="{"), 1)
        return _tabulate(given, values, "JSONL", "line")
    if sheet is not None and sheet not in lists:
        raise UserError(f"{file.name} has no list called {quoted(sheet)}. It has {listed(list(lists))}.")
    chosen = sheet or next(iter(lists))
    limits.check_shape(file.name, len(follow(top[0], lists[chosen])), 1)

    def unwrapped() -> Iterator[tuple[int, Any]]:
        pages = top if len(top) == 1 else (value for _, value in values())
        return enumerate((record for page in pages for record in follow(page, lists[chosen])), 1)

    others = f" (of {listed(list(lists), 5)})" if len(lists) > 1 else ""
    return _tabulate(
        given, unwrapped, f"JSON, the list {quoted(chosen)}{others}", "record", list(lists), chosen
    )


def _keyed_records(document: dict[str, Any], is_text: Callable[[str], bool]) -> list[Any]:
    """The records of an object that holds columns, as pandas writes them, or that holds records by id."""
    parts = list(document.values())
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        return [document["columns"], *document["data"]]
    # Argilla's `to_dict` gives its records by id, or as columns.
    if parts and all(tool_of([part]) for part in parts):
        return parts
    has_text = any(map(is_text, document))
    if all(isinstance(part, list) and len(part) == len(parts[0]) for part in parts):
        rows = (dict(zip(document, cells, strict=True)) for cells in zip(*parts, strict=True))
        first = next(rows, {})
        if tool_of([first]) or (first and has_text and not any(isinstance(c, dict) for c in first.values())):
            return [first, *rows]
    elif all(isinstance(part, dict) for part in parts):
        is_flat = not any(isinstance(cell, list | dict) for cell in parts[0].values())
        if has_text and is_flat and all(part.keys() == parts[0].keys() for part in parts):
            return [{name: column[key] for name, column in document.items()} for key in parts[0]]
        if all(any(is_text(key) and isinstance(cell, str) for key, cell in part.items()) for part in parts):
            return [{"key" if "id" in part else "id": key} | part for key, part in document.items()]
    return []


def _may_wrap(top: list[Any], is_text: Callable[[str], bool]) -> bool:
    """A record may hold a list of replies, and a wrapper may hold `"message": "OK"`."""
    own = [key for key, value in top[0].items() if not isinstance(value, list | dict) and is_text(key)]
    if len(top) == 1:
        return all(name_key(key) in ("message", "response") for key in own)
    return not own and any(isinstance(top[0].get(key), list) for key in _PAGE_KEYS)


def _record_lists(
    wrapper: dict[str, Any],
    is_text: Callable[[str], bool],
    above: tuple[str, ...] = (),
    *,
    nested: bool = False,
) -> dict[str, tuple[str, ...]]:
    """The keys that lead to each list of records in a wrapper such as `{"data": [...]}`, nearest first."""
    found: dict[str, tuple[str, ...]] = {}
    for key, value in wrapper.items():
        keys = (*above, key)
        if isinstance(value, list) and value:
            if isinstance(value[0], dict):
                holds_records = key in _PAGE_KEYS or any(map(is_text, value[0]))
                holds_records |= nested and any(_has_text(one, is_text) for one in value[:100])
            else:
                holds_records = is_text(key)
            if holds_records or (len(wrapper) == 1 and not above):
                found[clean(".".join(keys))] = keys
        elif isinstance(value, dict) and len(keys) < 4:
            found |= _record_lists(value, is_text, keys, nested=nested)
    return dict(sorted(found.items(), key=lambda entry: len(entry[1])))


def _has_text(record: Any, is_text: Callable[[str], bool], depth: int = 4) -> bool:
    """In itself or in an object that it holds, but not in a list."""
    return isinstance(record, dict) and any(
        is_text(key) if isinstance(value, str) else depth > 1 and _has_text(value, is_text, depth - 1)
        for key, value in record.items()
    )


def _tabulate(
    given: Incoming,
    records: Records,
    kind: str,
    unit: str,
    sheets: Sequence[str] = (),
    sheet: str | None = None,
) -> Source:
    file = given.text
    if tool := tool_of(record for _, record in records()):
        return open_tasks(tool, records, file.name, f"{kind}, {file.encoding}", unit, given.classes)

    def flat_records() -> Iterator[tuple[int, dict[str, str]]]:
        header: list[str] | None = None
        for number, record in records():
            try:
                if isinstance(record, list):
                    cells = [as_cell(value, 1) for value in record]
                    if header is None:
                        is_header = any(map(role_of, cells))
                        header = cells if is_header else []
                        if is_header:
                            continue
                    names = column_names((header + [""] * len(cells))[: len(cells)])
                    yield number, dict(zip(names, cells, strict=True))
                elif record is not None:
                    for post in as_posts(record if isinstance(record, dict) else {"text": record}):
                        flat: dict[str, str] = {}
                        flatten(post, "", flat, 1)
                        yield number, flat
            except RecursionError:
                raise limits.too_deep(f"{file.name}, {unit} {number}") from None

    keys, count = Keys(), 0
    for count, (number, flat) in enumerate(flat_records(), 1):
        keys.add(flat)
        if max(map(len, flat.values()), default=0) > limits.TEXT_CHARACTERS:
            limits.check_cells(f"{file.name}, {unit} {number}", flat.values())
        if count % 1000 == 0:
            limits.check_shape(file.name, count, len(keys.names))

    def read() -> Iterator[Row]:
        return ((number, keys.cells(flat)) for number, flat in flat_records())

    columns = column_names(keys.names)
    return Source(f"{kind}, {file.encoding}", read, count, columns, unit, list(sheets), sheet, verbatim=True)


def write_json(path: Path, columns: list[str], rows: Rows, *, as_list: bool) -> int:
    return write_records(path, (dict(zip(columns, values, strict=True)) for values in rows), as_list=as_list)
