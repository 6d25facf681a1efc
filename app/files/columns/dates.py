"""Days, from dates as people and programs write them. A day is taken as written, in whatever time zone."""

import re
import unicodedata
from collections.abc import Mapping
from datetime import date, timedelta
from functools import lru_cache

# Which of three numbers are the year, the month and the day.
ORDERS = {"day first": (2, 1, 0), "month first": (2, 0, 1), "year first": (0, 1, 2)}

# In English, German, French, Spanish, Portuguese, Italian and Dutch, without accents.
_MONTH_NAMES = """
january januar janner janvier enero janeiro gennaio januari
february februar fevrier febrero fevereiro febbraio februari
march marz maerz mars marzo marco maart mrz mrt
april avril abril aprile
may mai mayo maio maggio mei
june juni juin junio junho giugno
july juli juillet julio julho luglio
august aout agosto augustus
september septembre septiembre setembro settembre
october oktober octobre octubre outubro ottobre
november novembre noviembre novembro
december dezember decembre diciembre dezembro dicembre
"""
_MONTHS = {
    name[:length]: month
    for month, line in enumerate(_MONTH_NAMES.strip().splitlines(), start=1)
    for name in line.split()
    for length in (3, 4, len(name))
    if name[:length] != "jui"
}
_ENGLISH_MONTHS = [line.split()[0] for line in _MONTH_NAMES.strip().splitlines()]
# What stands between the parts of a date: endings of ordinals, words for "of", and words for the units.
_JOINING_WORDS = "st nd rd th er e o ste р of de del di d da van ta the day m thang thg nam g gada оны 年 년"
_JOINING = frozenset(unicodedata.normalize("NFKD", _JOINING_WORDS).split())
_TOKEN = re.compile(r"\d+|[^\W\d_]+")
# So many of so many: "4 out of 5", "4.5/10".
_RATIO = re.compile(r"\w\W+of\W+\d+\D*$|\d\.\d+\s*/\s*\d{1,3}\b")
_ISO = re.compile(r"(\d{4})-(\d\d)-(\d\d)(?:$|[T ]\d)")
_TIME = re.compile(
    r"""(?<!\d) \d{1,2} (?: [:h]\d\d (?::\d\d (?:[.,]\d+)?)? | (?=\s?[ap]\.?m\b) )  # the clock
    \s* (?:[ap]\.?m\b\.?)? \s* (?:gmt|utc)? (?:[+-]\d\d?:?(?:\d\d)?\b)? \s* (?:\(.*\))?  # and its zone""",
    re.VERBOSE,
)
_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)(?:t?\d{6}z?)?")
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_LONGEST, _MOST_OTHER_WORDS = 100, 5
_DAYS_REMEMBERED = 8192
_YEARS = range(1900, 2101)


def is_number(cell: str) -> bool:
    """A bare number may be a date, but so may any count or id."""
    return bool(_NUMBER.fullmatch(cell.strip()))


def readings(cell: str) -> Mapping[str, date]:
    """The day under each order that gives one. Empty: this is no date."""
    cell = cell.strip()
    if iso := _ISO.match(cell):
        return _under_any_order(_day(*map(int, iso.groups())))
    if len(cell) > _LONGEST:
        return {}
    text = cell.lower()
    if not text.isascii():
        text = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    if compact := _COMPACT.fullmatch(text):
        return _under_any_order(_day(*map(int, compact.groups())))
    if is_number(text):
        return _under_any_order(_from_number(float(text)))
    return _written(_TIME.sub(" ", text))


