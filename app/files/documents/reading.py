"""Documents as a table of their names and their texts, with remarks on those that gave no text."""

from collections import defaultdict
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from app.errors import UserError
from app.files import limits
from app.files.cells import Row, clean, listed, quoted
from app.files.documents.pdf import pdf_text
from app.files.documents.text import Extracted, Fault
from app.files.documents.word import word_text
from app.files.formats.decoding import TextFile
from app.files.formats.reader_process import ReaderError, isolated
from app.files.formats.scratch import Spool, batched
from app.files.source import Incoming, Source

KINDS = ("txt", "docx", "pdf")
_MOST_NAMED = 30


@dataclass(frozen=True)
class Document:
    name: str
    kind: str
    path: Path


def open_document(given: Incoming, *, kind: str) -> Source:
    return open_documents(given, [Document(given.own_name, kind, given.path)])


def open_documents(given: Incoming, documents: Sequence[Document]) -> Source:
    """A document with no text keeps its row, so that every submission is accounted for."""
    faults: dict[Fault, list[str]] = defaultdict(list)
    with_text = 0

    def rows(texts: Iterator[Extracted]) -> Iterator[Row]:
        nonlocal with_text
        for number, document in enumerate(documents, 1):
            text, fault = _plain_text(document, given.encoding) if document.kind == "txt" else next(texts)
            if len(text := clean(text)) > limits.TEXT_CHARACTERS:
                is_whole = document.path == given.path
                raise limits.text_too_long(
                    given.name if is_whole else f"{given.name}, {quoted(document.name)}"
                )
            if fault := fault or (None if text else Fault.EMPTY):
                faults[fault].append(document.name)
            with_text += bool(text)
            yield number, [document.name, text]

    with closing(_extracted([one for one in documents if one.kind != "txt"])) as texts:
        spool = Spool(batched(rows(texts)), given.name, "document")
    notes = [fault.value.format(named(faults[fault])) for fault in Fault if fault in faults]
    if not with_text:
        raise UserError(" ".join([f"{given.name} has no text to import.", *notes]))
    kinds = ", ".join(kind.upper() for kind in KINDS if any(one.kind == kind for one in documents))
    description = f"{len(documents):,} documents ({kinds})" if len(documents) > 1 else f"one {kinds} document"
    return Source(
        description, spool.read, spool.count, ["id", "text"], "document", verbatim=True, notes=notes
    )


def named(names: Sequence[str]) -> str:
    """Unlike a cell, a path is told by its end, so it is not cut short."""
    return listed(names, _MOST_NAMED, characters=300)


def _plain_text(document: Document, encoding: str | None) -> Extracted:
    if not document.path.is_file():
        return "", Fault.DAMAGED
    try:
        with TextFile(document.path, document.name, encoding).open() as stream:
            return stream.read(2 * limits.TEXT_CHARACTERS), None
    except OSError:
        return "", Fault.DAMAGED
    except UserError:
        # The user's own choice may be what is wrong, and then it is so for every file.
        if encoding:
            raise
        return "", Fault.NOT_TEXT


def _extracted(documents: Sequence[Document]) -> Generator[Extracted, None, None]:
    """One process reads them all. If a document ends it, another goes on from the next."""
    done = 0
    while done < len(documents):
        try:
            with closing(
                isolated(_extract, [(one.kind, str(one.path)) for one in documents[done:]])
            ) as results:
                for result in results:
                    done += 1
                    yield result
        except ReaderError:
            done += 1
            yield "", Fault.DAMAGED


def _extract(files: list[tuple[str, str]]) -> Iterator[Extracted]:
    for kind, path in files:
        try:
            # Opening a pipe would wait for ever.
            read = pdf_text if kind == "pdf" else word_text
            yield read(Path(path)) if Path(path).is_file() else ("", Fault.DAMAGED)
        except ImportError:
            raise
        # The libraries have no one error for a bad file, and one such file must not stop the rest.
        except Exception:
            yield "", Fault.DAMAGED
