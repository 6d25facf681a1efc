"""JSON records as cells of text: a nested key is a column such as `user.name`."""

import json
from typing import Any

from app.files import limits
from app.files.formats.json_values import Number

_NUMBERS = {int, Number}


class Keys:
    """Any record may bring a new key, so the columns are known only after a pass over all of them."""

    def __init__(self) -> None:
        self.names: list[str] = []
        self._places: dict[str, int] = {}
        self._spellings: dict[str, int] = {}

    def add(self, flat: dict[str, str]) -> None:
        for key in flat if not flat.keys() <= self._places.keys() else ():
            if key not in self._places:
                # "Text" in one record and "text" in the next are one column, but not both in one record.
                place = self._spellings.setdefault(key.strip().casefold(), len(self.names))
                if place == len(self.names) or self.names[place] in flat:
                    place = len(self.names)
                    self.names.append(key)
                self._places[key] = place

    def cells(self, flat: dict[str, str]) -> list[str]:
        cells = [""] * len(self.names)
        for key, cell in flat.items():
            cells[self._places[key]] = cells[self._places[key]] or cell
        return cells


def flatten(record: dict[str, Any], prefix: str, flat: dict[str, str], depth: int) -> None:
    if depth > limits.JSON_DEPTH:
        raise RecursionError
    for key, value in record.items():
        if isinstance(value, dict):
            flatten(value, f"{prefix}{key[:200]}.", flat, depth + 1)
            continue
        name = prefix + key
        while name in flat:
            name += " (2)"
        flat[name] = value if type(value) is str else as_cell(value, depth)


def as_cell(value: Any, depth: int) -> str:
    # Labelling tools write a single label as a list of one.
    if isinstance(value, list) and len(value) == 1 and isinstance(value[0], str):
        value = value[0]
    if value is None or value == []:
        return ""
    return str(value) if isinstance(value, str) else _dump(value, depth + 1)


def _dump(value: Any, depth: int) -> str:
    if depth > limits.JSON_DEPTH:
        raise RecursionError
    if type(value) in _NUMBERS:
        return str(value)
    if isinstance(value, list):
        # Embeddings are lists of hundreds of numbers.
        are_numbers = set(map(type, value)) <= _NUMBERS
        return (
            f"[{', '.join(map(str, value) if are_numbers else (_dump(item, depth + 1) for item in value))}]"
        )
    if isinstance(value, dict):
        return (
            "{"
            + ", ".join(f"{_dump(key, depth)}: {_dump(item, depth + 1)}" for key, item in value.items())
            + "}"
        )
    return json.dumps(value, ensure_ascii=False)