# A column may hold a million times, but few days.
@lru_cache(maxsize=_DAYS_REMEMBERED)
def _written(text: str) -> Mapping[str, date]:
    parts, words = re.findall(r"\d+", text), re.findall(r"[a-z]+", text)
    numbers = [int(part) for part in parts]
    # The last, as the Spanish for Tuesday begins like March.
    month = next((word for word in reversed(words) if word in _MONTHS), None)
    if not parts or _is_phrase(text, parts, month):
        return {}
    if month and len(words) <= _MOST_OTHER_WORDS + 1:
        return _under_any_order(_with_month(_MONTHS[month], parts))
    if len(words) > 2 or len(parts) not in (2, 3):
        return {}
    if len(parts[0]) == 4:
        return _under_any_order(_day(numbers[0], numbers[1], [*numbers, 1][2]))
    if len(parts) == 2:
        return _under_any_order(_day(numbers[1], numbers[0], 1) if len(parts[1]) == 4 else None)
    if len(parts[2]) not in (2, 4):
        return {}
    # A short year comes first only where the date imitates the ISO form.
    orders = [name for name in ORDERS if name != "year first" or re.search(r"\b\d\d-\d\d-\d\d\b", text)]
    days = {name: _day(*(numbers[place] for place in ORDERS[name])) for name in orders}
    return {name: day for name, day in days.items() if day}


def _is_phrase(text: str, parts: list[str], month: str | None) -> bool:
    """Whether the numbers count something else. "out", "ago" and "may" are months, and also plain words."""
    if _RATIO.search(text) and not (month and any(name.startswith(month) for name in _ENGLISH_MONTHS)):
        return True
    full_year = any(len(part) == 4 for part in parts)
    # A day, a month and a full year make a date, whatever weekday, zone or foreign word is among them.
    if full_year and len(parts) + bool(month) == 3:
        return False
    tokens = _TOKEN.findall(text)
    named = [token for token in tokens if month and month in token]
    places = [place for place, token in enumerate(tokens) if token.isdecimal()]
    places += map(tokens.index, named[:1])
    others = set(filter(str.isalpha, tokens[min(places) : max(places)])).difference(_JOINING, named)
    numbered = not month and re.match(r"\D*[a-z]\d", text)  # as in Q3 or v1
    return bool(others or numbered or (tokens[max(places)] in named and not full_year))


@lru_cache(maxsize=_DAYS_REMEMBERED)
def _under_any_order(day: date | None) -> Mapping[str, date]:
    return dict.fromkeys(ORDERS, day) if day else {}


def _day(year: int, month: int, day: int) -> date | None:
    year += 0 if year >= 100 else 2000 if year < 69 else 1900  # as POSIX reads a short year
    try:
        return date(year, month, day) if year in _YEARS else None
    except (ValueError, OverflowError):
        return None


def _with_month(month: int, parts: list[str]) -> date | None:
    if len(parts) == 2:
        day, year = reversed(parts) if len(parts[0]) == 4 else parts
        return _day(int(year), month, int(day))
    return _day(int(parts[0]), month, 1) if [len(part) for part in parts] == [4] else None


def _from_number(number: float) -> date | None:
    """A year, a spreadsheet's count of days, or Unix time in seconds or their thousandths and beyond."""
    if number in _YEARS:
        return date(int(number), 1, 1)
    if 20_000 <= number < 70_000:
        return date(1899, 12, 30) + timedelta(days=int(number))
    seconds = next((number / unit for unit in (1, 1e3, 1e6) if 1e8 <= number / unit < 4e9), None)
    return date(1970, 1, 1) + timedelta(seconds=seconds) if seconds else None


def open_orders(column: Mapping[str, Mapping[str, date]]) -> dict[str, str]:
    """The orders that a column may be in, each with a cell that shows it. More than one: someone must say.

    `column` holds each cell's readings. If no order fits every date, all that fit some are open.
    """
    dated = {cell: found for cell, found in column.items() if found}
    orders = [order for order in ORDERS if all(order in found for found in dated.values())]
    if not orders:
        orders = [
            o for o in ORDERS if any(o in found and len(found) < len(ORDERS) for found in dated.values())
        ]
    differing = [cell for cell, found in dated.items() if len({found.get(order) for order in orders}) > 1]
    if not differing:
        return {orders[0]: ""}
    return {order: next((cell for cell in differing if order in dated[cell]), "") for order in orders}
