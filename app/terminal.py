"""Lines for users: counts in words, and what commands write to standard error."""

import sys
import time
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Show = Callable[[str, float], None]
_FIRST_LINE_SECONDS, _LINE_SECONDS = 3, 10


def printable(text: str) -> str:
    """A target's name or a file's cell must not be able to send the terminal a command."""
    return "".join(ascii(c)[1:-1] if unicodedata.category(c) == "Cc" else c for c in text)


def say(*lines: str) -> None:
    for line in lines:
        print(printable(line), file=sys.stderr)


@contextmanager
def progress() -> Iterator[Show]:
    """A bar on a terminal; elsewhere, a line now and then."""
    if not sys.stderr.isatty():
        yield _lines()
        return

    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    columns = BarColumn(), TaskProgressColumn(), TextColumn("{task.description}", markup=False)
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=1)
        yield lambda message, fraction: bar.update(task, description=printable(message), completed=fraction)


def _lines() -> Show:
    due = time.monotonic() + _FIRST_LINE_SECONDS

    def show(message: str, fraction: float) -> None:
        nonlocal due
        if time.monotonic() >= due:
            say(f"{fraction:4.0%} {message}")
            due = time.monotonic() + _LINE_SECONDS

    return show


def many(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
