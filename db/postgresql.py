"""PostgreSQL: a bounded pool, advisory locks that make writers take turns, and fresh statistics."""

import time
from collections import Counter
from collections.abc import Iterable
from typing import Any

import psycopg
from psycopg.adapt import Buffer, Loader
from sqlalchemy import URL, Connection, Engine, create_engine, event, text
from sqlalchemy.dialects import registry

from db import dialect
from db.errors import UnfitError

APPLICATION = "stancelab"
_LOCK_SPACE = 0x5374616E  # "Stan"
_LOCKS = {"rows": 1, "labels": 2, "live": 3}
# A machine that vanishes is given up within a minute by both ends, and with it the locks that it held.
_CLIENT = {"connect_timeout": 10, "keepalives_idle": 30, "keepalives_interval": 10, "keepalives_count": 3}
_SERVER = "SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 3"
# Compiling a query takes longer than any of ours runs.
_PLANNER = "SET jit = off; SET random_page_cost = 1.1; SET work_mem = '32MB'"
_FIRST_ANALYSIS, _ANALYSIS_GROWTH = 1000, 4
_LAST_LOOKS = 20  # the server takes a moment to notice that a connection has closed

registry.register("postgresql.stancelab", dialect.__name__, "Dialect")


class _Number(Loader):
    """Sums and averages as SQLite gives them, not as Decimal."""

    def load(self, data: Buffer) -> int | float:
        digits = bytes(data)
        return int(digits) if digits.lstrip(b"-").isdigit() else float(digits)


def engine(url: URL) -> Engine:
    made = create_engine(
        url.set(drivername="postgresql+stancelab"),
        connect_args={name: value for name, value in _CLIENT.items() if name not in url.query}
        | {"application_name": APPLICATION, "client_encoding": "utf8"},
        isolation_level="REPEATABLE READ",
        # Writers queue without a connection, so these serve at least 25 readers at once.
        pool_size=10,
        max_overflow=20,
        pool_timeout=60,
        pool_use_lifo=True,
        pool_pre_ping=True,
        use_native_hstore=False,
        json_serializer=dialect.dump_json,
        json_deserializer=dialect.load_json,
    )
    event.listen(made, "connect", _configure)
    event.listen(made, "after_cursor_execute", _analyse_growth)
    return made


def _configure(connection: psycopg.Connection[Any], _record: object) -> None:
    connection.adapters.register_loader("numeric", _Number)
    # A plan made for one target, or for a table that was empty, must not be kept for others.
    connection.prepare_threshold = None
    connection.execute(f"{_SERVER}; {_PLANNER}")
    connection.commit()


def check(connection: Connection) -> None:
    encoding = connection.scalar(text("SHOW server_encoding"))
    if encoding != "UTF8":
        raise UnfitError(f"its encoding is {encoding}. Create it with ENCODING 'UTF8' TEMPLATE template0")
    if not connection.scalar(text(f"SELECT to_regcollation('\"{dialect.UNICODE}\"')")):
        raise UnfitError("the server was built without ICU, which searching needs")


def begin_writing(connection: Connection, locks: tuple[str, ...], wait: float) -> None:
    connection.info["grown"], connection.info["analysed"] = Counter(), Counter()
    # A foreign key's check keeps its first plan, and would scan a growing table for each new row.
    statements = [f"SET LOCAL lock_timeout = {1000 * wait:.0f}", "SET LOCAL enable_seqscan = off"]
    statements += map(_lock, locks)
    if locks == ("labels",):
        # An import that holds a row may be waiting for this lock. Give way before it is found deadlocked.
        statements.append("SET LOCAL lock_timeout = 200")
    connection.exec_driver_sql("; ".join(statements))


def hold(connection: Connection, lock: str) -> None:
    connection.exec_driver_sql(_lock(lock))


def _lock(name: str) -> str:
    return f"SELECT pg_advisory_xact_lock({_LOCK_SPACE}, {_LOCKS[name]})"


def is_open_elsewhere(connection: Connection) -> bool:
    """Whether Stancelab has another connection to this database, from any machine."""
    others = text(
        "SELECT count(*) FROM pg_stat_activity"
        " WHERE datname = current_database() AND application_name = :name AND pid != pg_backend_pid()"
    )
    for _ in range(_LAST_LOOKS):
        connection.execute(text("SELECT pg_stat_clear_snapshot()"))
        if not connection.scalar(others, {"name": APPLICATION}):
            return False
        time.sleep(0.1)
    return True


def clear(connection: Connection, tables: Iterable[str]) -> None:
    """Drop these tables, and DBOS's queues."""
    names = ", ".join(f'"{name}"' for name in tables)
    connection.exec_driver_sql(f"DROP TABLE IF EXISTS {names}; DROP SCHEMA IF EXISTS dbos CASCADE")


def _analyse_growth(
    connection: Connection, cursor: Any, _sql: str, _values: Any, context: Any, _many: bool
) -> None:
    """Autovacuum cannot see rows before their commit, and the planner would take a new target for empty."""
    if not context.isinsert or "grown" not in connection.info:
        return
    table = context.compiled.dml_compile_state.dml_table.name
    grown, analysed = connection.info["grown"], connection.info["analysed"]
    grown[table] += max(cursor.rowcount, 0)
    if grown[table] >= max(_FIRST_ANALYSIS, _ANALYSIS_GROWTH * analysed[table]):
        analysed[table] = grown[table]
        analyse(connection, table)


def analyse(connection: Connection, table: str) -> None:
    # Users' texts and JSON are never compared, and are what makes an analysis slow.
    columns = " (id, digest)" if table == "texts" else ""
    connection.exec_driver_sql(f'ANALYZE "{table}"{columns}')
