"""Days, from dates as people and programs write them. A day is taken as written, in whatever time zone."""

import re
import unicodedata
from collections.abc import Mapping
from datetime import date, datetime, timedelta
from functools import lru_cache

from dateutil import parser

# Which of three numbers are the month and the day.
ORDERS = {"day first": (1, 0), "month first": (0, 1), "year first": (1, 2)}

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
# What stands between the parts of a date: endings of ordinals, words for "of", and words for the units.
_JOINING_WORDS = "st nd rd th er e o ste р of de del di d da van ta the day m thang thg nam g gada оны 年 년"
_TOKEN = re.compile(r"\d+|[a-z]+|[^\W\d_a-z]+")
# So many of so many: "4 out of 5", "4.5/10".
_RATIO = re.compile(r"\w\W+of\W+\d+\D*$|\d\.\d+\s*/\s*\d{1,3}\b")
# A number that counts something other than months: "Q3 2020", "v1.2.10", "week 5 2020".
_COUNTED = re.compile(
    r"\D*(?:[a-z]|\b(?:week|wk|[ck]w|woche|semaine|semana|settimana|quarter|wave)\W+(?=\d+\D+\d{4}\D*$))\d"
)
_ISO = re.compile(r"(\d{4}-\d\d-\d\d)(?:$|[T ]\d)")
_TIME = re.compile(
    r"""(?<!\d) \d{1,2} (?: [:h]\d\d (?::\d\d (?:[.,]\d+)?)? | (?=\s?[ap]\.?m\b) )  # the clock
    \s* (?:[ap]\.?m\b\.?)? \s* (?:gmt|utc)? (?:[+-]\d\d?:?(?:\d\d)?\b)? \s* (?:\(.*\))?  # and its zone""",
    re.VERBOSE,
)
_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)(?:t?\d{6}z?)?")
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_LONGEST = 100
_DAYS_REMEMBERED = 50_000
_YEARS = range(1900, 2101)


class _Words(parser.parserinfo):
    MONTHS = tuple(
        tuple({name[:length] for name in line.split() for length in (3, 4, None)} - {"jui"})
        for line in _MONTH_NAMES.strip().splitlines()
    )
    JUMP = (" ", *unicodedata.normalize("NFKD", _JOINING_WORDS).split())
    # The time is cut off beforehand, and "1 h 12 min" is none.
    HMS = AMPM = WEEKDAYS = PERTAIN = ()

    def convertyear(self, year: int, century_specified: bool = False) -> int:
        """As POSIX reads a short year. The library's own rule moves with the calendar."""
        return year + (0 if year >= 100 else 2000 if year < 69 else 1900)


_WORDS, _ENGLISH = _Words(), parser.parserinfo()


def is_number(cell: str) -> bool:
    """A bare number may be a date, but so may any count or id."""
    return bool(_NUMBER.fullmatch(cell.strip()))


def readings(cell: str) -> Mapping[str, date]:
    """The day under each order that gives one. Empty: this is no date."""
    cell = cell.strip()
    if iso := _ISO.match(cell):
        return _written(iso[1])
    if len(cell) > _LONGEST:
        return {}
    text = cell.lower()
    if not text.isascii():
        text = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    if compact := _COMPACT.fullmatch(text):
        return _written("-".join(compact.groups()))
    if is_number(text):
        return _under_any_order(_from_number(float(text)))
    return _written(_TIME.sub(" ", text))


# A column may hold a million times, but few days.
@lru_cache(maxsize=_DAYS_REMEMBERED)
def _written(text: str) -> Mapping[str, date]:
    tokens = _TOKEN.findall(text)
    # The last, as the Spanish for Tuesday begins like March.
    named = [place for place, token in enumerate(tokens) if _WORDS.month(token)][-1:]
    places = sorted(named + [place for place, token in enumerate(tokens) if token.isdecimal()])
    numbers, month = list(filter(str.isdecimal, tokens)), tokens[named[0]] if named else ""
    has_year = max(map(len, numbers), default=0) == 4
    # A day, a month and a full year make a date, whatever weekday, zone or foreign word is among them.
    is_whole = has_year and len(places) == 3
    if not (len(places) == 3 or (len(places) == 2 and has_year)) or _is_phrase(text, month, is_whole):
        return {}
    if month and not has_year and (named == places[-1:] or int(numbers[0]) > 31):
        return {}
    span = range(places[0], places[-1] + 1)
    core = " ".join(tokens[place] for place in span if place in places or not _WORDS.month(tokens[place]))
    if month or len(numbers) == 2 or len(numbers[0]) == 4:
        return _under_any_order(_parse(core, "" if month else "year first", fuzzy=is_whole))
    # A short year comes first only where the date imitates the ISO form.
    orders = [name for name in ORDERS if name != "year first" or re.search(r"\b\d\d-\d\d-\d\d\b", text)]
    days = {name: _parse(core, name, fuzzy=is_whole) for name in orders if len(numbers[2]) in (2, 4)}
    # The library falls back on another order where the given one does not fit.
    asked = {name: [int(numbers[place]) for place in ORDERS[name]] for name in days}
    return {name: day for name, day in days.items() if day and [day.month, day.day] == asked[name]}


def _is_phrase(text: str, month: str, is_whole: bool) -> bool:
    """Whether the numbers count something else. "out" and "ago" are months, and also plain words."""
    if len(re.findall("[a-z]+", text)) > (6 if month else 2) or re.search(r"\d{5}", text):
        return True
    is_rating = _RATIO.search(text) and not _ENGLISH.month(month[:3])
    return bool(is_rating or (not month and not is_whole and _COUNTED.match(text)))


def _parse(text: str, order: str, *, fuzzy: bool) -> date | None:
    firsts = {"dayfirst": order == "day first", "yearfirst": order == "year first"}
    try:
        moment = parser.parse(text, _WORDS, default=datetime.min, fuzzy=fuzzy, **firsts)
    except ValueError:
        return None
    return moment.date() if moment.year in _YEARS else None


@lru_cache(maxsize=_DAYS_REMEMBERED)
def _under_any_order(day: date | None) -> Mapping[str, date]:
    return dict.fromkeys(ORDERS, day) if day else {}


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
