"""doccano's download: a zip with a file for each member of the project, or one called `all`."""

import csv
import io
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager, suppress
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import Any, TextIO
from zipfile import ZipFile, ZipInfo

from app.errors import UserError
from app.files import limits
from app.files.cells import quoted
from app.files.formats.json_values import JsonStream, check_size
from app.files.formats.zips import damage_explained, is_clutter
from app.files.source import Incoming, Source
from app.files.tools import doccano
from app.files.tools.reading import tabulate
from app.files.tools.task import NOTE, Task

_MOST_LOOKED_AT = 5


def open_archive(given: Incoming) -> Source | None:
    """None for any other zip."""
    path, name = given.path, given.name
    with damage_explained(name), ZipFile(path) as archive:
        files = [one for one in archive.infolist() if not is_clutter(one.filename)]
    if not files or not all(one.filename.endswith((".jsonl", ".json", ".csv")) for one in files):
        return None
    if sum(one.file_size for one in files) > limits.FILE_BYTES:
        raise limits.unpacks_too_far(name)
    if not _is_doccanos(path, files, name):
        return None

    def tasks() -> Iterator[tuple[int, Task]]:
        for file in files:
            member = PurePosixPath(file.filename).stem
            for line, record in _records(path, file, name):
                if not isinstance(record, dict) or "label" not in record or None in record:
                    raise UserError(f"{name} is a zip, but not one of doccano's. Unpack it first.")
                task = doccano.TOOL.read(record)
                task.annotations[0].analyst = "" if member == "all" else member
                yield line, task

    for file in files:
        if not file.filename.endswith(".csv") and file.file_size > 2 * limits.ROWS:
            with _opened(path, file, name) as stream:
                check_size(stream, name)
    return tabulate(doccano.TOOL, tasks, name, "zip", "record", given.classes)


def _is_doccanos(path: Path, files: list[ZipInfo], name: str) -> bool:
    """Any table may have a column called `label`, and a data set may come as a train and a test file."""
    firsts = []
    for file in files[:_MOST_LOOKED_AT]:
        # What is wrong with a file is for its reader to say.
        with suppress(UserError), closing(_records(path, file, name)) as records:
            firsts += [one for _, one in islice(records, 1) if isinstance(one, dict) and "label" in one]
    if any("Comments" in one or NOTE in one or isinstance(one["label"], list) for one in firsts):
        return True
    # Older versions write no comments. Each member's file begins with the same text.
    return len(firsts) > 1 and all(one | {"label": ""} == firsts[0] | {"label": ""} for one in firsts)


@contextmanager
def _opened(path: Path, file: ZipInfo, name: str) -> Iterator[TextIO]:
    with (
        damage_explained(name),
        ZipFile(path) as zipped,
        io.TextIOWrapper(zipped.open(file), "utf-8-sig", newline="") as stream,
    ):
        try:
            yield stream
        except csv.Error as error:
            raise ValueError from error


def _records(path: Path, file: ZipInfo, name: str) -> Generator[tuple[int, Any], None, None]:
    place = f"{name}, {quoted(file.filename)}"
    with _opened(path, file, name) as stream:
        if file.filename.endswith(".csv"):
            csv.field_size_limit(max(csv.field_size_limit(), 4 * limits.TEXT_CHARACTERS))
            yield from enumerate(csv.DictReader(stream, strict=True), 1)
        elif file.filename.endswith(".json"):
            yield from JsonStream(stream, place).items()
        else:
            yield from JsonStream(stream, place).values()
