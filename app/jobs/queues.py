"""DBOS's queues: in the workspace's PostgreSQL database, or in a SQLite file of their own.

A command listens to no queue, and nobody takes over its workflows, so it keeps them in memory. DBOS would
otherwise wait without end for a database that is away, and the command could not give up.
"""

import logging
import time
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from dbos import DBOS, DBOSConfig, DBOSPortableJSONSerializer
from sqlalchemy import URL, MetaData, QueuePool, create_engine

from app.jobs.kinds import HELP_QUEUE
from app.storage.workspace import Workspace
from db import jobs
from db.engine.disposable import Disposable

# DBOS runs only the workflows of its own version. Change this only with the arguments of `workflow._job`.
_WORKFLOW_VERSION = "1"
# Seldom, which keeps an idle worker cheap: it wakes a queue when it sees a job waiting there.
_POLL_SECONDS = 5
_ONLY_WHEN_WOKEN = 24 * 3600
_CHECK_SECONDS = 3

# Or DBOS keeps the standard error of its first launch, and fails at a later one if that has been closed.
logging.getLogger("dbos").addHandler(logging.NullHandler())


class Queues:
    """This process's connection to them."""

    def __init__(self, workspace: Workspace, executor_id: str, listened: Sequence[str]) -> None:
        self._workspace, self._executor_id, self._listened = workspace, executor_id, listened
        on_file = listened and not workspace.db.shared
        self._file = Disposable(workspace.home / "queues.sqlite", MetaData()) if on_file else None
        self._launched, self._checked = False, 0.0
        self._inode: int | None = None

    def connect(self) -> None:
        """Launch DBOS, and again whenever its file is damaged or deleted. The jobs table then refills it."""
        # By the clock and not on an error, since DBOS keeps those of its own threads to itself.
        if self._launched and time.monotonic() - self._checked < _CHECK_SECONDS:
            return
        self._checked = time.monotonic()
        inode = self._file.mend() if self._file else None
        if not self._launched or inode != self._inode:
            self.close()
            self._launch()
            self._launched, self._inode = True, inode

    def close(self) -> None:
        self._launched = False
        DBOS.destroy()

    def forget_the_past(self) -> None:
        """DBOS keeps every workflow for ever, and those of spent tickets are of no use."""
        before = (datetime.now(UTC) - timedelta(hours=1)).isoformat()
        old = DBOS.list_workflows(end_time=before, limit=1000, load_input=False, load_output=False)
        with self._workspace.db.read() as session:
            tickets = {job.ticket for job in jobs.active(session)}
        if spent := [one.workflow_id for one in old if one.workflow_id not in tickets]:
            DBOS.delete_workflows(spent)

    def _launch(self) -> None:
        config = DBOSConfig(
            name="stancelab",
            application_version=_WORKFLOW_VERSION,
            executor_id=self._executor_id,
            serializer=DBOSPortableJSONSerializer(),
            use_listen_notify=False,
            enable_otlp=False,
            log_level="CRITICAL",  # it would log every poll of a database that is away
        )
        DBOS(config=config | self._database())
        DBOS.listen_queues(self._listened)
        DBOS.launch()
        for name in self._listened:
            seconds = _ONLY_WHEN_WOKEN if name == HELP_QUEUE else _POLL_SECONDS
            DBOS.register_queue(name, worker_concurrency=1, polling_interval_sec=seconds)

    def _database(self) -> DBOSConfig:
        if self._listened:
            path = self._file and str(self._file.path)
            url = URL.create("sqlite", database=path) if path else self._workspace.db.url
            return {"system_database_url": url.render_as_string(hide_password=False), "sys_db_pool_size": 5}
        # One connection, since each would have a database of its own.
        memory = create_engine(
            "sqlite://?check_same_thread=false", poolclass=QueuePool, pool_size=1, max_overflow=0
        )
        # A command's exit waits for the listener's sleep to end.
        return {"system_database_engine": memory, "notification_listener_polling_interval_sec": 0.02}
