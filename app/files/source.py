"""What the reader of each format is given, and what it hands to `table`."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from app.files.cells import Row
from app.files.formats.decoding import TextFile

# It brings in the database's library, which would slow the start of every reader's process.
if TYPE_CHECKING:
    from app.files.columns.labels import ClassNames

Records = Callable[[], Iterator[tuple[int, Any]]]


@dataclass(frozen=True)
class Incoming:
    """A file to read, with the options that `open_table` describes."""

    path: Path
    name: str
    encoding: str | None
    layout: str | None
    sheet: str | None
    hints: Sequence[str]
    classes: "ClassNames"
    inner_name: str | None = None
    """The name of a file that was unpacked from the one that the user gave."""
    layers: int = 0
    """How many times it was unpacked."""

    @property
    def own_name(self) -> str:
        return self.inner_name or self.name

    @cached_property
    def text(self) -> TextFile:
        return TextFile(self.path, self.name, self.encoding)


@dataclass(frozen=True)
class Annotated:
    """The columns that were made of a labelling tool's annotations. The others are its tasks' own data."""

    questions: list[str]
    likeliest: list[str]
    """The questions that may be the one about stance."""
    analyst: str
    source: str
    task: str
    """Rows that agree here, and in their id, text and target, are one row."""
    reserved: frozenset[str]
    """If the tasks began as an export of ours: the names that its other columns had to give way to."""

    @property
    def columns(self) -> set[str]:
        return {*self.questions, self.analyst, self.source, self.task}


@dataclass(frozen=True)
class Source:
    description: str
    read: Callable[[], Iterator[Row]]
    most_rows: int
    """An upper bound that was cheap to get."""
    columns: list[str] | None = None
    """None where the header is among the rows."""
    unit: str = "line"
    """What the numbers of the rows count."""
    sheets: list[str] = field(default_factory=list)
    sheet: str | None = None
    verbatim: bool = False
    """True where no export of ours can have put apostrophes before formulas."""
    annotated: Annotated | None = None
    notes: list[str] = field(default_factory=list)
    """Remarks for the user about how the file was read, as full sentences."""
    aliases: dict[str, str] = field(default_factory=dict)
    """The column that each other name stands for, such as the code of a survey's question."""
