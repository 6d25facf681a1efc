"""The live workers, as the Train page lists them."""

import errno
import shutil
from dataclasses import dataclass

from app.errors import describe
from app.jobs import heartbeat
from app.machine import Device
from app.services import activity
from app.storage.workspace import Workspace
from db import facts, jobs
from db.corpus import targets
from db.modelling import runs
from db.models import Job

_FULL_BYTES = 100_000
_DOING = {
    "read": "Reading ahead",
    "borrow": "Reading ahead",
    "pairs": "Reading ahead",
    "check": "Checking other targets' labels",
    "rank": "Comparing hypotheses",
    "try": "Trying hypotheses",
    "score": "Scoring",
    "help": "Helping to score",
    "train": "Training",
    "apply": "Applying",
    "ask": "Asking a language model about",
    "map": "Drawing a map",
    "explain": "Making a heatmap",
}


@dataclass(frozen=True)
class Member:
    host: str
    pid: int
    role: str
    device: str
    doing: list[str]
    trouble: str


def members(workspace: Workspace) -> list[Member]:
    """The workers, and the commands that are doing a job themselves."""
    living = heartbeat.living(workspace)
    doing: dict[str | None, list[str]] = {}
    with workspace.db.read() as session:
        last_used = facts.get(session, "device", "")
        for job in jobs.active(session):
            if job.kind in ("train", "apply"):
                subject = f" {runs.of_job(session, job.id).name}"
            else:
                subject = f" “{targets.definition(session, job.target_id).name}”" if job.target_id else ""
            doing.setdefault(job.worker, []).append(
                f"{_DOING.get(job.kind, 'Working on')}{subject}. {activity.status_line(job)}"
            )
    return [
        Member(one.host, one.pid, one.role, one.device or last_used, doing.get(one.id, []), one.trouble)
        for one in living
        if one.role != "command" or one.id in doing
    ]


def trainer(workspace: Workspace) -> Device:
    """What a run would train on now. The name is empty if that is not known yet."""
    known = [Device(one.device, one.gpu) for one in heartbeat.living(workspace) if one.device]
    with workspace.db.read() as session:
        last_used = Device(facts.get(session, "device", ""), facts.get(session, "has_gpu", False))
    return max(known, key=lambda device: device.gpu, default=last_used)


def trouble(workspace: Workspace, job: Job | None = None) -> str:
    """What keeps the job's worker from going on with it, or any worker from being heard."""
    # No worker can store that it has met a full disk, if the database is on it.
    if not workspace.db.shared and shutil.disk_usage(workspace.home).free < _FULL_BYTES:
        return describe(OSError(errno.ENOSPC, ""))
    return next((one.trouble for one in heartbeat.living(workspace) if job and one.id == job.worker), "")
