"""Writing a backup, a row at a time, from one view of the database."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from sqlalchemy import Connection

from app.storage.atomic import drafting
from app.storage.backups.archive import BLOCK, MANIFEST, Archive, Manifest, model_files, table_member
from app.terminal import Show
from db.engine import contents, formats
from db.models import now


def write(connection: Connection, models: Iterable[Path], path: Path, show: Show) -> Manifest:
    """Write the file, and read it back.

    List `models` only after the connection's view has begun, as a model is saved before its row is.
    """
    path.chmod(0o600)  # it holds every text, and the hashes of passwords
    manifest = Manifest(
        format=str(formats.of(connection)), made=f"{now():%Y-%m-%d %H:%M} UTC", columns={}, rows={}, sha256={}
    )
    with ZipFile(path, "w", ZIP_STORED, compresslevel=1) as archive:
        for model in models:
            with suppress(FileNotFoundError), model.open("rb") as file:
                _add(archive, manifest, f"models/{model.name}", iter(partial(file.read, BLOCK), b""))
        archive.compression = ZIP_DEFLATED
        tables = contents.tables(connection)
        for number, table in enumerate(tables):
            manifest.columns[table.name], manifest.rows[table.name] = table.columns.keys(), 0
            report = partial(show, "Backing up", number / len(tables))
            lines = _lines(contents.rows(connection, table), manifest, table.name, report)
            _add(archive, manifest, table_member(table.name), lines)
        archive.writestr(MANIFEST, manifest.model_dump_json(indent=1))
    with Archive(path, show) as written:
        return written.manifest


def keep(connection: Connection, home: Path, occasion: str, show: Show) -> Path:
    """An automatic backup of the workspace as it is, in its folder. The caller keeps other writers out."""
    path = kept_path(home, occasion).with_suffix(".zip")
    for abandoned in path.parent.glob(".*.part"):
        abandoned.unlink()
    with drafting(path) as draft:
        write(connection, model_files(home), draft, show)
    return path


def kept_path(home: Path, occasion: str) -> Path:
    (home / "backups").mkdir(exist_ok=True)
    return home / "backups" / f"{now():%Y%m%d-%H%M%S-%f}-before-{occasion}"


def _lines(
    rows: Iterator[list[Any]], manifest: Manifest, table: str, report: Callable[[], None]
) -> Iterator[bytes]:
    encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
    block = bytearray()
    for row in rows:
        # Half an emoji, which a JSON column can hold, is written as JSON's own escape for it.
        block += f"{encode(row)}\n".encode(errors="backslashreplace")
        manifest.rows[table] += 1
        if len(block) > BLOCK:
            yield bytes(block)
            block.clear()
            report()
    yield bytes(block)


def _add(archive: ZipFile, manifest: Manifest, name: str, blocks: Iterable[bytes]) -> None:
    digest = hashlib.sha256()
    with archive.open(name, "w", force_zip64=True) as member:
        for block in blocks:
            digest.update(block)
            member.write(block)
    manifest.sha256[name] = digest.hexdigest()
