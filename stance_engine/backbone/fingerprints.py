"""Telling models apart by their files, where no hub gives them a name and a commit."""

import hashlib
import json
import math
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, BinaryIO

_MOST_HEADER_BYTES = 2**24
_START_BYTES = 4096
_SIGNS = 4096


def of_contents(files: Sequence[Path]) -> str:
    """A hash of every byte, so the same for a copy. A process reads the files again only if they change."""
    stamps = tuple((s.st_ino, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for s in map(Path.stat, files))
    return _of_contents(tuple(files), stamps)


@lru_cache(maxsize=16)
def _of_contents(files: tuple[Path, ...], _stamps: object) -> str:
    digest = hashlib.sha1(usedforsecurity=False)
    for path in files:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def of_starts(config: Path, weights: Path) -> str:
    """A hash of the options and the start of every tensor, which older runs and model files go by."""
    digest = hashlib.sha1(config.read_bytes(), usedforsecurity=False)
    with weights.open("rb") as file:
        header, tensors = _header(file)
        digest.update(header)
        for start, _, _ in tensors.values():
            file.seek(start)
            digest.update(file.read(_START_BYTES))
    return digest.hexdigest()


def of_signs(weights: Path) -> str | None:
    """A hash of the signs of the pooler's first weights. Training changes it; saving in another precision
    does not. None: the model has no such layer."""
    with weights.open("rb") as file:
        for name, (start, length, count) in _header(file)[1].items():
            if name.endswith("pooler.dense.weight") and length >= count > 0:
                file.seek(start)
                width = length // count
                # Little-endian, so a number's sign is the top bit of its last byte.
                signs = bytes(byte >> 7 for byte in file.read(min(count, _SIGNS) * width)[width - 1 :: width])
                return hashlib.sha256(signs).hexdigest()[:16]
    return None


def _header(file: BinaryIO) -> tuple[bytes, dict[str, tuple[int, int, int]]]:
    """A safetensors header, and for each tensor its place in the file, its bytes and its numbers."""
    header = file.read(min(int.from_bytes(file.read(8), "little"), _MOST_HEADER_BYTES))
    try:
        entries: dict[str, Any] = {name: one for name, one in json.loads(header).items() if "shape" in one}
        return header, {
            name: (8 + len(header) + start, end - start, math.prod(one["shape"]))
            for name, one in entries.items()
            for start, end in [one["data_offsets"]]
        }
    except (ValueError, KeyError, TypeError, AttributeError):
        return header, {}  # Loading the weights will say what is wrong with them.
