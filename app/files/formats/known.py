"""The formats that Stancelab reads and writes, and which of them a file is in."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePath
from zipfile import ZipFile

from app.errors import UserError
from app.files import limits
from app.files.cells import Rows
from app.files.documents.reading import KINDS, open_document
from app.files.formats.compressed import open_compressed
from app.files.formats.delimited import open_delimited, open_lines, write_delimited
from app.files.formats.folders import open_folder, open_zip
from app.files.formats.json_platforms import X_ARCHIVE
from app.files.formats.json_rows import open_json, write_json
from app.files.formats.parquet import open_parquet, write_parquet
from app.files.formats.reader_process import ReaderError
from app.files.formats.statistical import open_statistical
from app.files.formats.workbook import open_other_workbook, open_workbook, write_workbook
from app.files.formats.zips import DAMAGE
from app.files.source import Incoming, Source

_ZIP = rb"PK(\x03\x04|\x05\x06)"


@dataclass(frozen=True)
class Format:
    read: Callable[[Incoming], Source]
    write: Callable[[Path, list[str], Rows], int] | None = None
    """Streams the rows under these columns, and returns how many it wrote."""
    other_extensions: tuple[str, ...] = ()
    mark: bytes = b""
    """A pattern for how a file of a binary format begins."""
    part: str = ""
    """For a format that is a zip: a pattern for the name of a file in it that tells it from the others."""
    on_pages: bool = True
    """Whether the app offers it as a download."""


def _compressed(method: str, mark: bytes, *other_extensions: str) -> Format:
    return Format(
        lambda given: open_compressed(given, method=method, open_inner=open_source),
        other_extensions=other_extensions,
        mark=mark,
    )


# By the name that `--format` takes, which is also the extension.
FORMATS = {
    "csv": Format(open_delimited, partial(write_delimited, separator=",")),
    "tsv": Format(open_delimited, partial(write_delimited, separator="\t"), ("tab",), on_pages=False),
    "xlsx": Format(open_workbook, write_workbook, ("xlsm",), mark=_ZIP, part=r"(?i)(.*/)?workbook\.xml"),
    "json": Format(open_json, partial(write_json, as_list=True), on_pages=False),
    "jsonl": Format(open_json, partial(write_json, as_list=False), ("ndjson",)),
    "parquet": Format(open_parquet, write_parquet, ("pq", "parq"), mark=b"PAR1\x15"),
    "ods": Format(
        partial(open_other_workbook, kind="ODS"), mark=_ZIP + rb"(?s:.{26})mimetype[ -~]*\.spreadsheet"
    ),
    "xls": Format(partial(open_other_workbook, kind="XLS"), mark=b"\xd0\xcf\x11\xe0"),
    # Before Stata 13, a file began with the numbers of its version, its byte order and its type.
    "dta": Format(partial(open_statistical, program="Stata"), mark=b"<stata_dta>|[h-s][\x01\x02]\x01"),
    "sav": Format(partial(open_statistical, program="SPSS"), None, ("zsav",), mark=rb"\$FL[23]@"),
    "pdf": Format(partial(open_document, kind="pdf"), mark=rb"%PDF-\d"),
    "docx": Format(partial(open_document, kind="docx"), mark=_ZIP, part=r"word/document\d*\.xml"),
    "gz": _compressed("gzip", b"\x1f\x8b", "gzip"),
    # The second mark is that of a frame to be skipped, with which pzstd begins.
    "zst": _compressed("zstandard", rb"\(\xb5/\xfd|[P-_]\*M\x18", "zstd"),
    "bz2": _compressed("bz2", rb"BZh\d1AY&SY"),
    "xz": _compressed("lzma", b"\xfd7zXZ"),
    # Last, as several of the others are zips too.
    "zip": Format(lambda given: open_zip(given, tables=_TABLES, open_inner=open_source), mark=_ZIP),
}
_BY_EXTENSION = {ending: one for name, one in FORMATS.items() for ending in (name, *one.other_extensions)}
_TABLES: set[str] = _BY_EXTENSION.keys() - KINDS
WRITERS = {name: format.write for name, format in FORMATS.items() if format.write}
DOWNLOADS = [name for name in WRITERS if FORMATS[name].on_pages]
READABLE = ", ".join(FORMATS).upper().replace("PARQUET", "Parquet")

_OTHER_KINDS = {
    rb"\x89PNG|\xff\xd8\xff": "an image",
    rb"\{\\rtf": "a rich-text document",
    rb"(?s).{257}ustar[\0 ]": "a tar archive",
    rb"7z\xbc\xaf|Rar!\x1a": "a 7z or RAR archive",
    _ZIP
    + rb"(?s:.{26})mimetypeapplication/(?!vnd\.oasis\.opendocument\.spreadsheet)": "another kind of document",
}
_JSON_START = re.compile(r'(```\w*)?\s*(\[\s*)?\{\s*"[^"\n]*"\s*:')


def open_source(given: Incoming) -> Source:
    if given.path.is_dir():
        return open_folder(given, tables=_TABLES, open_inner=open_source)
    try:
        return _open_file(given)
    except ReaderError as error:
        raise UserError(f"{given.name} {error}. Save it again, or as CSV.") from None


def _open_file(given: Incoming) -> Source:
    """A file's first bytes count for more than its extension."""
    start, extension = _first_bytes(given.path, given.name), PurePath(given.own_name).suffix.lower()[1:]
    for mark, kind in _OTHER_KINDS.items():
        if re.match(mark, start):
            raise UserError(f"{given.name} is {kind}. Stancelab reads {READABLE} and plain text.")
    named, parts = _BY_EXTENSION.get(extension), _parts(given.path) if re.match(_ZIP, start) else []
    marked = [one for one in FORMATS.values() if one.mark and re.match(one.mark, start)]
    found = next(
        (one for one in marked if not one.part or any(map(re.compile(one.part).fullmatch, parts))), None
    )
    # A damaged workbook is still a zip, and a DOCX file with a password looks like an XLS file.
    is_zip, is_old = found is FORMATS["zip"], found is FORMATS["xls"]
    if named and ((is_zip and extension in ("xlsx", "ods", "docx")) or (is_old and extension == "docx")):
        return named.read(given)
    if is_old and extension in ("doc", "ppt", "msg"):
        raise UserError(f"{given.name} is an old Office file. Save it as DOCX or PDF.")
    if found:
        return found.read(given)
    if extension == "xls" and given.text.start.lstrip().startswith("<"):
        raise UserError(f"{given.name} is a web page or XML. Open it in a spreadsheet, and save it as XLSX.")
    # Web sites give a TSV file the name of a workbook, and browsers unpack a download but keep its name.
    if named and named.mark and extension not in ("xls", "gz"):
        return named.read(given)
    named = named if named and not named.mark else None
    if given.layout == "lines":
        return open_lines(given.text)
    if _JSON_START.match(given.text.start) or X_ARCHIVE.match(given.text.start):
        return open_json(given)
    return named.read(given) if named else open_delimited(given, surely_table=given.layout == "table")


def _parts(path: Path) -> list[str]:
    with suppress(*DAMAGE, OSError), ZipFile(path) as archive:
        return archive.namelist()
    return []


def _first_bytes(path: Path, name: str) -> bytes:
    size = path.stat().st_size
    if not path.is_file():
        raise UserError(f"{name} is a pipe or a device, not a file.")
    if size > limits.FILE_BYTES:
        raise UserError(f"{name} is past the limit of 500 MB for a file. Split it into smaller files.")
    with path.open("rb") as stream:
        start = stream.read(512)
    if not start:
        raise UserError(f"{name} is empty.")
    return start
