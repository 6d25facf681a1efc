"""Any file that Stancelab reads, as named columns and rows of text."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, islice
from pathlib import Path

from app.errors import UserError
from app.files import limits
from app.files.cells import Row, clean, quoted
from app.files.columns.header import FIRST_ROWS, column_names, doubts_about_top, find_header, first_rows
from app.files.columns.labels import NO_CLASS_NAMES, ClassNames, StanceOf
from app.files.columns.surveys import (
    Question,
    SurveyHeader,
    find_survey,
    is_import_ids,
    questions,
    with_strays,
)
from app.files.columns.vocabulary import role_of
from app.files.formats.known import open_source
from app.files.source import Incoming, Source
from app.files.tools.reading import as_written, open_tasks, tool_of

LAYOUTS = ("table", "lines")
_MANY_ROWS = 50_000


class Table:
    def __init__(self, name: str, source: Source, hints: Sequence[str], classes: ClassNames) -> None:
        self.name = name
        self.classes = classes
        self.description = source.description
        self.sheets = source.sheets
        self.sheet = source.sheet
        self.verbatim = source.verbatim
        self.annotated = source.annotated
        self.notes = list(source.notes)  # remarks for the user about how the file was read
        self.aliases = dict(source.aliases)  # the column that each other name stands for
        self.questions: dict[str, Question] = {}  # the columns that a survey's respondents filled in
        self._source = source
        self._header_line = 0
        self._header: list[list[str]] = []
        self._rows_on_top = 0
        # Counted first, so that a refusal does not wait for every row to be read. JSON has had such a pass.
        many = limits.ROWS if source.verbatim or source.annotated else min(_MANY_ROWS, limits.ROWS)
        count = self._count() if source.most_rows > many else None
        self.columns = (
            self._find_columns(hints) if source.columns is None else self._given_columns(source.columns)
        )
        if count is None and source.most_rows * len(self.columns) > limits.CELLS:
            count = self._count()
        limits.check_shape(name, (count or 0) - self._rows_on_top, len(self.columns))
        if not self.sample:
            raise UserError(f"{name} has no rows{' below its header' if self._header else ''}.")

    def rows(self) -> Iterator[Row]:
        """Each row that holds anything, with one cell a column, trimmed and fit for the database."""
        width = len(self.columns)
        for line, raw in self._source.read():
            if line <= self._header_line or not any(raw):
                continue
            cells = list(map(clean, raw))
            if len(cells) != width:
                if any(cells[width:]):
                    raise UserError(
                        f"{self.where(line)} has more cells than the {width} columns:"
                        f" {quoted(next(filter(None, cells[width:])))} is left over."
                        " Put quotes around a text that holds the separator, or name every column."
                    )
                cells = cells[:width] + [""] * (width - len(cells))
            longest = max(map(len, cells), default=0)
            if longest > limits.TEXT_CHARACTERS:
                raise limits.text_too_long(self.where(line))
            # Files that were joined end to end repeat their header, but a survey's ids may have changed.
            if len(self._header) > 1 and is_import_ids(cells):
                continue
            if longest and (cells not in self._header or width == 1):
                yield line, cells

    @cached_property
    def sample(self) -> list[list[str]]:
        """The first rows' cells, cut short, to guess from."""
        return [[cell[:500] for cell in cells] for _, cells in islice(self.rows(), 200)]

    @cached_property
    def likely_stance(self) -> StanceOf:
        """What a cell would mean as a label, to guess from."""
        return self.classes.among(chain.from_iterable(self.sample))

    def where(self, line: int) -> str:
        """A row's place in a message: its line in a text file, row in a sheet, or record in a JSON list."""
        return f"{self.name}, {self._source.unit} {line}"

    def as_tasks(self) -> "Table":
        """This table, or its tasks and annotations if a labelling tool wrote it."""
        keys = column_names(list(map(as_written, self.columns)))
        tool = (
            None if self.annotated else tool_of(dict(zip(keys, cells, strict=True)) for cells in self.sample)
        )
        if tool is None:
            return self

        def records() -> Iterator[tuple[int, dict[str, str]]]:
            return ((line, dict(zip(keys, cells, strict=True))) for line, cells in self.rows())

        source = open_tasks(tool, records, self.name, self.description, self._source.unit, self.classes)
        source = replace(source, sheets=self.sheets, sheet=self.sheet, notes=self.notes + source.notes)
        return Table(self.name, source, (), self.classes)

    def _count(self) -> int:
        """The rows that hold anything, header and title included."""
        count = 0
        for seen, (line, cells) in enumerate(self._source.read()):
            held = "".join(cells)
            count += bool(held) and not held.isspace()
            if len(held) > limits.TEXT_CHARACTERS:
                limits.check_cells(self.where(line), cells)
            if count > limits.ROWS + FIRST_ROWS or seen > limits.ROWS_WITH_EMPTY:
                raise limits.too_many(self.name, limits.ROWS, "rows")
        return count

    def _find_columns(self, hints: Sequence[str]) -> list[str]:
        rows = first_rows(self._source.read())
        if not rows:
            raise UserError(f"{self.name} is empty.")
        at = find_header(rows, hints, self.classes.among(()))
        if at is None:
            self.description += ", no header"
            width = max(len(cells) for _, cells in rows)
            self.notes += doubts_about_top(rows) if width == 1 else []
            return ["text"] if width == 1 else column_names([""] * width)
        survey = find_survey(rows)
        lines = [line for line, _ in rows[at : at + (survey.size if survey else 1)]]
        self._header_line, self._rows_on_top = lines[-1], at + len(lines)
        # `first_rows` cuts cells short, and a survey's question can be a long name.
        header = list(islice((cells for line, cells in self._source.read() if line in lines), len(lines)))
        width = max(map(len, header))
        limits.check_shape(self.name, 0, width)
        if at:
            self.description += f", header in {self._source.unit} {lines[0]}"
        columns = self._take_header(header, survey)
        if len(self._header) > 1:
            return columns
        if width == 1 and not role_of(columns[0]) and not any(hints):
            self.notes.append(
                f"{quoted(columns[0])} was taken for the column's name. If it is a text, put the word “text”"
                " above it."
            )
        return columns

    def _given_columns(self, columns: list[str]) -> list[str]:
        """pandas takes a survey's first row for the header, and saves the others as records."""
        if self.annotated or self.aliases or len(columns) < 2:
            return columns
        rows = first_rows(chain([(0, columns)], self._source.read()))
        survey = find_survey(rows)
        survey = survey if survey and not survey.at else None
        below = (cells for _, cells in self._source.read() if any(map(clean, cells)))
        named = self._take_header([columns, *islice(below, survey.size - 1 if survey else 0)], survey)
        if len(self._header) > 1:
            return named
        self._header = []
        return columns

    def _take_header(self, header: list[list[str]], survey: SurveyHeader | None) -> list[str]:
        width = max(map(len, header))

        def tidied(rows: Sequence[Sequence[str]]) -> list[list[str]]:
            return [[*map(clean, cells), *[""] * (width - len(cells))] for cells in rows]

        self._header = tidied(header)
        if width > 1 and (survey is None or survey.tool == "Qualtrics"):
            self._header = tidied(with_strays(self._header, (cells for _, cells in self._source.read())))
        if len(self._header) == 1:
            return column_names(self._header[0])
        return self._name_questions(survey or SurveyHeader("Qualtrics", 0, len(self._header)))

    def _name_questions(self, survey: SurveyHeader) -> list[str]:
        found = questions(survey, self._header)
        columns = column_names([question.name for question in found])
        # The first row's names are what scripts know the columns by.
        others = chain(column_names(self._header[0]), (question.alias for question in found))
        for other, column in zip(others, columns * 2, strict=True):
            if other and other != column:
                self.aliases.setdefault(other, column)
        self.questions = {column: one for column, one in zip(columns, found, strict=True) if one.is_asked}
        self.notes.append(
            f"The header has {'two' if len(self._header) == 2 else 'three'} rows, as {survey.tool} writes it."
            " They are not counted as responses."
        )
        return columns


