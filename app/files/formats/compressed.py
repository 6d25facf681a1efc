"""A file that was compressed with gzip, Zstandard, bzip2 or xz, and one that was taken out of a zip."""

import zlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from importlib import import_module
from pathlib import Path, PurePath

from app.errors import UserError
from app.files import limits
from app.files.cells import Row
from app.files.formats.scratch import Scratch
from app.files.source import Incoming, Source

Opener = Callable[[Incoming], Source]

_BLOCK = 1 << 20
# Zstandard's decoder gives all that its input unpacks to, which may be 32,768 times as much.
_ZSTD_BLOCK = 1 << 11
# Pushshift's dumps of Reddit need the largest window that there is. Only what is filled takes memory.
_ZSTD_WINDOW = 1 << 31
_ENDINGS = (".gz", ".gzip", ".zst", ".zstd", ".bz2", ".xz")
# A gzip in a zip is common enough. More layers than that may never end.
_LAYERS = 2


def open_compressed(given: Incoming, *, method: str, open_inner: Opener) -> Source:
    """`method` is the name of the module that unpacks it."""
    scratch, size = Scratch(), 0
    path = scratch.path / "unpacked"
    with path.open("wb") as stream:
        for block in _blocks(given, method):
            if (size := size + len(block)) > limits.FILE_BYTES:
                raise limits.unpacks_too_far(given.name)
            stream.write(block)
    own = PurePath(given.own_name)
    inner = replace(given, path=path, inner_name=own.stem if own.suffix.lower() in _ENDINGS else own.name)
    return open_unpacked(inner, scratch, "compressed", open_inner)


def open_unpacked(given: Incoming, scratch: Scratch | None, how: str, open_inner: Opener) -> Source:
    """The source of a file that lay in another. It keeps `scratch` for as long as it may be read."""
    if given.layers == _LAYERS:
        raise UserError(f"{given.name} is packed several times over. Unpack it first.")
    source = open_inner(replace(given, layers=given.layers + 1))

    def read(kept: Scratch | None = scratch) -> Iterator[Row]:
        yield from source.read()

    return replace(source, description=f"{source.description}, {how}", read=read)


def _blocks(given: Incoming, method: str) -> Iterator[bytes]:
    library = import_module(method)
    own_errors = [getattr(library, error) for error in ("LZMAError", "ZstdError") if hasattr(library, error)]
    try:
        if method == "zstandard":
            yield from _zstd_blocks(given.path)
        else:
            with library.open(given.path) as stream:
                yield from iter(lambda: stream.read(_BLOCK), b"")
    except (EOFError, OSError, zlib.error, *own_errors):
        raise UserError(f"{given.name} is damaged or cut short. Download it again.") from None


def _zstd_blocks(path: Path) -> Iterator[bytes]:
    """The library's own file object takes a file that was cut short for a whole one."""
    from zstandard import ZstdDecompressor

    decoder = ZstdDecompressor(max_window_size=_ZSTD_WINDOW)
    frame = decoder.decompressobj()
    with path.open("rb") as stream:
        while block := (frame.unused_data if frame.eof else b"") or stream.read(_ZSTD_BLOCK):
            if frame.eof:
                frame = decoder.decompressobj()
            yield frame.decompress(block)
    if not frame.eof:
        raise EOFError
