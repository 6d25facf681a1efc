"""DBOS's queues: in the workspace's PostgreSQL database, or in a SQLite file of their own."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from dbos import DBOS, DBOSPortableJSONSerializer
from sqlalchemy import URL, MetaData

from app.jobs.kinds import GPU_QUEUE, QUEUES
from app.storage.workspace import Workspace
from db import jobs
from db.engine.disposable import Disposable

# DBOS runs only the workflows of its own version. Change this only with the arguments of `worker._run_job`.
_WORKFLOW_VERSION = "1"
# Seldom, which keeps an idle worker cheap: it wakes a queue when it sees a job waiting there.
_POLL_SECONDS = 5


class Queues:
    """This worker's connection to them."""

    def __init__(self, workspace: Workspace, worker_id: str, listened: Sequence[str]) -> None:
        self._workspace, self._worker_id, self._listened = workspace, worker_id, listened
        self._file = None if workspace.db.shared else Disposable(workspace.home / "queues.sqlite", MetaData())
        self._inode: int | None = None

    def launch(self) -> None:
        inode = self._file.mend() if self._file else None
        url = URL.create("sqlite", database=str(self._file.path)) if self._file else self._workspace.db.url
        DBOS(
            config={
                "name": "stancelab",
                "system_database_url": url.render_as_string(hide_password=False),
                "sys_db_pool_size": 5,
                "use_listen_notify": False,
                "application_version": _WORKFLOW_VERSION,
                "executor_id": self._worker_id,
                "serializer": DBOSPortableJSONSerializer(),
                "enable_otlp": False,
                # It would log every poll of a database that is away. The worker says so once.
                "log_level": "CRITICAL",
            }
        )
        DBOS.listen_queues(self._listened)
        DBOS.launch()
        for name in (*QUEUES, GPU_QUEUE):
            DBOS.register_queue(name, worker_concurrency=1, polling_interval_sec=_POLL_SECONDS)
        self._inode = inode

    def mend(self) -> None:
        """Start afresh on a damaged or deleted file, which the jobs table has all it takes to fill."""
        if self._file and self._file.mend() != self._inode:
            self._inode = None  # so that a launch that fails is tried again
            DBOS.destroy()
            self.launch()


def forget_the_past(workspace: Workspace) -> None:
    """DBOS keeps every workflow for ever, and those of spent tickets are of no use."""
    before = (datetime.now(UTC) - timedelta(hours=1)).isoformat()
    old = DBOS.list_workflows(end_time=before, limit=1000, load_input=False, load_output=False)
    with workspace.db.read() as session:
        tickets = {job.ticket for job in jobs.active(session)}
    if spent := [one.workflow_id for one in old if one.workflow_id not in tickets]:
        DBOS.delete_workflows(spent)