def open_table(
    path: str | Path,
    *,
    name: str | None = None,
    encoding: str | None = None,
    layout: str | None = None,
    sheet: str | None = None,
    hints: Sequence[str | None] = (),
    classes: ClassNames = NO_CLASS_NAMES,
    label_column: str | None = None,
    labels: Mapping[str, str | None] | None = None,
) -> Table:
    """Open a file for reading.

    `name` is what the user knows the file by, and gives the extension. `layout` is "table", "lines" (one text
    a line) or None to guess. `hints` are column names that the user gave, which help to find the header.
    `classes` are the targets' own names for the stances, which the file may use. `label_column` and
    `labels` are what the user said of the file's labels, which helps to find a labelling tool's answers.
    """
    if layout is not None and layout not in LAYOUTS:
        raise UserError(f"There is no layout called {quoted(layout)}. Choose table or lines.")
    path, classes = Path(path), classes.told(label_column, labels or {})
    name = " ".join(clean(name or path.name or str(path)).split())
    given = Incoming(path, name, encoding, layout, sheet or None, [hint for hint in hints if hint], classes)
    try:
        return Table(name, open_source(given), given.hints, classes).as_tasks()
    except FileNotFoundError:
        raise UserError(f"There is no file {clean(str(path))}.") from None
    except OSError as error:
        raise UserError(f"{name} cannot be read: {error.strerror}.") from None
