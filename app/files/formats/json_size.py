"""Whether a large JSON file is past a limit, from its brackets and commas alone.

Parsing takes far longer, and holds a wrapper such as `{"data": [...]}` in memory whole. This refuses
only what is surely too large or too deep; the parser makes the exact checks.
"""

from typing import TextIO

import numpy as np

from app.files import limits
from app.files.formats.json_values import too_deep

_BLOCK = 1 << 20
_DEEPEST = limits.JSON_DEPTH + 8  # the limit counts from a record, which a wrapper may hold
# Numbers, true, false, null, NaN, Infinity and spaces.
_PLAIN = b"0123456789+-.eEtrufalsnNIiy: \t\r"
_STEPS = np.zeros(256, np.int32)
_STEPS[list(b"[{")], _STEPS[list(b"]}")] = 1, -1


def check_size(stream: TextIO, name: str) -> None:
    outline = _Outline(name)
    in_string, length, line, held = False, 0, 1, ""
    while more := stream.read(_BLOCK):
        block = (held + more).replace("\\\\", "__").replace('\\"', "__")
        held = "\\" * block.endswith("\\")
        parts = block.split('"')
        if in_string and length + len(parts[0]) > limits.LINE_CHARACTERS:
            raise limits.text_too_long(f"{name}, line {line}")
        length = len(parts[-1]) + length * (len(parts) == 1)
        marks = "".join(parts[in_string::2]).encode().translate(None, _PLAIN)
        if marks.translate(None, b"[]{},\n") or not outline.add(marks, line):
            return  # this is not JSON, and the parser can say why
        in_string ^= len(parts) % 2 == 0
        line += block.count("\n")


class _Outline:
    def __init__(self, name: str) -> None:
        self._name, self._depth, self._values = name, 0, 0
        self._commas = np.zeros(_DEEPEST + 1, np.int64)  # in each list or object that is still open

    def add(self, marks: bytes, line: int) -> bool:
        codes = np.frombuffer(b" " + marks, np.uint8)
        steps = _STEPS[codes]
        depths = self._depth + steps.cumsum(dtype=np.int32)
        if depths.min() < 0:
            return False
        if depths.max() > _DEEPEST:
            line += marks[: (depths > _DEEPEST).argmax()].count(b"\n")
            raise too_deep(f"{self._name}, line {line}")
        commas = codes == ord(",")

        def count(lowest: np.ndarray) -> np.ndarray:
            return np.bincount(depths[commas & (depths == lowest)], minlength=_DEEPEST + 1)

        # Only what was open before this block can be long, and only what is open after it can become so.
        longest = (self._commas + count(np.minimum.accumulate(depths))).max()
        self._commas[depths.min() + 1 :] = 0
        self._commas += count(np.minimum.accumulate(depths[::-1])[::-1])
        self._values += int(np.count_nonzero((steps < 0) & (depths == 0)))
        if max(longest, self._values - 1) > limits.ROWS:  # a first row may be the header
            raise limits.too_many(self._name, limits.ROWS, "rows")
        self._depth = int(depths[-1])
        return True
