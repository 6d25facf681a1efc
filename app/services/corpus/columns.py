"""The imported columns that rows can be grouped by, and how their dates are read."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from difflib import get_close_matches
from functools import lru_cache

from sqlalchemy.orm import Session

from app.errors import UserError
from app.files.cells import listed, quoted
from app.files.columns import dates
from app.files.columns.vocabulary import name_key
from app.storage.workspace import Workspace
from db import facts
from db.corpus import groups, imports, matching, row_cells, targets
from stance_engine.text.language import UNKNOWN

MOST_GROUPS = 24
# Columns that Stancelab works out. They are named so that a file's own `language` or `group` stays apart.
LANGUAGE, CAMPAIGN = "language (detected)", "group (near copies)"
EMPTY = "(empty)"
_CELLS_TO_JUDGE_BY = 200
_DATE_NAME = re.compile(r"date|time|day|year|month|creat|post|publish|when|datum|fecha", re.IGNORECASE)


@dataclass(frozen=True)
class Column:
    name: str
    values: int  # how many distinct ones, counted no further than a few hundred
    dated: bool

    @property
    def few_values(self) -> bool:
        return 1 < self.values <= MOST_GROUPS // 2


class OrderUnknownError(UserError):
    """The dates can be read in several orders. `choices` shows what each makes of a cell."""

    def __init__(self, column: str, choices: dict[str, str]) -> None:
        super().__init__(
            f"The dates in “{column}” can be read in more than one order. Say which in the app, on Results."
        )
        self.choices = choices


def available(workspace: Workspace, target_id: int) -> list[Column]:
    """The file's columns, then the language and the group where the rows in scope differ in them."""
    with workspace.db.read() as session:
        version = workspace.identity, targets.corpus_version(session, target_id)
    return list(_available(workspace, target_id, version))


@lru_cache(maxsize=32)
def _available(workspace: Workspace, target_id: int, _version: object) -> list[Column]:
    cells: dict[str, set[str]] = defaultdict(set)
    with workspace.db.read() as session:
        for extra in row_cells.extras(session, target_id):
            for name, cell in extra.items():
                if len(cells[name]) < _CELLS_TO_JUDGE_BY and cell.strip():
                    cells[name].add(cell.strip())
        derived = {
            LANGUAGE: len(matching.languages(session, target_id).keys() - {UNKNOWN}),
            CAMPAIGN: (several := groups.count(session, target_id)[0]) and several + 1,
        }
    imported = [Column(name, len(found), _holds_dates(name, found)) for name, found in cells.items() if found]
    return imported + [Column(name, values, False) for name, values in derived.items() if values > 1]


def named(session: Session, names: Sequence[str], asked: str) -> str:
    """The column that is meant, in whatever letter case it was typed, or by its code in a survey."""
    if asked in names:
        return asked
    typed = asked.strip().casefold()
    if same := [name for name in names if name.casefold() == typed]:
        return same[0]
    aliases = (pair for one in imports.every(session) for pair in one.aliases.items())
    coded = sorted({name for alias, name in aliases if alias.casefold() == typed and name in names})
    if len(coded) == 1:
        return coded[0]
    near = coded or get_close_matches(asked, names, 1) or names
    hint = f" It has {listed(near)}." if near else ""
    raise UserError(f"This target has no imported column {quoted(asked)}.{hint}")


def find(workspace: Workspace, target_id: int, asked: str) -> Column:
    every = {column.name: column for column in available(workspace, target_id)}
    short = {"language": LANGUAGE, "campaign": CAMPAIGN}.get(asked.casefold())
    if short in every and asked.casefold() not in map(str.casefold, every):
        return every[short]
    with workspace.db.read() as session:
        return every[named(session, list(every), asked)]


def spelling(workspace: Workspace, target_id: int, asked: str) -> str:
    """The target's own name for another target's column, or "" if it has none such."""
    with suppress(UserError):
        return find(workspace, target_id, asked).name if asked else ""
    return ""


def values(workspace: Workspace, target_id: int, column: str) -> list[str]:
    """The commonest of a column's values, to choose groups from."""
    return list(filter(None, commonest(workspace, target_id, column, _CELLS_TO_JUDGE_BY)))


def commonest(workspace: Workspace, target_id: int, column: str, limit: int) -> dict[str, int]:
    """A column's cells, with how many rows in scope hold each."""
    with workspace.db.read() as session:
        cells = (extra[column].strip() for extra in row_cells.extras(session, target_id) if column in extra)
        return dict(Counter(cells).most_common(limit))


def _holds_dates(name: str, cells: set[str]) -> bool:
    hinted = _DATE_NAME.search(name) and not name_key(name).endswith("id")
    return 2 * sum(bool(dates.readings(c)) for c in cells if hinted or not dates.is_number(c)) >= len(cells)


def days_of(column: str, cells: Sequence[str], order: str | None) -> tuple[list[date | None], dict[str, str]]:
    """Each cell's day, and the possible orders if there are several. `order` is the analyst's choice."""
    found = {cell: dates.readings(cell) for cell in cells}
    order, choices = order_of(column, found, order)
    return [found[cell].get(order) for cell in cells], choices


def order_of(
    column: str, found: Mapping[str, Mapping[str, date]], order: str | None
) -> tuple[str, dict[str, str]]:
    """The order in which to read a column, given each cell's readings."""
    if not any(found.values()):
        raise UserError(f"The column “{column}” holds no dates, such as 2024-03-01 or 1 March 2024.")
    orders = dates.open_orders(found)
    choices = {
        name: f"{name}: {cell} is {found[cell][name].day} {found[cell][name]:%B %Y}" if cell else name
        for name, cell in orders.items()
    }
    if len(orders) == 1:
        order, choices = next(iter(orders)), {}
    elif order not in orders:
        raise OrderUnknownError(column, choices)
    return str(order), choices


def date_order(workspace: Workspace, target_id: int, column: str) -> str | None:
    with workspace.db.read() as session:
        return facts.get(session, f"date order:{target_id}:{column}")


def set_date_order(workspace: Workspace, target_id: int, column: str, order: str | None) -> None:
    """Remembered, so that the report reads the dates as the page did."""
    with workspace.db.write() as session:
        facts.put(session, f"date order:{target_id}:{column}", order)
