"""Backing a workspace up, and bringing one back."""

from contextlib import closing
from pathlib import Path

from app.config import Config
from app.errors import UserError
from app.files.replacing import replacing
from app.storage import location
from app.storage.backups import staging, writing
from app.storage.backups.archive import Archive, Manifest, model_files
from app.storage.backups.restoring import Restore
from app.storage.workspace import Workspace
from app.terminal import Show, many
from db.engine import contents
from db.engine.connection import Database
from stance_engine.errors import EngineError
from stance_engine.models import modelfile

_REMEDY = "No label or prediction is affected. Train again to score new texts."


def back_up(config: Config, path: Path, show: Show) -> str:
    """Leaves the workspace as it is, in whatever format, and holds up no writer."""
    if path.resolve().parent == (config.home / "models").resolve():
        raise UserError(f"{path} is among the workspace's own files. Give another name.")
    with closing(Database(location.of(config))) as database:
        with location.opening(config):
            if location.peek(config, database) is None:
                raise location.missing(config)
        location.warn_if_moved(config)
        if staging.left(config.home):
            Workspace(config).db.close()
        with replacing(path) as draft, database.read() as session:
            trained = contents.trained_runs(session.connection())
            sound, damaged = _check_models(config.home, show)
            manifest = writing.write(session.connection(), sound, draft, show)
    outcome = f"Wrote and checked {path}: {_counted(manifest)}."
    if damaged:
        outcome += f" Left out, as damaged or unreadable: {', '.join(damaged)}. {_REMEDY}"
    if absent := [n for n in trained if f"{n}.safetensors" not in manifest.models and n not in damaged]:
        outcome += f" Left out, as not in {config.home / 'models'}: {', '.join(absent)}. Check --home."
    return outcome


def restore(config: Config, path: Path, show: Show, *, replace: bool = False) -> str:
    location.of(config)
    with Archive(path, show) as archive:
        restoring = Restore(config, archive, replace, show)
        with location.opening(config, "restored"):
            restoring.run()
    Workspace(config).db.close()
    kept = f" What was there before is in {restoring.kept}." if restoring.kept else ""
    manifest = archive.manifest
    outcome = f"Restored {_counted(manifest)}, as of {manifest.made}, to {location.shown(config)}.{kept}"
    # An automatic backup holds the models as they were, and so does one by an earlier release.
    if damaged := _check_models(config.home, show)[1]:
        outcome += f" Damaged before the backup was made: {', '.join(damaged)}. {_REMEDY}"
    return outcome


def _check_models(home: Path, show: Show) -> tuple[list[Path], list[str]]:
    """The files that match their own checksums, and the names of the other models."""
    found, sound, damaged = model_files(home), [], []
    for number, path in enumerate(found):
        show("Checking the models", number / len(found))
        try:
            modelfile.read(path)
            sound.append(path)
        except EngineError:
            damaged.append(path.stem)
    return sound, damaged


def _counted(manifest: Manifest) -> str:
    nouns = {"targets": "target", "rows": "row", "labels": "label event"}
    counts = [many(manifest.rows[table], noun) for table, noun in nouns.items()]
    return ", ".join([*counts, many(len(manifest.models), "model")])
