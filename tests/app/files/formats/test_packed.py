import bz2
import gzip
import io
import lzma
import tempfile
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
import zstandard
from hypothesis import given, settings
from hypothesis import strategies as st

from app.errors import UserError
from app.files import limits
from app.files.table import open_table

TABLE = "id,text,label\n1,Café,favor\n2,No,against\n".encode()
ROWS = [("1", "Café", "favor"), ("2", "No", "against")]


def zipped(files):
    with ZipFile(content := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def as_pushshift(data):
    """Of unknown length, so that the frame asks for the whole window."""
    how = zstandard.ZstdCompressionParameters.from_level(1, window_log=31)
    packer = zstandard.ZstdCompressor(compression_params=how).compressobj()
    return packer.compress(data) + packer.flush()


STREAMS = {"gz": gzip.compress, "zst": as_pushshift, "bz2": bz2.compress, "xz": lzma.compress}
PACKERS = STREAMS | {"zip": lambda data: zipped({"a.csv": data})}


@pytest.mark.parametrize("ending", PACKERS)
def test_a_packed_table(ending, save, triples, refusal, monkeypatch):
    packed = PACKERS[ending](TABLE)
    assert triples(save(packed, f"a.csv.{ending}")) == triples(save(packed, "upload")) == ROWS
    for kept in range(12, len(packed), 7):
        assert "is damaged" in refusal(save(packed[:kept], f"a.csv.{ending}"))
    monkeypatch.setattr(limits, "FILE_BYTES", 5000)
    assert "unpacks to more than the limit" in refusal(save(PACKERS[ending](TABLE + b"\n" * 5000)))


@pytest.mark.parametrize("ending", STREAMS)
@settings(max_examples=8, derandomize=True, database=None, deadline=None)
@given(cut=st.integers(1, len(TABLE)))
def test_files_that_were_joined_end_to_end(ending, cut, save, triples):
    assert triples(save(STREAMS[ending](TABLE[:cut]) + STREAMS[ending](TABLE[cut:]))) == ROWS


def test_the_name_inside_gives_the_format(save):
    content = b'["Yes", "No"]'
    for packed, name in ((gzip.compress(content), "a.JSON.GZ"), (zipped({"b.json": content}), "a.zip")):
        assert open_table(save(packed, name)).sample == [["Yes"], ["No"]]


def test_a_download_that_the_browser_unpacked(save, triples):
    assert triples(save(TABLE, "a.csv.gz")) == ROWS


def test_what_lies_beside_the_table(save, triples):
    clutter = dict.fromkeys(["data/", "__MACOSX/data/._a.csv", "data/.DS_Store", "data/~$a.xlsx"], "")
    path = save(zipped({"data/a.csv": TABLE, "data/README.txt": "About", "data/codebook.pdf": ""} | clutter))
    assert triples(path) == ROWS
    assert open_table(path).notes == [
        "Stancelab read only the table, and left out “codebook.pdf”, “README.txt”."
    ]


@pytest.mark.parametrize(
    "beside",
    [
        ["codebook.csv"],
        ["Wave1_Code_Book_v2.xlsx", "metadata.json"],
        ["LICENSE.txt", "questionnaire.pdf", "a.txt"],
    ],
)
def test_a_description_of_any_kind_is_left_out(beside, save, triples):
    assert triples(save(zipped({"questionnaire.csv": TABLE} | dict.fromkeys(beside, "name,meaning")))) == ROWS


@pytest.mark.parametrize(
    "names",
    [
        ["licensed-victuallers.txt", "manifesto.txt"],
        ["questionnaire-1.txt", "questionnaire-2.txt"],
        ["ann/questionnaire.txt", "bo/questionnaire.txt"],
    ],
)
def test_submissions_are_told_from_descriptions(names, save):
    table = open_table(save(zipped(dict.fromkeys([*names, "README.txt"], "No fees") | {"index.csv": TABLE})))
    assert table.sample == [[name, "No fees"] for name in names]
    assert table.notes == [
        "Stancelab read only TXT, DOCX and PDF files, and left out “index.csv”.",
        "Stancelab left out “README.txt”. If such a file is a submission, rename it.",
    ]


def test_any_kind_of_table_in_a_zip(save, triples, workbook):
    assert triples(save(zipped({"a.txt": TABLE.replace(b",", b"\t")}))) == ROWS
    assert triples(save(zipped({"a.csv": TABLE.decode().encode("cp1252")}))) == ROWS
    assert triples(save(zipped({"a.csv.gz": gzip.compress(TABLE)}))) == ROWS
    assert triples(save(zipped({"a.xlsx": workbook([["id", "text", "label"], *ROWS]).read_bytes()}))) == ROWS


def test_a_zip_with_no_one_table(save, refusal):
    parts = {"train.csv": TABLE, "test.csv": "id,text,label\n3,Yes,favor\n"}
    assert "holds several tables: “test.csv”, “train.csv”" in refusal(save(zipped(parts)))
    assert "It holds “a.png”" in refusal(save(zipped({"a.png": "x"})))
    assert "has no table" in refusal(save(zipped({})))
    assert "packed several times" in refusal(save(gzip.compress(gzip.compress(gzip.compress(TABLE)))))


def test_an_older_zip_of_doccanos(save, read):
    records = read(save(zipped({"ann.csv": TABLE, "bo.csv": TABLE.replace(b"favor", b"none")})))
    assert [(one.analyst, one.stance) for one in records if one.id == "1"] == [
        ("ann", "favor"),
        ("bo", "none"),
    ]


@pytest.mark.parametrize("ending", ["gz", "zip"])
def test_it_is_unpacked_once_and_then_deleted(ending, save, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    path = save(PACKERS[ending](TABLE))
    table = open_table(path)
    path.unlink()
    assert len(list(table.rows())) == 2 and any(tmp_path.iterdir())
    del table
    with pytest.raises(UserError, match="no rows"):
        open_table(save(PACKERS[ending](b"id,text\n")))
    assert not any(tmp_path.iterdir())
