"""Finding out whether machines that share a database really share the models folder.

Each worker writes a rising number into the folder, and then into the database. Whoever reads a lower one
from the folder, or none, has a copy of it or another folder.
"""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from app.errors import UserError
from app.storage.workspace import Workspace
from db.models.jobs import Worker


class NotSharedError(UserError):
    pass


def write(workspace: Workspace, worker_id: str, mark: int) -> None:
    try:
        path = _path(workspace, worker_id)
        path.parent.mkdir(exist_ok=True)
        # In place, so that a reader never finds it empty, and a full disk does not stop it.
        path.touch()
        with path.open("r+b") as file:
            file.write(b"%012d" % mark)
    except OSError as error:
        raise UserError(
            f"The models folder {workspace.home / 'models'} cannot be written: {error.strerror}."
        ) from error


def check(workspace: Workspace, others: Sequence[Worker]) -> None:
    """Against the first of the others."""
    if others and _read(workspace, others[0].id) < others[0].mark:
        raise NotSharedError(
            f"{workspace.home / 'models'} is not the models folder that {others[0].host} uses with this "
            "database. Mount that folder there; a copy will not do. If the folder has moved for good, "
            "run `stancelab serve` with the new one first."
        )


def forget(workspace: Workspace, worker_id: str) -> None:
    with suppress(OSError):
        _path(workspace, worker_id).unlink()


def _read(workspace: Workspace, worker_id: str) -> int:
    try:
        return int(_path(workspace, worker_id).read_bytes())
    except (OSError, ValueError):
        return 0


def _path(workspace: Workspace, worker_id: str) -> Path:
    return workspace.folder("models") / ".workers" / worker_id
