"""Recognising one of our own exports, also after an analyst has moved, deleted or added columns."""

from collections.abc import Sequence
from dataclasses import dataclass

from app.errors import UserError
from app.files.cells import quoted
from app.files.own_columns import ANSWER, LONG, PROBABILITIES, SOURCES, restored, wide_columns
from app.files.table import Table
from app.files.vocabulary import is_missing


@dataclass(frozen=True)
class Answer:
    """The columns of one target's stance, by their names in `ANSWER`. A long export has one, with no target."""

    target: str | None
    places: dict[str, int]

    def label(self, table: Table, line: int, cells: Sequence[str], label_place: int) -> tuple[str, bool]:
        """The stance that a person gave, or "", and whether they gave it in a review."""
        if "stance" not in self.places and self.target is not None:
            return "", False
        value = cells[self.places.get("stance", label_place)]
        source = self._source(table, line, cells) if value else ""
        return ("" if source == "model" else value), source == "reviewed"

    def _source(self, table: Table, line: int, cells: Sequence[str]) -> str:
        """Who gave the row's stance. One that was typed into an empty row is an analyst's."""
        if "source" in self.places:
            source = cells[self.places["source"]]
            if is_missing(source):
                return "model" if self._holds(cells, "confidence") else "analyst"
            if source.casefold() not in SOURCES:
                raise UserError(
                    f"{table.where(line)}: the source {quoted(source)} is not analyst, reviewed or model,"
                    " so it is unclear whether a person gave this stance."
                )
            return source.casefold()
        if "confidence" in self.places:
            return "model" if self._holds(cells, "confidence") else "analyst"
        raise UserError(
            f"{table.name} is an export without its source column, so labels cannot be told from predictions."
            ' Export it again, or import it without labels (--label-column "").'
        )

    def _holds(self, cells: Sequence[str], field: str) -> bool:
        return field in self.places and not is_missing(cells[self.places[field]])


@dataclass(frozen=True)
class OwnExport:
    answers: list[Answer]

    @property
    def is_wide(self) -> bool:
        return self.answers[0].target is not None

    @property
    def columns(self) -> Sequence[str]:
        """Every column that such an export is written with."""
        return wide_columns([answer.target or "" for answer in self.answers]) if self.is_wide else LONG

    def answers_in(self, label_place: int) -> list[Answer]:
        """Every answer if the label column is ours, even renamed. None if it is one that an analyst added."""
        stances = [answer.places.get("stance") for answer in self.answers]
        return self.answers if label_place in stances or stances == [None] else []


def recognise(table: Table) -> OwnExport | None:
    groups: dict[str | None, dict[str, int]] = {}
    for place, column in enumerate(table.columns):
        name = column if table.verbatim else restored(column)
        plain = name.casefold().replace(" ", "_").replace("-", "_")
        for field in ANSWER:
            if plain == field:
                groups.setdefault(None, {}).setdefault(field, place)
            elif plain.endswith(f"_{field}"):
                groups.setdefault(name[: -len(field) - 1], {}).setdefault(field, place)
    long = groups.pop(None, {})
    if _is_ours(table, long):
        return OwnExport([Answer(None, long)])
    wide = [Answer(target, places) for target, places in groups.items() if _is_wide(table, target, places)]
    return OwnExport(wide) if wide else None


def _is_wide(table: Table, target: str | None, places: dict[str, int]) -> bool:
    return bool(target) and ("stance" in places or len(places) > 3) and _is_ours(table, places)


def _is_ours(table: Table, places: dict[str, int]) -> bool:
    if all(field in places for field in PROBABILITIES) and ("source" in places or "model" in places):
        return True
    if "source" in places:
        # Other files have a `source` too: "Twitter for iPhone". The first that is filled in tells them apart.
        sources = (cells[places["source"]] for _, cells in table.rows())
        return next((source for source in sources if not is_missing(source)), "").casefold() in SOURCES
    if "model" in places:
        models = (cells[places["model"]] for cells in table.sample)
        return any(
            model.startswith(("zero-shot", "instant", "stcc", "fecl", "distilled")) for model in models
        )
    return False
