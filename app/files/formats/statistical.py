"""Stata's and SPSS's data files, read as their programs show them: with the words in place of the codes."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from itertools import count
from pathlib import Path
from typing import Any

from app.errors import UserError
from app.files import limits
from app.files.cells import clean, listed, quoted
from app.files.columns.header import column_names
from app.files.columns.vocabulary import role_of
from app.files.formats.reader_process import isolated
from app.files.formats.scratch import Spool, batched
from app.files.formats.values import as_text
from app.files.source import Incoming, Source

# The library cannot stream. It reads a range of rows, and in a compressed file decodes all those before it.
_CHUNK_CELLS = 5_000_000
_CODE = re.compile(r"(q|v|var|item)[a-z]?_?\d\w*", re.IGNORECASE)


def open_statistical(given: Incoming, *, program: str) -> Source:
    with closing(isolated(_read, given.path, given.name, program, given.encoding)) as results:
        names, wordings, with_missing, encoding = next(results)
        rows = Spool(results, given.name, "row")
    columns = column_names(_titles(names, wordings))
    titles = dict(zip(names, columns, strict=True))
    emptied = listed([titles[name] for name in with_missing], 5)
    return Source(
        f"{program} data" + (f", {encoding}" if encoding else ""),
        rows.read,
        rows.count,
        columns,
        "row",
        verbatim=True,
        notes=[f"Values that the file marks as missing are read as empty, in {emptied}."] if emptied else [],
        aliases={name: column for name, column in titles.items() if name != column},
    )


def _titles(names: list[str], wordings: list[str | None]) -> list[str]:
    """A question's wording names its column. A name that says enough, such as `age` or `text`, is kept."""
    labels = [" ".join(clean(wording or "").split()) for wording in wordings]
    uses = Counter([*labels, *names])
    titles = []
    for name, label in zip(names, labels, strict=True):
        is_question = label and not role_of(name) and (_CODE.fullmatch(name) or "?" in label)
        # Stata cuts a label at 80 characters, which may leave the parts of a grid with the same one.
        titles.append(name if not is_question else label if uses[label] == 1 else f"{label} ({name})")
    return titles


def _read(path: Path, name: str, program: str, encoding: str | None) -> Iterator[Any]:
    """What there is to say of the columns, and then the rows."""
    import pyreadstat

    def read(**options: Any) -> Any:
        reader = pyreadstat.read_dta if program == "Stata" else pyreadstat.read_sav
        try:
            return reader(path, output_format="dict", encoding=encoding, **options)
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
            if "unsupported character set" in str(error) and encoding:
                raise UserError(
                    f"{name} cannot be read as {quoted(encoding)}. Try utf-8 or cp1252."
                ) from None
            if isinstance(error, UnicodeError) or "requested encoding" in str(error):
                raise UserError(
                    f"{name} has text that is not in its encoding. Save it as UTF-8, or name its encoding"
                    " with --encoding."
                ) from None
            raise damaged from None

    damaged = UserError(f"{name} is damaged, or is not a data file of {program}. Save it again.")
    with path.open("rb") as stream:
        # The words for the codes come last, and the library does without them if they are cut off.
        if stream.read(11) == b"<stata_dta>":
            stream.seek(max(path.stat().st_size - 100, 0))
            if b"</stata_dta>" not in stream.read():
                raise damaged
    _, about = read(metadataonly=True, user_missing=True)
    names = about.column_names
    limits.check_shape(name, about.number_rows or 0, len(names))
    labels = about.variable_value_labels
    is_number = {one: kind != "string" for one, kind in about.readstat_variable_types.items()}
    # Stata's missing values are .a to .z, which the library gives as letters.
    with_missing = [
        one
        for one in names
        if one in about.missing_ranges or (is_number[one] and str in map(type, labels.get(one, ())))
    ]
    yield names, about.column_labels, with_missing, encoding or about.file_encoding

    # The library knows only the commonest of the ways in which Stata shows a date.
    shown = {one for one in about.original_variable_types.values() if one}
    dates = {
        "extra_date_formats": [one for one in shown if re.match("%-?t?d", one)],
        "extra_datetime_formats": [one for one in shown if re.match("%-?t[cC](?![Hh])", one)],
    }
    step = max(_CHUNK_CELLS // len(names), 1)
    for start in count(0, step):
        data, _ = read(row_offset=start, row_limit=step, **dates)
        cells = [
            _cells(data[one], labels.get(one, {}), about.readstat_variable_types[one] == "float")
            for one in names
        ]
        yield from batched(enumerate(map(list, zip(*cells, strict=True)), start + 1))
        if len(data[names[0]]) < step or start + step == about.number_rows:
            return


def _cells(values: list[Any], labels: dict[Any, str], is_single: bool) -> Iterator[str]:
    from numpy import float32

    for value in values:
        if label := labels.get(value):
            yield label
        elif is_single and isinstance(value, float) and not value.is_integer():
            # Stata's usual type. Widened directly, 0.1 would become 0.10000000149011612.
            yield as_text(float(str(float32(value))))
        else:
            yield as_text(value)
