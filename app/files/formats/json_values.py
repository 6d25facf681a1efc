"""The values of a JSON or JSONL file, one at a time, so that a long list is never held whole."""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

from app.errors import UserError
from app.files import limits
from app.files.columns.header import column_names

_NOT_SPACE = re.compile(r"[^\s\ufeff]")
_BLOCK = 1 << 20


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
    object_pairs_hook=_object,
    parse_float=Number,
    parse_constant=lambda _: None,
    strict=False,
)


def too_deep(place: str) -> UserError:
    return UserError(f"{place}: the JSON is nested past the limit of {limits.JSON_DEPTH} levels.")


class Scanner:
    def __init__(self, stream: TextIO, name: str) -> None:
        self._stream, self._name = stream, name
        self._text, self._at = "", 0
        self._line = 1

    def values(self) -> Iterator[tuple[int, Any]]:
        """Each value at the top of the file, with its line."""
        while self._peek():
            yield self._line, self._value()
            if self._peek() == ",":
                self._move(self._at + 1)

    def items(self) -> Iterator[Any]:
        """Each item of the list, or lists, at the top of the file."""
        while mark := self._peek():
            if mark != "[":
                raise self._invalid(self._line, "something follows the list")
            self._move(self._at + 1)
            while self._peek() != "]":
                yield self._value()
                if self._peek() == ",":
                    self._move(self._at + 1)
                elif self._peek() != "]":
                    raise self._invalid(self._line, "a comma or a closing bracket is missing")
            self._move(self._at + 1)

    def _peek(self) -> str:
        while not (found := _NOT_SPACE.search(self._text, self._at)):
            self._move(len(self._text))
            if not self._read_more():
                return ""
        self._move(found.start())
        return found[0]

    def _value(self) -> Any:
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                may_be_cut = error.msg.startswith("Unterminated") or error.pos > len(self._text) - 16
                line = self._line + self._text.count("\n", self._at, error.pos)
                if may_be_cut and self._read_more():
                    continue
                raise self._invalid(line, error.msg.removesuffix(" at").removesuffix(" starting")) from None
            except ValueError:
                raise self._invalid(self._line, "a number has thousands of digits") from None
            except RecursionError:
                raise too_deep(f"{self._name}, line {self._line}") from None
            # The digits of a number may go on in the next block.
            if isinstance(value, int | Number) and end > len(self._text) - 16 and self._read_more():
                continue
            self._move(end)
            return value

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
