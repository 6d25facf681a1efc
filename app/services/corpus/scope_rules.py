"""What a rule of a target's scope can say, and which rows it excludes."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from datetime import date
from functools import lru_cache
from typing import Any, Literal

from sqlalchemy.orm import Session

from app.errors import UserError
from app.files.cells import quoted
from app.files.columns import dates
from app.services.corpus import columns
from db import facts
from db.corpus import matching, rows
from db.corpus.extents import Extent
from db.models import Target, TargetRow
from stance_engine.text import language

_MOST_VALUES, _LONGEST_SEARCH = 500, 1000


@dataclass(frozen=True)
class Rule:
    """`values` are the words to search for, cells, languages, groups, or the ids of rows."""

    kind: Literal["search", "column", "date", "language", "group", "rows"]
    values: Sequence[str] = ()
    column: str = ""
    before: str = ""  # ISO dates, which themselves stay in scope
    after: str = ""
    order: str | None = None  # of day, month and year, where a column's dates leave that open
    others: bool = False  # exclude the rows that do not match instead
    grouping: str = ""  # the grouping in which its groups were named, so that Regroup changes no scope

    def stored(self) -> dict[str, Any]:
        return asdict(self) | {"values": list(self.values)}


def checked(session: Session, target_id: int, rule: Rule) -> tuple[Rule, str]:
    """The rule as it is stored, and the rows that it excludes, in words."""
    if len(rule.values) > _MOST_VALUES:
        raise UserError(f"A rule may name {_MOST_VALUES} values.")
    if rule.kind == "date":
        return _checked_dates(session, target_id, _with_column(session, target_id, rule))
    values, no = [value.strip() for value in rule.values], "not " * rule.others
    if not values or (rule.kind != "column" and not all(values)):
        raise UserError(f"Say which {'words' if rule.kind == 'search' else 'values'} the rule is about.")
    if rule.kind == "search":
        if max(map(len, values)) > _LONGEST_SEARCH:
            raise UserError(f"A search may have {_LONGEST_SEARCH:,} characters.")
        words = f"{'without' if rule.others else 'with'} {_either(values)} in the text"
    elif rule.kind == "column":
        rule = _with_column(session, target_id, rule)
        words = f"where {quoted(rule.column)} is {no}{_either(values)}"
    elif rule.kind == "language":
        values = [_language(value) for value in values]
        words = f"whose detected language is {no}{' or '.join(map(language.name_of, values))}"
    else:
        words = f"{no}in the group {_either(values)}"
        rule = replace(rule, grouping=session.get_one(Target, target_id).grouping)
        values = [str(_row_of_group(session, target_id, value)) for value in values]
    return replace(rule, values=values), words


def _either(values: Sequence[str]) -> str:
    named = " or ".join(quoted(value) if value else "empty" for value in values[:5])
    return f"{named} or {len(values) - 5} more" if len(values) > 5 else named


def _with_column(session: Session, target_id: int, rule: Rule) -> Rule:
    return replace(rule, column=columns.named(session, rows.extra_columns(session, [target_id]), rule.column))


def _language(said: str) -> str:
    if code := language.code_of(said):
        return code
    raise UserError(f"{quoted(said)} is no language that can be detected. Give a code or a name: de, German.")


def _row_of_group(session: Session, target_id: int, name: str) -> int:
    """A rule names a group by one of its rows, because later imports may change the group."""
    if row_id := matching.first_named(session, target_id, name):
        return row_id
    number = name[1:] if name.startswith("#") else ""
    row_id = int(number) if number.isdecimal() and len(number) < 10 else 0
    if row := session.get(TargetRow, (target_id, row_id)):
        return row.row_id
    raise UserError(f"This target has no group {quoted(name)}. `stancelab export --details` names them.")


def _checked_dates(session: Session, target_id: int, rule: Rule) -> tuple[Rule, str]:
    before, after = _iso(rule.before), _iso(rule.after)
    if not before and not after:
        raise UserError("Give the first date to keep, the last, or both.")
    if before and after and before > after:
        raise UserError(f"Every date is before {before} or after {after}. Swap the two.")
    found = {cell for _, cell in matching.cells(session, Extent([target_id]), rule.column) if cell}
    chosen = rule.order or facts.get(session, f"date order:{target_id}:{rule.column}")
    order, _ = columns.order_of(rule.column, {cell: dates.readings(cell) for cell in found}, chosen)
    limits = [f"before {before}"] * bool(before) + [f"after {after}"] * bool(after)
    words = f"whose {quoted(rule.column)} is {'not ' * rule.others}{' or '.join(limits)}"
    return replace(rule, before=before, after=after, order=order), words


def _iso(said: str) -> str:
    try:
        return said and date.fromisoformat(said.strip()).isoformat()
    except ValueError:
        raise UserError(f"{quoted(said)} is no date. Write it as 2024-03-01.") from None


def matches(session: Session, extent: Extent, rule: Rule) -> set[int]:
    """The rows that a checked rule excludes, in an extent of its target. One with no date, or without the
    column, is left in scope."""
    if rule.kind == "date":
        return _outside_dates(session, extent, rule)
    if rule.kind == "column":
        wanted = {value.casefold() for value in rule.values}
        cells = matching.cells(session, extent, rule.column)
        return {n for n, cell in cells if cell is not None and (cell.casefold() in wanted) != rule.others}
    if rule.kind == "search":
        found = {n for words in rule.values for n in matching.with_words(session, extent, words)}
    elif rule.kind == "language":
        found = matching.in_languages(session, extent, rule.values)
    elif rule.kind == "group":
        found = matching.grouped_with(session, extent, list(map(int, rule.values)), rule.grouping)
    else:
        found = set(map(int, rule.values))
    if rule.others:
        return matching.every(session, extent) - found
    return found if extent.text_ids is None else found & matching.every(session, extent)


def _outside_dates(session: Session, extent: Extent, rule: Rule) -> set[int]:
    first = date.fromisoformat(rule.before) if rule.before else date.min
    last = date.fromisoformat(rule.after) if rule.after else date.max

    @lru_cache(maxsize=10_000)
    def is_out(cell: str) -> bool:
        day = dates.readings(cell).get(str(rule.order))
        return day is not None and (first <= day <= last) == rule.others

    cells = matching.cells(session, extent, rule.column)
    return {row_id for row_id, cell in cells if cell and is_out(cell)}
