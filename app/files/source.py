"""What the reader of each format hands to `table`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from app.files.cells import Row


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
