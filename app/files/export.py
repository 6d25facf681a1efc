"""Writing labelled texts to a file."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from app.errors import UserError
from app.files.cells import quoted
from app.files.own_columns import ANSWER, LONG, TARGET_SEPARATOR, prefixed, wide_columns
from app.files.writers import WRITERS, Value
from stance_engine.stances import STANCES

FORMATS = ("csv", "xlsx", "jsonl", "tsv", "json")


@dataclass(frozen=True, slots=True)
class ExportRow:
    row: int
    """The same for one imported row across targets. Such rows arrive next to each other."""
    id: str | None
    target: str
    text: str
    stance: str | None
    source: str | None
    probabilities: Sequence[float] | None
    model: str | None
    extra: dict[str, str]


def export_format(path: str | Path, format: str | None) -> str:
    """The format that was asked for, or else the one that the extension names."""
    chosen = (format or Path(path).suffix).strip().lower().removeprefix(".")
    chosen = "jsonl" if chosen == "ndjson" else chosen
    if chosen in FORMATS:
        return chosen
    choices = ", ".join(FORMATS)
    if format:
        raise UserError(f"There is no format called {quoted(format)}. Choose one of {choices}.")
    raise UserError(f"The extension of {quoted(Path(path).name)} names no format. Give --format: {choices}.")


def write_export(
    path: str | Path,
    rows: Iterable[ExportRow],
    *,
    format: str,
    extra_columns: list[str],
    wide_targets: list[str] | None = None,
) -> int:
    """Write the rows and return how many the file holds. A failure leaves any old file as it was."""
    write = WRITERS[export_format(path, format)]
    own = LONG if wide_targets is None else wide_columns(wide_targets)
    columns = [*own, *prefixed(extra_columns, own)]
    values = _long(rows, extra_columns) if wide_targets is None else _wide(rows, wide_targets, extra_columns)
    destination = Path(path).resolve()
    if destination.exists() and not destination.is_file():
        raise UserError(
            f"{path} is {'a folder' if destination.is_dir() else 'not a file'}. Give a file's name."
        )
    # Beside the destination, because a rename is atomic only within one file system.
    draft = destination.with_name(f".export-{secrets.token_hex(8)}.part")
    try:
        draft.touch(exist_ok=False)
        try:
            if destination.exists():
                shutil.copymode(destination, draft)
            count = write(draft, columns, values)
            with draft.open("r+b") as stream:
                os.fsync(stream.fileno())
            draft.replace(destination)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        cause = "its folder does not exist" if not destination.parent.is_dir() else error.strerror
        raise UserError(f"{path} cannot be written: {cause}.") from None
    return count


def _answer(row: ExportRow) -> list[Value]:
    scores: list[Value] = [None] * len(STANCES)
    if row.probabilities is not None:
        scores = [round(float(probability), 6) for probability in row.probabilities]
    # A person's label has no confidence. An import relies on that when the source column has been deleted.
    confidence = scores[STANCES.index(row.stance)] if row.source == "model" and row.stance else None
    return [row.stance or None, row.source or None, confidence, *scores, row.model or None]


def _long(rows: Iterable[ExportRow], extras: list[str]) -> Iterator[list[Value]]:
    for row in rows:
        yield [
            row.id or None,
            row.target,
            row.text,
            *_answer(row),
            *(row.extra.get(name) or None for name in extras),
        ]


def _wide(rows: Iterable[ExportRow], targets: list[str], extras: list[str]) -> Iterator[list[Value]]:
    for _, group in groupby(rows, key=lambda row: row.row):
        asked = {row.target: row for row in group}
        first = next(iter(asked.values()))
        values: list[Value] = [first.id or None, TARGET_SEPARATOR.join(asked), first.text]
        for target in targets:
            values += _answer(asked[target]) if target in asked else [None] * len(ANSWER)
        for name in extras:
            # Targets may have got the row from different files, with different cells under one name.
            cells = dict.fromkeys(cell for row in asked.values() if (cell := row.extra.get(name)))
            values.append(TARGET_SEPARATOR.join(cells) or None)
        yield values
