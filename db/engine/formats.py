"""Which format a database has, and taking it to a later one."""

import re

from sqlalchemy import Connection, inspect, text

from db.engine.connection import FORMAT, Database
from db.engine.errors import NewerFormatError, UnfitError
from db.models import Base
from db.models.base import Live

FIRST = "0001"
VERSION_TABLE = "alembic_version"


def of(connection: Connection) -> str | None:
    """None: there is no workspace yet. Raises if this release must leave the database alone."""
    if connection.dialect.name == "postgresql":
        from db.engine import postgresql

        postgresql.check(connection)
    tables = set(inspect(connection).get_table_names())
    if not tables & {VERSION_TABLE, *Base.metadata.tables}:
        return None
    found = (
        connection.scalar(text(f"SELECT version_num FROM {VERSION_TABLE}")) if VERSION_TABLE in tables else ""
    )
    if not found or not ({"targets", "labels"} <= tables or re.match(r"\d{4}(_|$)", found)):
        raise UnfitError("it holds another program's tables")
    if found > FORMAT or not re.fullmatch(r"\d{4}", found):  # a later release may name its formats otherwise
        raise NewerFormatError(found)
    return str(found)


def every_table() -> list[str]:
    return [VERSION_TABLE, *Base.metadata.tables, *Live.metadata.tables]


def upgrade(connection: Connection, to: str = FORMAT) -> None:
    """Within the connection's transaction."""
    from alembic import command
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", "db:migrations")
    config.attributes["connection"] = connection
    command.upgrade(config, to)


def make_live_tables(database: Database) -> None:
    """Their rows are of the moment, so they are made from their classes and never migrated."""
    with database.live.read() as session:
        made = set(inspect(session.connection()).get_table_names())
    if Live.metadata.tables.keys() - made:
        with database.live.write() as session:
            Live.metadata.create_all(session.connection())


def renew_live_tables(database: Database) -> None:
    """At an upgrade, as their classes may have changed."""
    with database.live.write() as session:
        Live.metadata.drop_all(session.connection())
        Live.metadata.create_all(session.connection())
