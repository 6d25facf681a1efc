"""The columns of our own exports, and the escapes that writing applies and reading undoes."""

import re
from collections.abc import Collection, Sequence

from stance_engine.question import STANCES

PROBABILITIES = tuple(f"p_{stance}" for stance in STANCES)
ANSWER = ("stance", "source", "confidence", *PROBABILITIES, "model")
LONG = ("id", "target", "text", *ANSWER)
SOURCES = ("analyst", "reviewed", "model")
TARGET_SEPARATOR = "; "
# What an export can add to a row. The prefix leaves a file's own `group` or `language` its name.
GROUP, GROUP_SIZE, LANGUAGE, EXCLUDED, STATUS, TEXT = ABOUT_ROW = (
    "stancelab_group",
    "stancelab_group_size",
    "stancelab_language",
    "stancelab_excluded",
    "stancelab_status",
    "stancelab_text",
)
# For a regression that the audit corrects. None ends as a column of `ANSWER` does, like a wide export's.
REGRESSION = (
    "stancelab_in_audit",
    "stancelab_sampling_probability",
    "stancelab_prediction",
    *(f"stancelab_prediction_{stance}" for stance in STANCES),
    "stancelab_prediction_by",
)
DETAILS = (*ABOUT_ROW, *REGRESSION)
# A workbook that has this property was written by us as XLSX, so its apostrophes are the user's own.
VERBATIM_PROPERTY = "Stancelab verbatim"

_PREFIX = "file_"
# A cell that only looks defused gets another apostrophe, so that taking one off is always right.
_FORMULA = re.compile(r"'*(?:\s*[=+\-@＝＋－＠]|[\t\r])")
_NUMBER = re.compile(r"-\d+(\.\d+)?")


def wide_columns(targets: Sequence[str]) -> list[str]:
    return ["id", "targets", "text", *(f"{target}_{field}" for target in targets for field in ANSWER)]


def wide_regression(targets: Sequence[str]) -> list[str]:
    return [column.replace("_", f"_{target}_", 1) for target in targets for column in REGRESSION]


def prefixed(extras: Sequence[str], own: Collection[str]) -> list[str]:
    """The file's other columns, renamed where they collide. Spreadsheets and SQL ignore letter case."""
    taken = {column.casefold() for column in own}
    names: dict[str, str] = {}
    for extra in sorted(extras, key=len):
        names[extra] = extra
        if extra.casefold() in taken:
            names[extra] = _PREFIX + extra
            taken.add(names[extra].casefold())
    return [names[extra] for extra in extras]


def unprefixed(columns: Sequence[str], own: Collection[str]) -> list[str]:
    taken = {column.casefold() for column in own}
    names: dict[str, str] = {}
    for column in sorted(columns, key=len):
        names[column] = column
        if column.startswith(_PREFIX) and column.removeprefix(_PREFIX).casefold() in taken:
            names[column] = column.removeprefix(_PREFIX)
            taken.add(column.casefold())
    return [names[column] for column in columns]


def escaped(extra: str, reserved: Collection[str]) -> str:
    """Like `prefixed`, for records that leave out their empty cells: no name depends on another column."""
    return _PREFIX + extra if _is_reserved(extra, reserved) else extra


def unescaped(column: str, reserved: Collection[str]) -> str:
    return column.removeprefix(_PREFIX) if _is_reserved(column, reserved) else column


def _is_reserved(column: str, reserved: Collection[str]) -> bool:
    return re.sub(f"^({_PREFIX})+", "", column.casefold()) in map(str.casefold, reserved)


def defused(cell: str) -> str:
    """A spreadsheet would run a CSV cell that starts like a formula."""
    return f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


def restored(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
