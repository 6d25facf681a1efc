"""Running a library's reader in a process of its own.

Given a damaged or an inflated file, the native libraries may abort, loop for ever or take all the memory,
and PDFium cannot be used from two threads. None of that may end a server that other people are using.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from typing import Any

from app.errors import UserError
from app.files import limits

_MODULE = "app.files.formats.reader_process"


class ReaderError(Exception):
    """The reader ended before its last result. The message goes after a file's name."""


def isolated(reader: Callable[..., Iterable[Any]], *arguments: Any) -> Generator[Any, None, None]:
    """What `reader(*arguments)` yields. It is a module's function, and raises a UserError for a bad file."""
    # -P keeps the current folder off the path, as it may hold the user's own app.py.
    command, pipe = [sys.executable, "-P", "-m", _MODULE], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as process:
        assert process.stdin and process.stdout
        watch = _Watch(process.pid)
        try:
            with process.stdin:
                pickle.dump((reader, arguments), process.stdin)
            while (result := pickle.load(process.stdout)) is not StopIteration:
                if isinstance(result, Exception):
                    raise result
                watch.restart()
                yield result
        except (EOFError, pickle.UnpicklingError, BrokenPipeError):
            raise ReaderError(watch.cause) from None
        finally:
            watch.end()


class _Watch:
    """Ends a process that takes too much memory, or that computes for too long with no result."""

    def __init__(self, pid: int) -> None:
        import psutil

        self.cause = "is damaged"
        self._process = psutil.Process(pid)
        self._gone = psutil.Error
        self._seconds = self._since = 0.0
        self._ending = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def restart(self) -> None:
        self._since = self._seconds

    def end(self) -> None:
        self._ending.set()
        self._thread.join()

    def _run(self) -> None:
        family = [self._process]
        while not self._ending.wait(0.05):
            with suppress(self._gone):
                # On Windows, a virtual environment's python.exe starts the real one as its child.
                family[1:] = self._process.children() if os.name == "nt" else []
                self._seconds = sum(sum(one.cpu_times()[:2]) for one in family)
                if sum(one.memory_info().rss for one in family) > limits.READER_BYTES:
                    self.cause = "needs more than the limit of 3 GB of memory to be read"
                    break
            if self._seconds - self._since > limits.READER_SECONDS:
                self.cause = f"is damaged, or needs more than the limit of {limits.READER_SECONDS} seconds"
                break
        for one in family:
            with suppress(self._gone):
                one.kill()


def _serve() -> None:
    # A library may print, so the results get a descriptor of their own.
    with os.fdopen(os.dup(1), "wb") as results:
        os.dup2(2, 1)
        try:
            reader, arguments = pickle.load(sys.stdin.buffer)
            for result in reader(*arguments):
                pickle.dump(result, results)
                results.flush()
            pickle.dump(StopIteration, results)
        # Any other error is the library's way to say that the file is damaged, and ends the process.
        except (UserError, ImportError, MemoryError) as error:
            pickle.dump(error, results)


if __name__ == "__main__":
    _serve()
