"""A size-bounded store of byte strings in PostgreSQL, for machines that share it. It may forget anything.

Each value has a position: how many bytes had been stored up to it. Those furthest behind the head go first.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import accumulate

from sqlalchemy import Connection, Engine, bindparam, delete, func, select, update
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.exc import OperationalError

from db.engine.batches import batches
from db.models.jobs import Cached

_HEAD = b""  # the key of the row whose position is the head
_ROW_BYTES = 250  # beside the value: headers and index entries
# Of the budget. The rest is for a tenth that waits to be cleared, and for pages that stay a quarter empty.
_KEPT = 0.5


class SharedStore:
    def __init__(self, engine: Engine, budget_bytes: int) -> None:
        self._engine, self._kept, self._tenth = engine, int(budget_bytes * _KEPT), max(budget_bytes // 10, 1)

    def get(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        query = select(Cached.key, Cached.value, Cached.position)
        with self._connection() as connection:
            rows = [
                r for some in batches(keys) for r in connection.execute(query.where(Cached.key.in_(some)))
            ]
            head = connection.scalar(select(Cached.position).where(Cached.key == _HEAD)) if rows else 0
            # What is still in use goes back to the front, when it is half-way out.
            if old := {key: value for key, value, at in rows if (head or 0) - at > self._kept // 2}:
                move = update(Cached).where(Cached.key == bindparam("moved"))
                with suppress(OperationalError):
                    for some in self._place(connection, old):
                        connection.execute(move, [{"moved": key, "position": at} for key, at in some])
        return {key: value for key, value, _ in rows}

    def present(self, keys: Sequence[bytes]) -> set[bytes]:
        query = select(Cached.key)
        with self._connection() as connection:
            return {
                k for some in batches(keys) for k in connection.scalars(query.where(Cached.key.in_(some)))
            }

    def put(self, values: Mapping[bytes, bytes], worth: int) -> None:
        fitting = {key: value for key, value in values.items() if len(value) + _ROW_BYTES <= self._kept}
        with suppress(OperationalError), self._connection() as connection:
            for some in self._place(connection, fitting):
                rows = [{"key": key, "value": values[key], "position": at} for key, at in some]
                new = insert(Cached).values(rows)
                changes = {"value": new.excluded.value, "position": new.excluded.position}
                connection.execute(new.on_conflict_do_update(index_elements=[Cached.key], set_=changes))

    def _place(
        self, connection: Connection, values: Mapping[bytes, bytes]
    ) -> Iterator[list[tuple[bytes, int]]]:
        """Positions at the head, with room made for them, for up to a tenth of the budget at a time."""
        largest = max(map(len, values.values()), default=0) + _ROW_BYTES
        # In order, so that two writers cannot deadlock.
        for keys in batches(sorted(values), max(1, min(500, self._tenth // largest))):
            ends = list(accumulate(len(values[key]) + _ROW_BYTES for key in keys))
            advance = insert(Cached).values(key=_HEAD, value=b"", position=ends[-1])
            advance = advance.on_conflict_do_update(
                index_elements=[Cached.key], set_={"position": Cached.position + ends[-1]}
            )
            head = connection.execute(advance.returning(Cached.position)).scalar_one()
            oldest = connection.execute(select(func.min(Cached.position))).scalar_one()
            if head - oldest > self._kept + self._tenth:
                connection.execute(delete(Cached).where(Cached.position < head - self._kept))
                # Until then the space is not used again, and autovacuum may be minutes away.
                connection.exec_driver_sql(f"VACUUM (SKIP_LOCKED) {Cached.__tablename__}")
            yield [(key, head - ends[-1] + end) for key, end in zip(keys, ends, strict=True)]

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        """With no transaction, so that a machine which freezes holds up no other."""
        with self._engine.connect() as connection:
            yield connection.execution_options(isolation_level="AUTOCOMMIT")
