"""A number, a date or a flag from a file that has types, as the text of a cell."""

import datetime

_EXACT_INTEGERS = 2**53


def as_text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        return _number(value)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.datetime) and value.time() == datetime.time() and not value.utcoffset():
        return str(value.date())
    return str(value)


def _number(value: float) -> str:
    if value != value:
        return ""
    if abs(value) > _EXACT_INTEGERS:
        # Its last digits are lost. They are not made up, and in this form an import refuses it as an id.
        return f"{value:.15G}"
    # A column of whole numbers with gaps is often stored as floats.
    return str(int(value)) if value.is_integer() else repr(value)
