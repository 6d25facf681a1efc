"""DBOS's queues: in the workspace's PostgreSQL database, or in a SQLite file of their own."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

from dbos import DBOS, DBOSPortableJSONSerializer
from sqlalchemy import URL

from app.jobs.kinds import GPU_QUEUE, QUEUES
from app.workspace import Workspace
from db import jobs

# DBOS runs only the workflows of its own version. Change this only with the arguments of `worker._run_job`.
_WORKFLOW_VERSION = "1"
# Seldom, which keeps an idle worker cheap: it wakes a queue when it sees a job waiting there.
_POLL_SECONDS = 5


def launch(workspace: Workspace, worker_id: str, listened: Sequence[str]) -> None:
    url = workspace.db.url if workspace.db.shared else _own_file(workspace)
    DBOS(
        config={
            "name": "stancelab",
            "system_database_url": url.render_as_string(hide_password=False),
            "sys_db_pool_size": 5,
            "use_listen_notify": False,
            "application_version": _WORKFLOW_VERSION,
            "executor_id": worker_id,
            "serializer": DBOSPortableJSONSerializer(),
            "enable_otlp": False,
            # It would log every poll of a database that is away. The worker says so once.
            "log_level": "CRITICAL",
        }
    )
    DBOS.listen_queues(listened)
    DBOS.launch()
    for name in (*QUEUES, GPU_QUEUE):
        DBOS.register_queue(name, worker_concurrency=1, polling_interval_sec=_POLL_SECONDS)


def forget_the_past(workspace: Workspace) -> None:
    """DBOS keeps every workflow for ever, and those of spent tickets are of no use."""
    before = (datetime.now(UTC) - timedelta(hours=1)).isoformat()
    old = DBOS.list_workflows(end_time=before, limit=1000, load_input=False, load_output=False)
    with workspace.db.read() as session:
        tickets = {job.ticket for job in jobs.active(session)}
    if spent := [one.workflow_id for one in old if one.workflow_id not in tickets]:
        DBOS.delete_workflows(spent)


def _own_file(workspace: Workspace) -> URL:
    """A damaged one is started afresh: the jobs table has all that is needed to fill it again."""
    path = workspace.home / "queues.sqlite"
    # Switching a new file to write-ahead logging does not wait for SQLite's own lock.
    with workspace.lock("open"):
        if not _is_sound(path):
            for suffix in ("", "-wal", "-shm"):
                path.with_name(path.name + suffix).unlink(missing_ok=True)
        with closing(sqlite3.connect(path)) as connection:
            connection.execute("PRAGMA journal_mode=WAL")
    return URL.create("sqlite", database=str(path))


def _is_sound(path: Path) -> bool:
    try:
        with closing(sqlite3.connect(path)) as connection:
            return connection.execute("PRAGMA quick_check").fetchone()[0] == "ok"
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode & 0xFF not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise
        return False
