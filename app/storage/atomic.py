"""Putting a file in place so that a crash leaves the whole of the old one, or the whole of the new."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def drafting(destination: Path) -> Iterator[Path]:
    """Gives a draft to write, which takes the place of `destination` once it is whole."""
    # Beside the destination, because a rename is atomic only within one file system.
    draft = destination.with_name(f".stancelab-{secrets.token_hex(8)}.part")
    draft.touch(exist_ok=False)
    try:
        if destination.exists():
            shutil.copymode(destination, draft)
        yield draft
        put(draft, destination)
    finally:
        draft.unlink(missing_ok=True)


def put(draft: Path, destination: Path) -> None:
    with draft.open("r+b") as stream:
        os.fsync(stream.fileno())
    draft.replace(destination)
    sync_folder(destination.parent)


def sync_folder(folder: Path) -> None:
    """A new name is on the disk only once its folder is. Windows cannot open a folder, and needs not."""
    if os.name == "posix" and os.access(folder, os.R_OK):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
