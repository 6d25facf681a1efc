"""What the reader of a document gives: its text, and what the user should know if that is not all of it."""

from enum import Enum


class Fault(Enum):
    SCAN = (
        "There are only pictures, such as scanned pages, in {}. Text recognition (OCR) would make them text."
    )
    PARTLY_SCAN = "Some pages of {} are only pictures, such as scans, so what they say is missing."
    EMPTY = "There is no text in {}."
    PASSWORD = "A password is needed to open {}, so no text was read."
    NOT_TEXT = "No text was read from {}, as the encoding is not UTF-8, UTF-16 or Windows-1252."
    DAMAGED = "No text was read from {}. Such a file is damaged, far too large, or not what its name says."


Extracted = tuple[str, Fault | None]
