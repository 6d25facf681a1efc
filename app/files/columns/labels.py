"""From the values of a label column to stances."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from itertools import chain

from app.errors import UserError
from app.files.cells import quoted
from app.files.columns.vocabulary import is_missing, spelling, stance_of
from db.corpus.targets import fold
from stance_engine.question import STANCES

EXAMPLE = "0=against,1=favor,2=none"
StanceOf = Callable[[str], str | None]

# Any column may hold these, so they do not show that it holds stances.
_FLAG = re.compile(r"yes|no|y|n|true|false|-?\d+")


class ClassNames:
    """The targets' own names for favor, against and none, which a file may use beside the usual spellings.

    `names` has every target's, by its name. A row that names no target is about those in `about`, or may be
    about any, and can use only the names that they agree on.

    What the user has said of one file's labels travels with them to its reader: see `told`.
    """

    column: str | None = None
    _map: "LabelReader | None" = None

    def __init__(self, names: Mapping[str, Sequence[str]], about: Sequence[str] = ()) -> None:
        self.about = list(about)
        self._owners = {fold(target): target for target, own in names.items() if own}
        self._stances = {
            folded: dict(zip(map(class_key, names[target]), STANCES, strict=True))
            for folded, target in self._owners.items()
        }
        each = [self._stances.get(fold(target), {}).items() for target in about or names]
        if each and (agreed := set(each[0]).intersection(*each)):
            self._stances[""] = dict(sorted(agreed))

    def __bool__(self) -> bool:
        return bool(self._stances)

    def __repr__(self) -> str:
        return f"ClassNames({self._stances})"

    def told(self, column: str | None, labels: Mapping[str, str | None]) -> "ClassNames":
        """These names, with the label column that the user named and the meanings that they gave."""
        names = copy(self)
        names.column, names._map = column, LabelReader(labels) if labels else None
        return names

    def is_mapped(self, value: str) -> bool:
        """The user has said what this value means, even if that is nothing."""
        return self._map is not None and self._map.holds(value)

    def stance_of(self, value: str, target: str = "") -> str | None:
        return stance_of(value) or self._stances.get(fold(target), {}).get(class_key(value))

    def owner(self, value: str) -> str | None:
        """A target that has a class of this name."""
        key = class_key(value)
        return next((name for folded, name in self._owners.items() if key in self._stances[folded]), None)

    def among(self, cells: Iterable[object], *, of_answers: bool = False) -> StanceOf:
        """For guessing, while it is not known which of these cells name a target.

        A 1 or a yes in the user's map counts only for values that are known to be someone's answers.
        """
        by_name, given = self._by_name(cells), self._map
        if given is None:
            return by_name
        return lambda value: by_name(
            given.meaning(value) if of_answers or not _FLAG.fullmatch(_key(value)) else value
        )

    def _by_name(self, cells: Iterable[object]) -> StanceOf:
        if not self:
            return stance_of
        named = dict.fromkeys(fold(cell) for cell in cells if isinstance(cell, str) and 0 < len(cell) < 500)
        known = chain.from_iterable(self._stances.get(one, {}).items() for one in ("", *named))
        telling = {key: stance for key, stance in known if not _FLAG.fullmatch(key)}
        return lambda value: stance_of(value) or telling.get(class_key(value))


NO_CLASS_NAMES = ClassNames({})


def class_key(name: str) -> str:
    """What is left of a class's name whatever its case and spacing. -1 is not 1."""
    return _whole(name) or spelling(unicodedata.normalize("NFKC", " ".join(name[:200].split())))


def parse_label_map(text: str, classes: ClassNames = NO_CLASS_NAMES) -> dict[str, str | None]:
    """`0=against,1=favor,9=`: nothing after the sign leaves those rows unlabelled.

    A class's name is kept as it is, since its stance depends on each row's target.
    """
    labels: dict[str, str | None] = {}
    seen: dict[str, str | None] = {}
    for entry in filter(str.strip, text.split(",")):
        value, sign, word = (part.strip() for part in entry.rpartition("="))
        if not sign:
            raise UserError(f"--label-map takes pairs such as {EXAMPLE}, not {quoted(entry.strip())}.")
        meaning = stance_of(word) or (word if classes.owner(word) else None)
        if meaning is None and not is_missing(word) and word.casefold() != "skip":
            own = ", nor a class of any target" * bool(classes)
            raise UserError(f"--label-map: {quoted(word)} is not favor, against, none or unlabelled{own}.")
        sense = meaning and (classes.stance_of(meaning) or class_key(meaning))
        if seen.setdefault(_key(value), sense) != sense:
            raise UserError(f"--label-map gives {quoted(value)} two meanings.")
        labels[value] = meaning
    return labels


class LabelReader:
    """The user's own map comes first, then the usual spellings and the class names of the row's target."""

    def __init__(self, labels: Mapping[str, str | None], classes: ClassNames = NO_CLASS_NAMES) -> None:
        self._exact = dict(labels)
        self._loose = {_key(value): meaning for value, meaning in labels.items()}
        self._classes = classes

    def holds(self, value: str) -> bool:
        return _key(value) in self._loose

    def meaning(self, value: str) -> str:
        """What the map makes of a value."""
        return self._exact.get(value, self._loose.get(_key(value), value)) or ""

    def read(self, value: str, target: str = "") -> tuple[bool, str | None]:
        """Whether the value is understood, and its stance."""
        meaning = self.meaning(value)
        stance = self._classes.stance_of(meaning, target)
        return stance is not None or is_missing(meaning), stance


def _whole(value: str) -> str | None:
    # pandas writes 1.0 for 1 in a column with gaps, and a European Excel then writes 1,0.
    whole = re.fullmatch(r"\+?(-?\d+)(?:[.,]0*)?", value.strip().replace("−", "-"))
    return whole[1] if whole else None


def _key(value: str) -> str:
    return _whole(value) or value.strip().casefold()
