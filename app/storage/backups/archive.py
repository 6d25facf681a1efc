"""A backup: a ZIP file of `tables/NAME.jsonl`, `models/NAME.safetensors` and a manifest with their digests.

A member's name never becomes a path unless it has one of those two forms.
"""

import hashlib
import json
import re
import stat
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Annotated, Any, Self
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from pydantic import BaseModel, Field

from app.errors import UserError
from app.terminal import Show
from db.engine.connection import FORMAT
from db.engine.formats import FIRST

# The version of the archive's layout. The tables have the workspace's own format.
VERSION = 1
MANIFEST = "manifest.json"
BLOCK = 1 << 20
_MEMBER = re.compile(r"tables/[a-z_]+\.jsonl|models/\w[\w.-]{0,200}\.safetensors", re.ASCII)
# The level at which backups are packed shrinks nothing by more than about 230 times.
_MOST_SHRINKAGE = 300
_MOST_MEMBERS = 20_000
_MANIFEST_BYTES = 8_000_000
_ROW_BYTES = 256_000_000
_BATCH_ROWS, _BATCH_BYTES = 2000, 20_000_000
# What zipfile and json raise for bytes that are not what they should be.
DAMAGE = (
    BadZipFile,
    EOFError,
    KeyError,
    OverflowError,
    RuntimeError,
    TypeError,
    ValueError,
    struct.error,
    zlib.error,
)


class Manifest(BaseModel):
    stancelab_backup: int = VERSION
    format: Annotated[str, Field(pattern=r"^[0-9]{4}$")]
    made: str
    columns: dict[str, list[str]]  # by table
    rows: dict[str, int]  # by table
    sha256: dict[str, str]  # by member

    @property
    def models(self) -> dict[str, str]:
        """Each model file's name, with its digest."""
        return {name[7:]: digest for name, digest in self.sha256.items() if name.startswith("models/")}


def table_member(table: str) -> str:
    return f"tables/{table}.jsonl"


def model_files(home: Path) -> list[Path]:
    found = sorted((home / "models").glob("*.safetensors"))
    return [path for path in found if _MEMBER.fullmatch(f"models/{path.name}")]


class Archive:
    """Opening one reads all of it, and refuses it unless it is whole."""

    def __init__(self, path: Path, show: Show) -> None:
        self.name = path.name
        if not path.is_file():
            raise UserError(f"There is no file {path}.")
        with self._reading():
            self._zip = ZipFile(path)
        try:
            with self._reading():
                self.unpacked = self._check_members(path.stat().st_size)
                self.manifest = self._manifest()
                self._check_digests(show)
        except BaseException:
            self._zip.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._zip.close()

    def model(self, name: str) -> IO[bytes]:
        return self._zip.open(f"models/{name}")

    def batches(self, table: str) -> Iterator[list[Any]]:
        with self._zip.open(table_member(table)) as member:
            lines: list[bytes] = []
            size = 0
            while line := member.readline(_ROW_BYTES):
                if not line.endswith(b"\n"):
                    raise self.damaged(f"a row of {table} has no end")
                lines.append(line)
                size += len(line)
                if len(lines) == _BATCH_ROWS or size > _BATCH_BYTES:
                    yield json.loads(b"[%b]" % b",".join(lines))
                    lines, size = [], 0
            if lines:
                yield json.loads(b"[%b]" % b",".join(lines))

    def damaged(self, why: str) -> UserError:
        return UserError(f"{self.name} is damaged, or is not a Stancelab backup: {why}.")

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except PermissionError as error:
            raise UserError(f"{self.name} cannot be read: {error.strerror}.") from None
        except (*DAMAGE, OSError):
            raise self.damaged("it cannot be read to its end") from None

    def _check_members(self, size: int) -> int:
        members = self._zip.infolist()
        if len(members) > _MOST_MEMBERS or len(set(self._zip.namelist())) < len(members):
            raise self.damaged("it has too many files, or one twice")
        for member in members:
            if re.search(r"^[/\\]|^\w:|(^|[/\\])\.\.([/\\]|$)", member.filename):
                raise UserError(f"{self.name} is refused: a path in it leaves the workspace.")
            if stat.S_IFMT(member.external_attr >> 16) not in (0, stat.S_IFREG, stat.S_IFDIR):
                raise UserError(f"{self.name} is refused: it holds a link or a device.")
            # zipfile stops at a member's stated size, but unpacks other methods with no bound on memory.
            if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
                raise self.damaged("it is packed in another way")
        unpacked = sum(member.file_size for member in members)
        if unpacked > _MOST_SHRINKAGE * size:
            raise UserError(f"{self.name} is refused: it unpacks to over {_MOST_SHRINKAGE} times its size.")
        return unpacked

    def _manifest(self) -> Manifest:
        if MANIFEST not in self._zip.namelist():
            raise self.damaged("it has no manifest")
        with self._zip.open(MANIFEST) as member:
            written = json.loads(member.read(_MANIFEST_BYTES))
        # Checked before the manifest is validated, as a later version may have other fields.
        if written["stancelab_backup"] > VERSION or written["format"] > FORMAT:
            raise UserError(f"{self.name} is from a newer Stancelab. Upgrade, then restore it.")
        manifest = Manifest.model_validate(written)
        if manifest.format < FIRST:
            raise self.damaged("it has a format that never was")
        held = {member.filename for member in self._zip.infolist() if not member.is_dir()} - {MANIFEST}
        if held != manifest.sha256.keys() or not all(map(_MEMBER.fullmatch, held)):
            raise self.damaged("its files are not those of its manifest")
        return manifest

    def _check_digests(self, show: Show) -> None:
        done = 0
        for name, expected in self.manifest.sha256.items():
            digest = hashlib.sha256()
            with self._zip.open(name) as member:
                while block := member.read(BLOCK):
                    digest.update(block)
                    done += len(block)
                    show("Checking the backup", done / self.unpacked)
            if digest.hexdigest() != expected:
                raise self.damaged(f"{name} has changed since it was written")
