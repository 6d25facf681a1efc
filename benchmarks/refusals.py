"""Files past each limit, through `stancelab import`, under a cap on memory and on CPU time. Linux only.

    python -m benchmarks.refusals [NAME ...]

Each is refused with its limit named and no workspace made, or the script fails.
"""

import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from itertools import chain, repeat
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from app.files import limits
from benchmarks import common

MEMORY_BYTES, CPU_SECONDS = 1_000_000_000, 30
TEXT = "Cars out of the centre 🚲 and the sooner the better for all of us who live, work and shop there"
RECORD, MANY = f'{{"id": 1, "text": "{TEXT}"}}', limits.ROWS + 1000
Write = Callable[[Path], object]


def text(start: str, piece: str, times: int, end: str = "") -> Write:
    def write(path: Path) -> None:
        with path.open("w", encoding="utf-8") as file:
            file.writelines(_pieces(start, piece, times, end))

    return write


def zipped(member: str, start: str, piece: str, times: int, end: str = "") -> Write:
    def write(path: Path) -> None:
        with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            if path.suffix == ".xlsx":
                archive.writestr("xl/workbook.xml", "<workbook/>")
            with archive.open(member, "w", force_zip64=True) as file:
                file.writelines(part.encode() for part in _pieces(start, piece, times, end))

    return write


def _pieces(start: str, piece: str, times: int, end: str) -> Iterable[str]:
    return chain([start], repeat(piece * 1000, times // 1000), [end])


SHEET, KILO = "xl/worksheets/sheet1.xml", "x" * 1000
CASES: dict[str, tuple[Write, str]] = {
    "501 MB.csv": (text("text\n", f"{KILO}\n", 501_000), "500 MB"),
    "rows.csv": (text("id,text\n", f'1,"{TEXT}"\n', MANY), "rows"),
    "rows in 490 MB.csv": (text("id,text\n", f'1,"{TEXT}{"." * 135}"\n', MANY), "rows"),
    "rows.txt": (text("", f"{TEXT}\n", MANY), "rows"),
    "rows.jsonl": (text("", f"{RECORD}\n", MANY), "rows"),
    "rows.json": (text("[", f"{RECORD},", MANY, f"{RECORD}]"), "rows"),
    "rows in a wrapper.json": (text('{"data": [', f"{RECORD},", MANY, f"{RECORD}]}}"), "rows"),
    "rows of doccano.zip": (zipped("all.jsonl", "", '{"text": "Yes", "label": []}\n', MANY), "rows"),
    "empty rows.csv": (text("id,text\n1,Yes\n", "\n", 400_000_000), "rows"),
    "columns.csv": (text("id,text", ",x", 10_000_000, "\n1,Yes\n"), "columns"),
    "long text.csv": (text('id,text\n1,"', "🚲" + KILO, 400_000, '"\n'), "characters"),
    "long text.json": (text('[{"text": "', "🚲" + KILO, 400_000, '"}]'), "characters"),
    "long text after 500,000 rows.csv": (
        text("id,text\n", f'1,"{TEXT}"\n', 500_000, f"2,{'x' * (limits.TEXT_CHARACTERS + 1)}\n"),
        "characters",
    ),
    "deep.json": (text("", "[", 400_000_000), "nested"),
    "deep objects.jsonl": (text("", '{"a":', 80_000_000), "nested"),
    "deep at the end.json": (text("[", f"{RECORD},", 1_900_000, f"{'[' * 99}{']' * 100}"), "nested"),
    "1.1 GB.xlsx": (zipped(SHEET, "", KILO, 1_100_000), "1 GB"),
    "far cell.xlsx": (zipped(SHEET, '<c r="XFD1048576"><v>1</v></c>', "", 0), "cells"),
}


def cap() -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))


def main() -> None:
    figures, failed = {}, []
    for name in sys.argv[1:] or CASES:
        write, limit = CASES[name]
        with tempfile.TemporaryDirectory() as folder:
            write(Path(folder, name))
            command = [sys.executable, "-m", "app", "import", Path(folder, name), "--target", "cars"]
            command += ["--home", Path(folder, "home")]
            with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=cap) as process:
                said = process.stderr.read()
                _, status, usage = os.wait4(process.pid, 0)
            if not status or "limit" not in said or limit not in said or Path(folder, "home").exists():
                failed.append(f"{name}: {said.strip() or 'stopped at the cap'}")
        figures |= {f"{name}, CPU s": usage.ru_utime + usage.ru_stime, f"{name}, GB": usage.ru_maxrss / 1e6}
    common.report("refusals", figures)
    sys.exit("\n".join(failed) or None)


if __name__ == "__main__":
    main()
