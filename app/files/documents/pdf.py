"""The text of a PDF. It holds only lines and their places, from which the paragraphs are worked out."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from statistics import median_low
from typing import Any

from app.files import limits
from app.files.cells import with_pairs_joined
from app.files.documents.text import Extracted, Fault

# PDFium puts this for a hyphen at the end of a line, and no line break after it.
_HYPHEN = "\x02"
_LINE = re.compile(r"[^\s\x02][^\r\n\x02]*\x02?")
_PAGE_NUMBER = re.compile(r"(page )?[-– ]*\d{1,3}[-– ]*((of|/) ?\d{1,3})?", re.IGNORECASE)
_ITEM = re.compile(r"[•▪◦●■]|([-–*]|\(?(\d{1,2}|[a-z])[.)])\s")
_CLOSED = re.compile(r"""[.!?:。！？]["'”’)]*$""")
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u3000-\u9fff\uff00-\uffef]")
# Ligatures such as "ﬁ", and the private characters that Word has for its bullets.
_PLAIN = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
_PLAIN |= dict.fromkeys((0xF0A7, 0xF0B7), "•")
# How many lines on either side show where the margin of a line's column is.
_NEAR = 8


@dataclass(frozen=True)
class _Line:
    text: str
    page: int
    left: float
    right: float
    bottom: float
    height: float
    first_word: float
    """Its width."""
    margin: float
    """Where the line would end if the page's right margin were like its left."""


def pdf_text(path: Path) -> Extracted:
    import pypdfium2 as pdfium

    lines: list[_Line] = []
    scans = characters = 0
    with path.open("rb") as stream:
        try:
            document = pdfium.PdfDocument(stream)
        except pdfium.PdfiumError as error:
            return "", Fault.PASSWORD if error.err_code == pdfium.raw.FPDF_ERR_PASSWORD else Fault.DAMAGED
        with closing(document):
            for number, page in enumerate(document):
                with closing(page):
                    own = _without_number(list(_lines(page, number)))
                    scans += not own and any(True for _ in page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE]))
                lines += own
                if (
                    characters := characters + sum(len(line.text) for line in own)
                ) > 2 * limits.TEXT_CHARACTERS:
                    break
    fault = None if not scans else Fault.PARTLY_SCAN if lines else Fault.SCAN
    return _joined(lines), fault


def _lines(page: Any, number: int) -> Iterator[_Line]:
    from pypdfium2.raw import FPDFText_GetUnicode

    with closing(page.get_textpage()) as text:
        # One by one, as the page's text in one piece is not numbered like its characters.
        codes = (FPDFText_GetUnicode(text.raw, place) for place in range(text.count_chars()))
        for found in _LINE.finditer("".join(map(chr, codes))):
            words = found[0].rstrip()
            ends = 0, 0 if _UNSPACED.match(words) else len(words.split()[0]) - 1, len(words) - 1
            first, word, last = (text.get_charbox(found.start() + end, loose=True) for end in ends)
            left, right = min(first[0], last[0]), max(first[2], last[2])
            words = with_pairs_joined(words).translate(_PLAIN)
            width = abs(word[2] - first[0])
            yield _Line(
                words, number, left, right, first[1], first[3] - first[1], width, page.get_width() - left
            )


def _without_number(lines: list[_Line]) -> list[_Line]:
    """A page's number would land in the middle of a sentence."""
    edges = [pick(lines, key=lambda line: line.bottom) for pick in (min, max) if lines]
    return [line for line in lines if not (line in edges and _PAGE_NUMBER.fullmatch(line.text))]


def _joined(lines: Sequence[_Line]) -> str:
    steps = [a.bottom - b.bottom for a, b in pairwise(lines) if _is_below(a, b) and _is_unfinished(a, b)]
    spacing = median_low(steps) if steps else None
    parts = [line.text for line in lines[:1]]
    for place, (before, line) in enumerate(pairwise(lines)):
        if before.text.endswith(_HYPHEN):
            parts[-1] = parts[-1][:-1]
            between = "-" if _is_compound(parts[-1], line.text) else ""
        elif _starts_paragraph(before, line, lines[max(place - _NEAR, 0) : place + _NEAR], spacing):
            between = "\n\n"
        else:
            between = "" if _UNSPACED.match(before.text[-1]) or re.search(r"\w-$", before.text) else " "
        parts += [between, line.text]
    return "".join(parts).replace(_HYPHEN, "-")


def _is_below(before: _Line, line: _Line) -> bool:
    return before.page == line.page and before.bottom - line.bottom > line.height / 2


def _is_unfinished(before: _Line, line: _Line) -> bool:
    return line.text[0].islower() and not _CLOSED.search(before.text) and not _ITEM.match(line.text)


def _starts_paragraph(before: _Line, line: _Line, near: Sequence[_Line], spacing: float | None) -> bool:
    """`spacing` is the usual distance between the lines of a sentence, if the document shows it."""
    if _is_below(before, line) and before.bottom - line.bottom > 1.25 * (spacing or 1.2 * line.height):
        # Small print has set a spacing that larger lines exceed.
        return before.bottom - line.bottom > 1.4 * line.height or not _is_unfinished(before, line)
    if _is_unfinished(before, line):
        return False
    if _ITEM.match(line.text) and (_CLOSED.search(before.text) or not line.text[0].isdigit()):
        return True
    column = [one for one in near if one.left < before.right and one.right > before.left]
    margin = max((one.right for one in column), default=before.right)
    if spacing is None:
        # No line may be full, as in an address or a list. Margins are seldom as unequal as this allows.
        margin = max(margin, 0.85 * min(before.margin, line.margin))
    # A line that had room for the next word was ended on purpose.
    is_short = before.right + line.first_word + line.height / 2 < margin
    is_indented = _is_below(before, line) and line.left > before.left + line.height / 2
    return is_short or bool(is_indented and _CLOSED.search(before.text))


def _is_compound(before: str, after: str) -> bool:
    """Whether a hyphen at a line's end belongs to the words, as in "car-free", or only divides one."""
    from wordfreq import zipf_frequency

    start, end = re.split(r"\W", before)[-1], re.split(r"\W", after)[0]
    is_chain = "-" in before.rpartition(" ")[2] + after.partition(" ")[0]
    if is_chain or not (start.isalpha() and end.isalpha()) or (end[0].isupper() and not start.isupper()):
        return True
    whole, *halves = (zipf_frequency(word, "en") for word in (start + end, start, end))
    return whole < 3 and min(halves) > max(3.3, whole + 1.5) and min(len(start), len(end)) > 2
