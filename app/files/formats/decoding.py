"""A file of text, and the encoding that it is read in."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import charset_normalizer

from app.errors import UserError
from app.files import limits
from app.files.cells import quoted

_SHOWN = {"utf-8": "UTF-8", "utf-16": "UTF-16", "cp1252": "Windows-1252"}
_FENCE = re.compile(r"```\w*$", re.MULTILINE)
_LARGE_BYTES = 1 << 23
_ADVICE = "Save it as UTF-8, or name its encoding with --encoding."


class TextFile:
    def __init__(self, path: Path, name: str, encoding: str | None) -> None:
        self.path, self.name = path, name
        encoding = encoding or _detect(path, name)
        try:
            io.TextIOWrapper(io.BytesIO(), encoding)
        except (LookupError, ValueError):
            raise UserError(f"There is no encoding called {quoted(encoding)}. Try utf-8 or cp1252.") from None
        self._codec = codecs.lookup(encoding).name
        self.encoding = _SHOWN.get(self._codec, encoding)
        with self.open() as stream:
            self.start = stream.read(4096)
        if self.start.count("\0") > 8 + len(self.start) // 10:
            raise UserError(f"{name} is not text in {self.encoding}. {_ADVICE}")

    @contextmanager
    def open(self) -> Iterator[TextIO]:
        """Every kind of line end reads as a line feed."""
        try:
            with self.path.open(encoding="utf-8-sig" if self._codec == "utf-8" else self._codec) as stream:
                yield stream
        except UnicodeError:
            raise UserError(f"{self.name} is not text in {self.encoding}. {_ADVICE}") from None

    def lines(self) -> Iterator[str]:
        # A table copied from a chat or a wiki comes inside a Markdown code block.
        is_fenced = _FENCE.match(self.start)
        with self.open() as stream:
            for number, line in enumerate(iter(lambda: stream.readline(limits.LINE_CHARACTERS), ""), 1):
                if len(line) == limits.LINE_CHARACTERS:
                    raise UserError(
                        f"{self.name}, line {number} is past the limit of {limits.LINE_CHARACTERS:,}"
                        f" characters for a line ({limits.TEXT_CHARACTERS:,} for a text)."
                    )
                yield "\n" if is_fenced and _FENCE.match(line) else line

    def count_lines(self, starting: str = "") -> int:
        """The number of lines, or of those that start with this character."""
        count, last = 0, "\n"
        with self.open() as stream:
            while block := stream.read(1 << 20):
                count += (last + block).count("\n" + starting)
                last = block[-1] if starting else ""
        return count


def _detect(path: Path, name: str) -> str:
    # Among all code pages, the library takes Windows-1252 for Windows-1250. Left to judge how plausible a
    # sample looks, it takes valid UTF-8 with a "€" in it for Windows-1252, so it is given no sample.
    match = charset_normalizer.from_bytes(
        _telling_part(path),
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        steps=1,
        chunk_size=0,
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise UserError(f"{name} is not text in UTF-8, UTF-16 or Windows-1252. {_ADVICE}")
    return match.encoding


def _telling_part(path: Path) -> bytes:
    """All of a small file. Of a large one, only the first bytes that are not UTF-8, if there are any.

    The library cannot stream, and takes five times the size of what it is given.
    """
    if path.stat().st_size <= _LARGE_BYTES:
        return path.read_bytes()
    try:
        with path.open(encoding="utf-8") as stream:
            while stream.read(1 << 20):
                pass
    except UnicodeDecodeError as error:
        return error.object[: error.start + 2]  # two bytes make a byte-order mark
    return b""
