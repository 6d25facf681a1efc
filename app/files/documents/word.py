"""The text of a DOCX file, as it reads with its tracked changes accepted.

The library's own lists of paragraphs leave out inserted text, text boxes and the fields of a form, which is
where a consultation's answers are. So its elements are walked here.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from app.files import limits
from app.files.documents.text import Extracted, Fault
from app.files.formats.zips import is_encrypted

_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_PARAGRAPH, _RUN, _ROW, _CELL, _FIELD = (_WORD + tag for tag in ("p", "r", "tr", "tc", "sdt"))
# A text box is written twice, the second time for old programs.
_UNSEEN = (
    f"{_WORD}del",
    f"{_WORD}moveFrom",
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback",
)


def word_text(path: Path) -> Extracted:
    import docx

    with path.open("rb") as stream:
        if stream.read(2) != b"PK":
            return "", Fault.PASSWORD if is_encrypted(path) else Fault.DAMAGED
        if sum(part.file_size for part in ZipFile(stream).infolist()) > limits.UNPACKED_BYTES:
            return "", Fault.DAMAGED
        body = docx.Document(stream).element.body
    text = "\n\n".join(_blocks(body))
    return text, Fault.SCAN if not text and body.xpath(".//w:drawing | .//w:pict") else None


def _seen(parent: Any, *tags: str) -> Iterator[Any]:
    """The outermost elements of these kinds that a reader of the document sees."""
    for child in parent:
        # An unfilled field shows a prompt, such as "Click here to enter text."
        is_prompt = child.tag == _FIELD and child.find(f"{_WORD}sdtPr/{_WORD}showingPlcHdr") is not None
        if child.tag in tags:
            yield child
        elif child.tag not in _UNSEEN and not is_prompt:
            yield from _seen(child, *tags)


def _blocks(parent: Any) -> Iterator[str]:
    """Each paragraph, and each row of a table with tabs between its cells."""
    for element in _seen(parent, _PARAGRAPH, _ROW):
        if element.tag == _ROW:
            cells = ("\n".join(_blocks(cell)) for cell in _seen(element, _CELL))
            texts = ["\t".join(filter(None, cells))]
        else:
            runs = list(_seen(element, _RUN))
            boxes = (text for run in runs for text in _blocks(run))
            texts = ["".join(run.text for run in runs), *boxes]
        yield from filter(None, map(str.strip, texts))
