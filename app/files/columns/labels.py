"""From the values of a label column to stances."""

import re
from collections.abc import Mapping

from app.errors import UserError
from app.files.cells import quoted
from app.files.columns.vocabulary import is_missing, stance_of

EXAMPLE = "0=against,1=favor,2=none"


def parse_label_map(text: str) -> dict[str, str | None]:
    """`0=against,1=favor,9=`: nothing after the sign leaves those rows unlabelled."""
    labels: dict[str, str | None] = {}
    seen: dict[str, str | None] = {}
    for entry in filter(str.strip, text.split(",")):
        value, sign, word = (part.strip() for part in entry.rpartition("="))
        if not sign:
            raise UserError(f"--label-map takes pairs such as {EXAMPLE}, not {quoted(entry.strip())}.")
        stance = stance_of(word)
        if stance is None and not is_missing(word) and word.casefold() != "skip":
            raise UserError(f"--label-map: {quoted(word)} is not favor, against, none or unlabelled.")
        if seen.setdefault(_key(value), stance) != stance:
            raise UserError(f"--label-map gives {quoted(value)} two meanings.")
        labels[value] = stance
    return labels


class LabelReader:
    """The user's own map comes first, then the usual spellings."""

    def __init__(self, labels: Mapping[str, str | None]) -> None:
        self._exact = dict(labels)
        self._loose = {_key(value): stance for value, stance in labels.items()}

    def read(self, value: str) -> tuple[bool, str | None]:
        """Whether the value is understood, and its stance."""
        if value in self._exact:
            return True, self._exact[value]
        if (key := _key(value)) in self._loose:
            return True, self._loose[key]
        stance = stance_of(value)
        return stance is not None or is_missing(value), stance


def _key(value: str) -> str:
    # pandas writes 1.0 for 1 in a column with gaps, and a European Excel then writes 1,0.
    whole = re.fullmatch(r"\+?(-?\d+)(?:[.,]0*)?", value.strip().replace("−", "-"))
    return whole[1] if whole else value.strip().casefold()
