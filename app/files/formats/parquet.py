"""Parquet. Nested fields become columns such as `user.name`, and lists stay JSON, as in a JSON file."""

import pickle
import tempfile
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

from app.errors import UserError
from app.files import limits
from app.files.cells import Rows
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
_MEASURED_ROWS = 100
_GROUP_BYTES = 32_000_000
_SHOWN_BYTES = 64
# How the names of an export's columns of probabilities end. They are numbers even if no row has one.
_FRACTIONS = ("confidence", *PROBABILITIES, "_probability", *(f"_prediction_{one}" for one in STANCES))
_WHOLE_NUMBERS = (GROUP_SIZE, "undoes")


def open_parquet(given: Incoming) -> Source:
    with closing(isolated(_read, given.path, given.name)) as results:
        columns = next(results)
        rows = Spool(results, given.name, "row")
    return Source("Parquet", rows.read, rows.count, columns, "row", verbatim=True)


def _read(path: Path, name: str) -> Iterator[Any]:
    """The names of the columns, and then the rows."""
    from pyarrow import ArrowException, Table
    from pyarrow.parquet import ParquetFile

    with path.open("rb") as stream:
        try:
            file = ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False, page_checksum_verification=True)
            _check_size(file, name)
            yield column_names(_flattened(Table.from_batches([], file.schema_arrow), name).column_names)
            count = 0
            for batch in file.iter_batches(_BATCH_ROWS, use_threads=False):
                columns = map(_cells, _flattened(Table.from_batches([batch]), name).columns)
                yield from batched(enumerate(map(list, zip(*columns, strict=True)), count + 1))
                count += batch.num_rows
            if count != file.metadata.num_rows:
                raise ValueError("Rows are missing.")
        except RecursionError:
            raise limits.too_deep(name) from None
        except (ArrowException, OSError, OverflowError, ValueError):
            raise UserError(f"{name} is damaged, or is not a Parquet file. Save it again.") from None


def _check_size(file: Any, name: str) -> None:
    about = file.metadata
    limits.check_shape(name, about.num_rows, about.num_columns)
    groups = map(about.row_group, range(about.num_row_groups))
    chunks = [group.column(place) for group in groups for place in range(about.num_columns)]
    if sum(chunk.num_values for chunk in chunks) > limits.CELLS:
        raise limits.too_many(name, limits.CELLS, "cells")
    if sum(chunk.total_uncompressed_size for chunk in chunks) > limits.UNPACKED_BYTES:
        raise limits.holds_too_much(name)
    # A text is stored once however many cells hold it. This pass is many times faster than making the cells.
    size = 0
    for batch in file.iter_batches(_MEASURED_ROWS, use_threads=False):
        if (size := size + sum(map(_size, batch.columns))) > limits.UNPACKED_BYTES:
            raise limits.holds_too_much(name)


def _flattened(table: Any, name: str) -> Any:
    from pyarrow import types

    for _ in range(limits.JSON_DEPTH):
        if not any(map(types.is_struct, table.schema.types)):
            return table
        table = table.flatten()
    raise UserError(f"{name} has fields that are nested past the limit of {limits.JSON_DEPTH} levels.")


def _size(array: Any) -> int:
    """In bytes, with a category's text counted once for each cell that holds it."""
    from pyarrow import types

    if types.is_dictionary(array.type):
        return array.dictionary_decode().nbytes
    if types.is_struct(array.type):
        return sum(map(_size, array.flatten()))
    is_list = types.is_list(array.type) or types.is_large_list(array.type)
    return _size(array.flatten()) if is_list else array.nbytes


def _cells(column: Any) -> list[str]:
    import pyarrow as pa

    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if pa.types.is_float32(column.type):
        # Widened directly, 0.1 would become 0.10000000149011612.
        column = column.cast(pa.string()).cast(pa.float64())
    elif pa.types.is_timestamp(column.type):
        column = column.cast(pa.timestamp("us", column.type.tz), safe=False)
    elif pa.types.is_integer(column.type):
        column = column.cast(pa.string())
    convert = as_text if pa.types.is_floating(column.type) else _cell
    return [value if type(value) is str else convert(value) for value in column.to_pylist()]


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
        return "int64" if name in _WHOLE_NUMBERS else "float64" if name.endswith(_FRACTIONS) else "string"
    if all(issubclass(kind, int | float) for kind in seen):
        return "bool" if seen == {bool} else "int64" if seen == {int} else "float64"
    return "string"


def _array(values: list[Any], kind: Any) -> Any:
    import pyarrow as pa

    if pa.types.is_string(kind):
        values = [value if value is None else str(value) for value in values]
    return pa.array(values, kind)
