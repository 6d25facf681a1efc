"""Transient errors, such as a database that is restarting or a full disk.

DBOS retries a step that one of them has ended. `patiently` is for those who cannot start again so cheaply:
a step that is about to store a round of training, and a command that is watching its job.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from app.errors import UserError
from app.terminal import say
from db.engine.errors import is_passing, trouble

T = TypeVar("T")
# Long enough for PostgreSQL to restart. After it a command gives up, and a worker's step is retried.
PATIENCE_SECONDS = 60
_PAUSE_SECONDS = 1


class TransientError(UserError):
    """The model process could not do its step, nor store why. The step can be tried again."""

    def __init__(self, message: str, *, brief: bool) -> None:
        super().__init__(message)
        self.brief = brief


def is_brief(error: BaseException) -> bool:
    """Whether it may end with nobody's help, as a full disk does not."""
    if isinstance(error, TransientError):
        return error.brief
    if isinstance(error, UserError) and error.__context__:  # as when a workspace cannot be opened
        return is_brief(error.__context__)
    return is_passing(error) and trouble(error) != "full"


def patiently(do: Callable[[], T], waiting: Callable[[Exception], object] | None = None) -> T:
    deadline = None
    while True:
        try:
            return do()
        except Exception as error:
            deadline = deadline or time.monotonic() + PATIENCE_SECONDS
            if not is_brief(error) or time.monotonic() > deadline:
                raise
            if waiting:
                waiting(error)
        time.sleep(_PAUSE_SECONDS)


def tell(line: str) -> None:
    """For a process that must go on, even if its own log is on the disk that is full."""
    with suppress(OSError):
        say(line)
