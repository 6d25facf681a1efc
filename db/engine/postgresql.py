"""PostgreSQL: a bounded pool, advisory locks that make writers take turns, and fresh statistics.

It is also made to store, sort and match what SQLite does, so that no query needs two forms.
"""

import json
import re
import time
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any, ClassVar

import psycopg
from psycopg.adapt import Buffer, Loader
from sqlalchemy import URL, Column, Connection, Engine, String, UniqueConstraint, create_engine, event, text
from sqlalchemy.dialects import registry
from sqlalchemy.dialects.postgresql.base import PGDDLCompiler
from sqlalchemy.dialects.postgresql.psycopg import PGCompiler_psycopg, PGDialect_psycopg

from db.engine.errors import UnfitError

# PostgreSQL's text takes no NUL. It is stored as two of Unicode's noncharacters, the first being the escape.
_ESCAPE, _NUL, _NAN = "\ufdd0", "\ufdd0\ufdd1", '"\\ufdd0\\ufdd2"'
_ESCAPED = re.compile("\ufdd0[\ufdd0\ufdd1]")
_JSON_UNFIT = re.compile(r"\\u0000|\\ufdd0|NaN|Infinity")
_JSON_TOKEN = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"|NaN|Infinity')
# Nothing but parameters, so that COPY can do it, which is several times as fast.
_PLAIN_INSERT = re.compile(
    r"INSERT INTO (?P<into>\S+ \([^()]+\)) VALUES \((?P<values>(%\(\w+\)s(::[A-Z ]+)?(, )?)+)\)"
)
# A row's key holds the file's id for it, which can be longer than the 2,704 bytes that a B-tree takes.
LONG_UNIQUE = "uq_rows_key"
# Unicode's own rules of letter case, whatever the server's locale.
UNICODE = "und-x-icu"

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


def _escape(value: Any) -> Any:
    if isinstance(value, str) and ("\0" in value or _ESCAPE in value):
        return value.replace(_ESCAPE, _ESCAPE * 2).replace("\0", _NUL)
    return value


def _unescape(value: Any) -> Any:
    if isinstance(value, str) and _ESCAPE in value:
        return _ESCAPED.sub(lambda found: "\0" if found[0] == _NUL else _ESCAPE, value)
    return value


def dump_json(value: Any) -> str:
    """PostgreSQL's JSON has no NaN or Infinity, and no key can be looked up in one that holds a NUL."""

    def fit(token: re.Match[str]) -> str:
        return {"NaN": _NAN, "Infinity": "1e999"}.get(token[0]) or json.dumps(_escape(json.loads(token[0])))

    text = json.dumps(value)
    return _JSON_TOKEN.sub(fit, text) if _JSON_UNFIT.search(text) else text


def load_json(stored: bytes | str) -> Any:
    def original(token: re.Match[str]) -> str:
        return "NaN" if token[0] == _NAN else json.dumps(_unescape(json.loads(token[0])))

    text = stored if isinstance(stored, str) else stored.decode()
    return json.loads(_JSON_TOKEN.sub(original, text) if "\\ufdd0" in text else text)


class _String(String):
    render_bind_cast = True

    def bind_processor(self, dialect: Any) -> Callable[[Any], Any]:
        return _escape

    def result_processor(self, dialect: Any, coltype: Any) -> Callable[[Any], Any]:
        return _unescape


class _Statements(PGCompiler_psycopg):
    def visit_lower_func(self, function: Any, **options: Any) -> str:
        return f'lower({self.function_argspec(function, **options)} COLLATE "{UNICODE}")'

    def visit_ilike_case_insensitive_operand(self, element: Any, **options: Any) -> str:
        return f'({self.process(element.element, **options)} COLLATE "{UNICODE}")'


class _Definitions(PGDDLCompiler):
    def get_column_specification(self, column: Column[Any], **options: Any) -> str:
        # Byte order, as in SQLite. No upgrade of the server's locales can then damage an index.
        specification: str = super().get_column_specification(column, **options)
        return re.sub(r" (VARCHAR(\(\d+\))?|TEXT)(?= |$)", r' \1 COLLATE "C"', specification, count=1)

    def visit_unique_constraint(self, constraint: UniqueConstraint, **options: Any) -> str:
        if constraint.name == LONG_UNIQUE:
            return f"CONSTRAINT {LONG_UNIQUE} EXCLUDE USING hash (key WITH =)"
        return super().visit_unique_constraint(constraint, **options)


class Dialect(PGDialect_psycopg):
    supports_statement_cache = True
    statement_compiler = _Statements
    ddl_compiler = _Definitions
    colspecs: ClassVar = {**PGDialect_psycopg.colspecs, String: _String}  # type: ignore[misc]

    def do_executemany(self, cursor: Any, statement: str, parameters: Any, context: Any = None) -> None:
        if plain := _PLAIN_INSERT.fullmatch(statement):
            names = re.findall(r"%\((\w+)\)s", plain["values"])
            with cursor.copy(f"COPY {plain['into']} FROM STDIN") as copy:
                for row in parameters:
                    copy.write_row([row[name] for name in names])
            return
        # One plan serves all of these rows, though no other statement keeps its plan.
        before, cursor.connection.prepare_threshold = cursor.connection.prepare_threshold, 0
        try:
            cursor.executemany(statement, parameters)
        finally:
            cursor.connection.prepare_threshold = before


registry.register("postgresql.stancelab", __name__, "Dialect")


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
        json_serializer=dump_json,
        json_deserializer=load_json,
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
    if not connection.scalar(text(f"SELECT to_regcollation('\"{UNICODE}\"')")):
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
