"""Heartbeats: how workers and commands, on whichever machines, know who is still there.

On PostgreSQL a heartbeat also proves that the machines share the models folder. Each beat writes a rising
number, its mark, into the folder and then into the database. Whoever reads a lower one from the folder, or
none, has another folder or a copy. A fixed token would not tell a copy from the original.
"""

import os
import socket
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from app.errors import UserError
from app.machine import Device
from app.storage.workspace import Workspace
from db import workers
from db.engine.errors import is_passing
from db.models.jobs import Worker

BEAT_SECONDS = 3
SILENCE_SECONDS = 20
# After the database has been away, everyone has this long to be heard again.
_GRACE_SECONDS = 3 * BEAT_SECONDS


class NotSharedError(UserError):
    """This machine's models folder is not the one that the others use."""


def living(workspace: Workspace, judge: str | None = None) -> list[Worker]:
    """The server's first. A `judge` that has been out of touch itself takes nobody's silence for death."""
    with workspace.db.live.read() as session:
        found, now = workers.everyone(session), workers.clock(session)
    unsure = any(
        one.id == judge and (now - one.seen > _GRACE_SECONDS or now - one.returned < _GRACE_SECONDS)
        for one in found
    )
    heard = [one for one in found if now - one.seen <= SILENCE_SECONDS or (unsure and one.seen)]
    return [one for one in heard if not _has_ended(workspace, one)]


def _has_ended(workspace: Workspace, worker: Worker) -> bool:
    """On its own machine, a process's lock tells of its death at once. Elsewhere it tells nothing."""
    here = worker.host == socket.gethostname() and (workspace.folder("locks") / f"{worker.id}.lock").exists()
    return here and not workspace.is_held(worker.id)


class Heartbeat:
    """This process's own entry among the workers."""

    def __init__(self, workspace: Workspace, role: str, device: Device) -> None:
        self.id, self.role, self.device = f"{role}-{uuid4().hex}", role, device
        self._workspace, self._lock = workspace, workspace.lock(self.id)
        self.trouble = ""  # what holds this process up, for the Train page
        self._mark, self._joined = 0, 0.0
        self._beating, self._left = threading.RLock(), threading.Event()

    def join(self) -> None:
        self._lock.acquire()
        self._beat()
        threading.Thread(target=self._keep_beating, daemon=True).start()

    def share_models(self) -> None:
        """Make sure that this machine has the others' models folder, and from now on let them check it."""
        if self._workspace.db.shared and not self._mark:
            # With no other server running, the server's folder is the right one.
            before = [] if self.role == "server" else self._last_to_mark()
            self._check_mark(self._seniors() or before)
            self._write_mark()

    def check_models(self) -> None:
        """Again, as the server may have started since, or the folder been unmounted."""
        if self._mark:
            self._check_mark(self._seniors())

    def leave(self) -> None:
        self._left.set()
        try:
            with self._beating, self._workspace.db.live.write() as session:
                own = session.get(Worker, self.id)
                if own and own.mark:  # the next to join checks its folder against this one's
                    own.seen = 0.0
                elif own:
                    session.delete(own)
        except Exception as error:
            if not is_passing(error):
                raise
        finally:
            self._lock.release()
        self._remove_lock(self.id)

    def forget_the_dead(self) -> None:
        kept = {one.id for one in (*living(self._workspace, self.id), *self._last_to_mark())} | {self.id}
        with self._workspace.db.live.write() as session:
            now = workers.clock(session)
            for one in workers.everyone(session):
                if one.id not in kept and now - one.seen > SILENCE_SECONDS:
                    session.delete(one)
                    with suppress(OSError):
                        self._mark_file(one.id).unlink()
                    if _has_ended(self._workspace, one):
                        self._remove_lock(one.id)

    def _remove_lock(self, worker_id: str) -> None:
        with suppress(OSError):  # Windows refuses while another process is looking whether it is held
            (self._workspace.folder("locks") / f"{worker_id}.lock").unlink()

    def _mark_file(self, worker_id: str) -> Path:
        return self._workspace.folder("models") / ".workers" / worker_id

    def _write_mark(self) -> None:
        try:
            path = self._mark_file(self.id)
            path.parent.mkdir(exist_ok=True)
            # In place, so that a reader never finds it empty, and a full disk does not stop it.
            path.touch()
            with path.open("r+b") as file:
                file.write(b"%012d" % (self._mark + 1))
        except OSError as error:
            folder = self._workspace.home / "models"
            raise UserError(f"The models folder {folder} cannot be written: {error.strerror}.") from error
        self._mark += 1

    def _check_mark(self, others: Sequence[Worker]) -> None:
        """Against the first of the others."""
        for other in others[:1]:
            with suppress(OSError, ValueError):
                if int(self._mark_file(other.id).read_bytes()) >= other.mark:
                    return
            raise NotSharedError(
                f"{self._workspace.home / 'models'} is not the models folder that {other.host} uses with "
                "this database. Mount that folder there; a copy will not do. If the folder has moved for "
                "good, run `stancelab serve` with the new one first."
            )

    def _seniors(self) -> list[Worker]:
        """Those whose models folder counts for more than this one's: the server, and who joined earlier."""
        found = [one for one in living(self._workspace) if self.role != "server" or one.role == "server"]
        ids = [one.id for one in found]
        return [one for one in found[: ids.index(self.id) if self.id in ids else None] if one.mark]

    def _last_to_mark(self) -> list[Worker]:
        with self._workspace.db.live.read() as session:
            marked = [one for one in workers.everyone(session) if one.mark and one.id != self.id]
        return sorted(marked, key=lambda one: (one.role != "server", -one.joined))[:1]

    def _keep_beating(self) -> None:
        while not self._left.wait(BEAT_SECONDS):
            with suppress(Exception):  # whoever does the work meets the same error, and reports it
                self._beat()

    def _beat(self) -> None:
        with self._beating:
            if self._left.is_set():
                return
            if self._mark:
                with suppress(UserError):
                    self._write_mark()
            with self._workspace.db.live.write() as session:
                now = workers.clock(session)
                own = session.get(Worker, self.id) or self._entry(now)
                if now - own.seen > _GRACE_SECONDS:
                    own.returned = now
                own.seen, own.mark, own.trouble = now, self._mark, self.trouble
                session.add(own)

    def _entry(self, now: float) -> Worker:
        """Made again if this process was frozen for so long that it was taken for dead."""
        self._joined = self._joined or now
        return Worker(
            id=self.id,
            role=self.role,
            host=socket.gethostname(),
            pid=os.getpid(),
            device=self.device.name,
            gpu=self.device.gpu,
            joined=self._joined,
            seen=self._joined,
        )
