"""The values of a JSON or JSONL file, one at a time, so that a long list is never held whole.

The standard library does the parsing. Streaming parsers refuse NaN, raw line breaks and half an emoji, all of
which real exports hold, and they respell numbers.
"""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TextIO

from app.errors import UserError
from app.files import limits
from app.files.columns.header import column_names

_NOT_SPACE = re.compile(r"[^\s\ufeff]")
_BLOCK = 1 << 20
# Numbers, true, false, null, NaN, Infinity and spaces.
_PLAIN = b"0123456789+-.eEtrufalsnNIiy: \t\r"
# JSON allows these raw, but `splitlines` and some editors would end a line at them.
_LINE_ENDS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


class Number(str):
    """A fraction as the file spells it, with no digit lost to a float."""

    __slots__ = ()


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) == len(pairs):
        return members
    return dict(zip(column_names([key for key, _ in pairs]), (value for _, value in pairs), strict=True))


# NaN is how pandas writes a missing value.
_DECODER = json.JSONDecoder(
    object_pairs_hook=_object, parse_float=Number, parse_constant=lambda _: None, strict=False
)


class JsonStream:
    """Feeds the decoder a block at a time, and steps over what stands between the values."""

    def __init__(self, stream: TextIO, name: str) -> None:
        self._stream, self._name = stream, name
        self._text, self._at, self._line = "", 0, 1

    def values(self) -> Iterator[tuple[int, Any]]:
        """Each value at the top of the file, with its line."""
        while self._peek():
            yield self._line, self._value()
            self._take(",")

    def items(self) -> Iterator[tuple[int, Any]]:
        """Each item of the list, or lists, at the top of the file, with its number."""
        number = 0
        while self._take("["):
            while not self._take("]"):
                number += 1
                yield number, self._value()
                if not self._take(",") and self._peek() != "]":
                    raise self._invalid(self._line, "a comma or a closing bracket is missing")
        if self._peek():
            raise self._invalid(self._line, "something follows the list")

    def _peek(self) -> str:
        while not (found := _NOT_SPACE.search(self._text, self._at)):
            self._move(len(self._text))
            if not self._read_more():
                return ""
        self._move(found.start())
        return found[0]

    def _take(self, mark: str) -> bool:
        found = self._peek() == mark
        self._at += found
        return found

    def _value(self) -> Any:
        while True:
            # A value that ends or fails near the end of a block may go on in the next.
            edge = len(self._text) - 16
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
                if end <= edge or not self._read_more():
                    self._move(end)
                    return value
            except json.JSONDecodeError as error:
                if (error.pos <= edge and not error.msg.startswith("Unterminated")) or not self._read_more():
                    self._move(error.pos)
                    why = error.msg.removesuffix(" at").removesuffix(" starting")
                    raise self._invalid(self._line, why) from None
            except ValueError:
                raise self._invalid(self._line, "a number has thousands of digits") from None
            except RecursionError:
                raise limits.too_deep(f"{self._name}, line {self._line}") from None

    def _move(self, to: int) -> None:
        self._line += self._text.count("\n", self._at, to)
        self._at = to

    def _read_more(self) -> bool:
        # Growing by a multiple keeps the retries on one large value linear in its size.
        more = self._stream.read(max(_BLOCK, 3 * (len(self._text) - self._at)))
        if more:
            self._text, self._at = self._text[self._at :] + more, 0
        return bool(more)

    def _invalid(self, line: int, why: str) -> UserError:
        return UserError(f"{self._name}, line {line} is not valid JSON: {why[0].lower()}{why[1:]}.")


def check_size(stream: TextIO, name: str) -> None:
    """Refuses what is surely too large or too deep, from its brackets and commas alone.

    Parsing up to a limit takes many times as long, and holds a wrapper such as `{"data": [...]}` whole.
    """
    deepest = limits.JSON_DEPTH + 8  # the limit counts from a record, which a wrapper may hold
    counts = [-1]  # the values at the top, less a header, then the commas in each open list or object
    in_string, length, depth, line, held = False, 0, 0, 1, ""
    while more := stream.read(_BLOCK):
        block = (held + more).replace("\\\\", "__").replace('\\"', "__")
        held = "\\" * block.endswith("\\")
        parts = block.split('"')
        if in_string and length + len(parts[0]) > limits.LINE_CHARACTERS:
            raise limits.text_too_long(f"{name}, line {line}")
        length = len(parts[-1]) + length * (len(parts) == 1)
        marks = "".join(parts[in_string::2]).encode().translate(None, _PLAIN).decode()
        for at, mark in enumerate(marks):
            if mark == ",":
                counts[-1] += depth > 0
            elif mark in "[{":
                depth += 1
                counts.append(0)
                if depth > deepest:
                    line += marks.count("\n", 0, at)
                    raise limits.too_deep(f"{name}, line {line}")
            elif mark in "]}" and depth:
                depth -= 1
                counts[0] += not depth
                if counts.pop() > limits.ROWS:
                    raise limits.too_many(name, limits.ROWS, "rows")
            elif mark != "\n":
                return  # this is not JSON, and the parser can say why
        limits.check_shape(name, max(counts), 1)
        in_string ^= len(parts) % 2 == 0
        line += block.count("\n")


def write_records(path: Path, records: Iterable[object], *, as_list: bool, as_ascii: bool = False) -> int:
    count = 0
    with path.open("w", encoding="utf-8", newline="") as stream:
        stream.write("[" if as_list else "")
        for count, value in enumerate(records, 1):
            record = json.dumps(value, ensure_ascii=as_ascii)
            record = record if record.isprintable() else record.translate(_LINE_ENDS)
            stream.write(f"{',' if count > 1 else ''}\n{record}" if as_list else f"{record}\n")
        stream.write("\n]\n" if as_list else "")
    return count
