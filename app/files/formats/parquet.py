"""Parquet. Nested fields become columns such as `user.name`, and lists stay JSON, as in a JSON file."""

import pickle
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from app.errors import UserError
from app.files import limits
from app.files.cells import Row, Rows
from app.files.columns.header import column_names
from app.files.exports.own_columns import GROUP_SIZE, PROBABILITIES
from app.files.formats.json_cells import as_cell
from app.files.formats.json_values import Number
from app.files.formats.reader_process import isolated
from app.files.formats.scratch import Spool, batched
from app.files.formats.values import as_text
from app.files.source import Incoming, Source
from stance_engine.question import STANCES

_BATCH_ROWS = 1000
_GROUP_BYTES = 32_000_000
_SHOWN_BYTES = 64
# How the names of an export's columns of probabilities end. They are numbers even if no row has one.
_FRACTIONS = ("confidence", *PROBABILITIES, "_probability", *(f"_prediction_{one}" for one in STANCES))


def open_parquet(given: Incoming) -> Source:
    path, name = given.path, given.name
    with _opened(path, name) as file:
        about = file.metadata
        limits.check_shape(name, about.num_rows, about.num_columns)
        columns = column_names(_flattened(file.schema_arrow.empty_table(), name).column_names)
        groups = map(about.row_group, range(about.num_row_groups))
        chunks = [group.column(place) for group in groups for place in range(about.num_columns)]
        sizes = [(chunk.num_values, chunk.total_uncompressed_size) for chunk in chunks]
    if sum(values for values, _ in sizes) > limits.CELLS:
        raise limits.too_many(name, limits.CELLS, "cells")
    if sum(size for _, size in sizes) > limits.UNPACKED_BYTES:
        raise limits.holds_too_much(name)
    # A text is stored once however many cells hold it, so only a small file is sure to be small in memory.
    is_small = sum(values * size for values, size in sizes) <= limits.UNPACKED_BYTES
    rows = Spool(_rows(path, name) if is_small else isolated(_rows, path, name), name, "row")
    return Source("Parquet", rows.read, rows.count, columns, "row", verbatim=True)


@contextmanager
def _opened(path: Path, name: str) -> Iterator[Any]:
    from pyarrow import ArrowException
    from pyarrow.parquet import ParquetFile

    with path.open("rb") as stream:
        try:
            yield ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False, page_checksum_verification=True)
        except (ArrowException, OSError, OverflowError, ValueError, KeyError):
            raise UserError(f"{name} is damaged, or is not a Parquet file. Save it again.") from None


def _flattened(table: Any, name: str) -> Any:
    from pyarrow import types

    for _ in range(limits.JSON_DEPTH):
        if not any(map(types.is_struct, table.schema.types)):
            return table
        table = table.flatten()
    raise UserError(f"{name} has fields that are nested past the limit of {limits.JSON_DEPTH} levels.")


def _rows(path: Path, name: str) -> Iterator[list[Row]]:
    from pyarrow import Table

    with _opened(path, name) as file:
        size = 0
        # This pass is many times faster than the next, so a refusal does not wait.
        for batch in file.iter_batches(_BATCH_ROWS, use_threads=False):
            if (size := size + batch.nbytes) > limits.UNPACKED_BYTES:
                raise limits.holds_too_much(name)
        count = 0
        for batch in file.iter_batches(_BATCH_ROWS, use_threads=False):
            columns = map(_cells, _flattened(Table.from_batches([batch]), name).columns)
            try:
                yield from batched(enumerate(map(list, zip(*columns, strict=True)), count + 1))
            except RecursionError:
                raise limits.too_deep(name) from None
            count += batch.num_rows
        if count != file.metadata.num_rows:
            raise ValueError("Rows are missing.")


def _cells(column: Any) -> list[str]:
    import pyarrow as pa

    if pa.types.is_float32(column.type):
        # Widened directly, 0.1 would become 0.10000000149011612.
        column = column.cast(pa.string()).cast(pa.float64())
    elif pa.types.is_timestamp(column.type):
        column = column.cast(pa.timestamp("us", column.type.tz), safe=False)
    return [value if type(value) is str else _cell(value) for value in column.to_pylist()]


def _cell(value: Any) -> str:
    if isinstance(value, list | dict):
        return as_cell(_as_json(value), 1)
    if not isinstance(value, bytes):
        return as_text(value)
    # Some programs do not mark their texts as such. Other bytes are a hash or an image.
    try:
        return value.decode()
    except UnicodeDecodeError:
        return value.hex() if len(value) <= _SHOWN_BYTES else f"({len(value):,} bytes)"


def _as_json(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _as_json(item) for key, item in value.items()}
    if isinstance(value, list):
        # Arrow gives a map as a list of pairs.
        if value and isinstance(value[0], tuple):
            return {_cell(key): _as_json(item) for key, item in value}
        return list(map(_as_json, value))
    if isinstance(value, float):
        return Number(text) if (text := as_text(value)) else None
    return value if value is None or isinstance(value, str | int) else _cell(value)


def write_parquet(path: Path, columns: list[str], rows: Rows) -> int:
    """A column's type must be known before any row is written, so the rows first wait in a file."""
    import pyarrow as pa
    from pyarrow.parquet import ParquetWriter

    kinds: list[set[type]] = [set() for _ in columns]
    count, rows = 0, iter(rows)
    # Beside the file, as the system's own temporary folder may be on the disk that is full.
    with tempfile.TemporaryFile(prefix=".stancelab-", dir=path.parent) as waiting:
        while batch := list(islice(rows, _BATCH_ROWS)):
            values = [list(column) for column in zip(*batch, strict=True)]
            for name, seen, column in zip(columns, kinds, values, strict=True):
                if name == GROUP_SIZE:
                    column[:] = [int(one) if str(one).isdecimal() else one for one in column]
                seen.update(map(type, column))
            pickle.dump(values, waiting)
            count += len(batch)
        schema = pa.schema([(name, _type(name, seen)) for name, seen in zip(columns, kinds, strict=True)])
        waiting.seek(0)
        with path.open("wb") as stream, ParquetWriter(stream, schema, write_page_checksum=True) as writer:
            group: list[Any] = []
            for done in range(0, count, _BATCH_ROWS):
                values = pickle.load(waiting)
                group.append(pa.record_batch(list(map(_array, values, schema.types)), schema=schema))
                if done + _BATCH_ROWS >= count or sum(one.nbytes for one in group) > _GROUP_BYTES:
                    writer.write_table(pa.Table.from_batches(group))
                    group = []
    return count


def _type(name: str, seen: set[type]) -> str:
    seen = seen - {type(None)}
    if not seen:
        return "float64" if name.endswith(_FRACTIONS) else "string"
    if all(issubclass(kind, int | float) for kind in seen):
        return "bool" if seen == {bool} else "int64" if seen == {int} else "float64"
    return "string"


def _array(values: list[Any], kind: Any) -> Any:
    import pyarrow as pa

    if pa.types.is_string(kind):
        values = [value if value is None else str(value) for value in values]
    return pa.array(values, kind)
