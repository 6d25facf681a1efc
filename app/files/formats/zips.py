"""What the readers of zip files have in common."""

import errno
import lzma
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from zipfile import BadZipFile

from app.errors import UserError

DAMAGE = (BadZipFile, EOFError, RuntimeError, ValueError, lzma.LZMAError, zlib.error)
_CLUTTER = ("__macosx", "thumbs.db", "desktop.ini", "icon\r")


def is_clutter(name: str) -> bool:
    """Whether a path leads to no file, or to one that a system or an office program leaves behind."""
    parts = name.replace("\\", "/").casefold().split("/")
    hidden = (one.startswith((".", "~$")) and one not in (".", "..") for one in parts)
    return not parts[-1] or any(hidden) or any(one in _CLUTTER for one in parts)


def is_encrypted(path: Path) -> bool:
    """With a password, Excel and Word save a container of their older kind in place of the zip."""
    return "EncryptionInfo".encode("utf-16-le") in path.read_bytes()


@contextmanager
def damage_explained(name: str) -> Iterator[None]:
    try:
        yield
    except NotImplementedError:
        # Windows packs large files with Deflate64, which Python lacks.
        raise UserError(f"{name} is packed in a way that Stancelab cannot read. Unpack it first.") from None
    except (*DAMAGE, OSError) as error:
        # A damaged offset is an invalid argument. Other errors with a number are the disk's.
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
            raise
        raise UserError(f"{name} is damaged, or has a password. Download it again, or unpack it.") from None
