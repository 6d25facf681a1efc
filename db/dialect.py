"""PostgreSQL made to store, sort and match what SQLite does, so that no query needs two forms."""

import json
import re
from collections.abc import Callable
from typing import Any, ClassVar

from sqlalchemy import Column, String, UniqueConstraint
from sqlalchemy.dialects.postgresql.base import PGDDLCompiler
from sqlalchemy.dialects.postgresql.psycopg import PGCompiler_psycopg, PGDialect_psycopg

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
