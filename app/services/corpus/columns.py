"""The imported columns that rows can be grouped by, and the groups that a column's cells fall into."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import pairwise

import numpy as np

from app.errors import UserError
from app.files.columns import dates
from app.storage.workspace import Workspace
from db import facts
from db.corpus import groups, matching, row_cells
from stance_engine.text.language import UNKNOWN

PERIODS = ("day", "week", "month", "quarter", "year")
MOST_GROUPS, MOST_PERIODS = 24, 120
# Columns that Stancelab works out. They are named so that a file's own `language` or `group` stays apart.
LANGUAGE, CAMPAIGN = "language (detected)", "group (near copies)"
EMPTY, OTHERS, UNDATED = "(empty)", "(all others)", "(no date)"
_CELLS_TO_JUDGE_BY = 200
_DATE_NAME = re.compile(r"date|time|day|year|month|creat|post|publish|when|datum|fecha", re.IGNORECASE)
_QUANTITY = re.compile(r"-?(?:0|[1-9]\d{0,11})(?:\.\d+)?")


@dataclass(frozen=True)
class Column:
    name: str
    values: int  # how many distinct ones, counted no further than a few hundred
    dated: bool

    @property
    def few_values(self) -> bool:
        return 1 < self.values <= MOST_GROUPS // 2


@dataclass(frozen=True)
class Grouping:
    names: list[str]
    of_cell: list[int]  # for each distinct cell, its group's index
    days: Sequence[date] = ()  # for periods, the first day of each group except the undated one
    period: str = ""


class OrderUnknownError(UserError):
    """The dates can be read in several orders. `choices` shows what each makes of a cell."""

    def __init__(self, column: str, choices: dict[str, str]) -> None:
        super().__init__(
            f"The dates in “{column}” can be read in more than one order. Say which in the app, on Results."
        )
        self.choices = choices


def available(workspace: Workspace, target_id: int) -> list[Column]:
    """The file's columns, then the language and the group where the rows in scope differ in them."""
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


def commonest(workspace: Workspace, target_id: int, column: str, limit: int) -> dict[str, int]:
    """A column's cells, with how many rows in scope hold each."""
    with workspace.db.read() as session:
        cells = (extra[column].strip() for extra in row_cells.extras(session, target_id) if column in extra)
        return dict(Counter(cells).most_common(limit))


def _holds_dates(name: str, cells: set[str]) -> bool:
    hinted = _DATE_NAME.search(name)
    return 2 * sum(bool(dates.readings(c)) for c in cells if hinted or not dates.is_number(c)) >= len(cells)


def by_value(sizes: Mapping[str, int]) -> Grouping:
    """The largest groups, with the rest as one. Many different numbers make four ranges."""
    filled = {cell: size for cell, size in sizes.items() if cell}
    numeric = all(map(_QUANTITY.fullmatch, filled))
    if numeric and len(filled) > MOST_GROUPS:
        named = _ranges(filled)
    else:
        largest = [cell for cell, _ in Counter(dict(sorted(filled.items()))).most_common(MOST_GROUPS)]
        named = {cell: cell for cell in (sorted(largest, key=float) if numeric else largest)}
    groups = [named.get(cell, OTHERS if cell else EMPTY) for cell in sizes]
    names = list(dict.fromkeys([*named.values(), *(name for name in (OTHERS, EMPTY) if name in groups)]))
    return Grouping(names, [names.index(group) for group in groups])


def _ranges(sizes: Mapping[str, int]) -> dict[str, str]:
    cells = sorted(sizes, key=float)
    running = np.cumsum([sizes[cell] for cell in cells])
    cuts = sorted({0, *(np.searchsorted(running, running[-1] * np.arange(1, 5) / 4) + 1).tolist()})
    parts = [cells[start:end] for start, end in pairwise(cuts)]
    return {cell: f"{part[0]} to {part[-1]}" if part[1:] else cell for part in parts for cell in part}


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


def by_period(days: Sequence[date | None], period: str) -> Grouping:
    starts = {day: _start(day, period) for day in set(days) if day}
    places = {start: place for place, start in enumerate(sorted(set(starts.values())))}
    names = [_name(start, period) for start in places] + [UNDATED] * (None in days)
    of_cell = [places[starts[day]] if day else len(places) for day in days]
    return Grouping(names, of_cell, list(places), period)


def _start(day: date, period: str) -> date:
    if period in ("day", "week"):
        return day - timedelta(days=day.weekday() if period == "week" else 0)
    months = {"month": 1, "quarter": 3, "year": 12}[period]
    return date(day.year, day.month - (day.month - 1) % months, 1)


def _name(start: date, period: str) -> str:
    return {
        "day": f"{start}",
        "week": f"week of {start}",
        "month": f"{start:%b %Y}",
        "quarter": f"Q{(start.month + 2) // 3} {start.year}",
        "year": f"{start.year}",
    }[period]


def date_order(workspace: Workspace, target_id: int, column: str) -> str | None:
    with workspace.db.read() as session:
        return facts.get(session, f"date order:{target_id}:{column}")


def set_date_order(workspace: Workspace, target_id: int, column: str, order: str | None) -> None:
    """Remembered, so that the report reads the dates as the page did."""
    with workspace.db.write() as session:
        facts.put(session, f"date order:{target_id}:{column}", order)
