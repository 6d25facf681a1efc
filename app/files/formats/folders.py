"""A folder or a zip, which holds either one table or a document for each row."""

import os
import re
import shutil
import unicodedata
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path, PurePosixPath
from zipfile import ZipFile, ZipInfo

from app.errors import UserError
from app.files import limits
from app.files.cells import clean, listed, quoted
from app.files.documents.reading import KINDS, Document, named, open_documents
from app.files.formats.compressed import Opener, open_unpacked
from app.files.formats.scratch import Scratch
from app.files.formats.zips import damage_explained, is_clutter
from app.files.source import Incoming, Source
from app.files.tools.archive import open_archive

# What comes with a data set, and is no submission.
_ABOUT = re.compile(
    r"(.*[\W_])?(read.?me|code.?book)([\W_\d].*)?|licen[cs]e|citation|manifest|metadata", re.IGNORECASE
)
_UTF8_NAME = 0x800


@dataclass(frozen=True)
class _Member:
    name: str
    size: int
    fetch: Callable[[], Path]

    @property
    def kind(self) -> str:
        return PurePosixPath(self.name).suffix.lower()[1:]

    @property
    def is_about(self) -> bool:
        return _ABOUT.fullmatch(PurePosixPath(self.name).stem) is not None


def open_folder(given: Incoming, *, tables: Collection[str], open_inner: Opener) -> Source:
    """`tables` are the extensions of the files that hold one."""
    members = list(islice(_files_under(given.path), limits.FILES + 1))
    return _open_members(given, members, None, tables, open_inner)


def open_zip(given: Incoming, *, tables: Collection[str], open_inner: Opener) -> Source:
    if tasks := open_archive(given):
        return tasks
    scratch = Scratch()

    def member(number: int, part: ZipInfo) -> _Member:
        def fetch() -> Path:
            # Never under its own name, which could lead out of the folder.
            path = scratch.path / str(number)
            with damage_explained(given.name), archive.open(part) as packed, path.open("wb") as unpacked:
                shutil.copyfileobj(packed, unpacked)
            return path

        return _Member(_name_of(part), part.file_size, fetch)

    with damage_explained(given.name):
        archive = ZipFile(given.path)
    with archive:
        members = [member(*one) for one in enumerate(archive.infolist()) if not is_clutter(one[1].filename)]
        # A zip that was made of a folder gives the ids that the folder does.
        tops = {one.name.partition("/")[:2] for one in members}
        if len(tops) == 1 and tops.pop()[1]:
            members = [replace(one, name=one.name.partition("/")[2]) for one in members]
        return _open_members(given, members, scratch, tables, open_inner)


def _files_under(folder: Path) -> Iterator[_Member]:
    def refuse(error: OSError) -> None:
        raise UserError(f"{clean(str(error.filename))} cannot be read: {error.strerror}.")

    for parent, folders, files in os.walk(folder, onerror=refuse):
        folders[:] = [one for one in folders if not is_clutter(one)]
        for path in (Path(parent, one) for one in files if not is_clutter(one)):
            size = path.stat().st_size if path.is_file() else 0
            yield _Member(_tidied(path.relative_to(folder).as_posix()), size, path.absolute)


def _name_of(part: ZipInfo) -> str:
    name = part.filename
    if not part.flag_bits & _UTF8_NAME:
        # macOS writes names in UTF-8 without saying so.
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return _tidied(name.replace("\\", "/").removeprefix("./"))


def _tidied(name: str) -> str:
    """macOS keeps an accent apart from its letter, and an id must be the same on every system."""
    return unicodedata.normalize("NFC", clean(name))


def _open_members(
    given: Incoming,
    members: list[_Member],
    scratch: Scratch | None,
    kinds: Collection[str],
    open_inner: Opener,
) -> Source:
    if len(members) > limits.FILES:
        raise limits.too_many(given.name, limits.FILES, "files")
    members.sort(key=lambda one: _in_order(one.name))
    readable = [one for one in members if one.kind in kinds or one.kind in KINDS]
    wanted = [one for one in readable if not one.is_about] or readable
    tables = [one for one in wanted if one.kind in kinds]
    documents = [one for one in wanted if one.kind in KINDS]
    # One questionnaire is the blank form. Several have been filled in.
    forms = [one for one in documents if "questionnaire" in one.name.casefold()]
    submissions = [one for one in documents if [one] != forms]
    if scratch and not tables and [one.kind for one in submissions] == ["txt"]:
        # One text file was zipped for its size, and is read as it would be on its own.
        tables = submissions
    # Submissions may come with an index, and a table with a description.
    has_documents = len(submissions) > len(tables) or not tables
    chosen = documents if has_documents else tables
    if not chosen:
        holds = f" It holds {listed([one.name for one in members], 5)}." if members else ""
        raise UserError(f"{given.name} has no table, and no TXT, DOCX or PDF document.{holds}")
    if len(chosen) > 1 and not has_documents:
        raise UserError(
            f"{given.name} holds several tables: {listed([one.name for one in tables], 5)}."
            f" {'Unpack it, and import' if scratch else 'Import'} one at a time."
        )
    if sum(one.size for one in chosen) > limits.FILE_BYTES:
        if scratch:
            raise limits.unpacks_too_far(given.name)
        raise UserError(f"{given.name} is past the limit of 500 MB. Split it into smaller parts.")
    if has_documents:
        source = open_documents(given, [Document(one.name, one.kind, one.fetch()) for one in chosen])
    else:
        name = chosen[0].name
        inner = replace(given, path=chosen[0].fetch(), name=f"{given.name}, {quoted(name)}", inner_name=name)
        source = open_unpacked(inner, scratch, f"from {quoted(name)}", open_inner)
    taken = set(map(id, chosen))
    notes, left = list(source.notes), [one for one in members if id(one) not in taken]
    if others := [one.name for one in left if not (has_documents and one.kind in KINDS)]:
        only = "TXT, DOCX and PDF files" if has_documents else "the table"
        notes.append(f"Stancelab read only {only}, and left out {named(others)}.")
    if about := [one.name for one in left if has_documents and one.kind in KINDS]:
        notes.append(f"Stancelab left out {named(about)}. If such a file is a submission, rename it.")
    return replace(source, notes=notes)


def _in_order(name: str) -> list[str]:
    """`2.pdf` comes before `10.pdf`."""
    return [re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold()), name]
