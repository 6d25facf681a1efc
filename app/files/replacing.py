"""Writing a user's file so that a failure leaves any old one as it was."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from app.errors import UserError
from app.storage.atomic import drafting
from db.engine.errors import trouble


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """Gives a draft to write, which takes the place of `path` once it is whole."""
    destination = Path(path).resolve()
    if destination.name.startswith(("stancelab.sqlite", "queues.sqlite", "live.sqlite")):
        raise UserError(f"{path} is a workspace's own file. Give another name.")
    if destination.exists() and not destination.is_file():
        raise UserError(
            f"{path} is {'a folder' if destination.is_dir() else 'not a file'}. Give a file's name."
        )
    try:
        with drafting(destination) as draft:
            yield draft
    except OSError as error:
        if trouble(error) == "full":
            cause = "the disk is full. Free some space, or choose another disk"
        else:
            cause = str(error.strerror) if destination.parent.is_dir() else "its folder does not exist"
        raise UserError(f"{path} cannot be written: {cause}.") from None
