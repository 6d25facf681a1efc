"""The files of a restore, which wait in a folder until the database has been committed.

The folder is named after the restored workspace's identity. So after a crash the database itself says whether
the restore happened, and the next process to open the workspace finishes it or throws it away.
"""

import os
import shutil
from pathlib import Path

from app.storage.atomic import sync_folder
from app.storage.backups.archive import BLOCK, Archive, model_files
from db.engine.connection import LIVE_FILE

DRAFT = ".restored.sqlite"
_PREFIX, _UNCLEARED = ".restore-", "uncleared"


def stage(home: Path, archive: Archive, identity: str) -> None:
    # Inside the models' folder, which may be a file system of its own.
    folder = home / "models" / f"{_PREFIX}{identity}"
    folder.mkdir(parents=True)
    (folder / _UNCLEARED).touch()
    for name in archive.manifest.models:
        with archive.model(name) as source, (folder / name).open("xb") as file:
            shutil.copyfileobj(source, file, BLOCK)
            file.flush()
            os.fsync(file.fileno())
    sync_folder(folder)
    sync_folder(folder.parent)


def left(home: Path) -> list[Path]:
    return list((home / "models").glob(f"{_PREFIX}*"))


def settle(home: Path, identity: str | None) -> None:
    """Finish the restore that has the database's `identity`, and discard others. None may be under way."""
    (home / DRAFT).unlink(missing_ok=True)
    for folder in left(home):
        if folder.name == f"{_PREFIX}{identity}":
            _finish(home, folder)
        shutil.rmtree(folder)


def _finish(home: Path, folder: Path) -> None:
    """Safe to stop anywhere and do again."""
    if (folder / _UNCLEARED).exists():
        for old in (*model_files(home), *home.glob("queues.sqlite*"), *home.glob(f"{LIVE_FILE}*")):
            old.unlink()
        (folder / _UNCLEARED).unlink()
        sync_folder(folder)
    for model in folder.iterdir():
        model.replace(folder.parent / model.name)
    sync_folder(folder.parent)
