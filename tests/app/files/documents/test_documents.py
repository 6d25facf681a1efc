import io
import shutil
import textwrap
from pathlib import Path

import docx
import pypdf
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given, settings
from hypothesis import strategies as st

from app.files import limits
from app.files.documents import reading
from app.files.documents.pdf import pdf_text
from app.files.documents.word import word_text
from app.files.formats.reader_process import ReaderError
from app.files.table import open_table

PICTURE = "q 500 0 0 700 50 50 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q"


def page(*lines, step=14, left=72):
    """Lines of Courier, of which 65 characters reach the right margin. An empty line leaves a gap."""
    return f"BT /F 12 Tf {left} 750 Td {step} TL " + " ".join(f"({line}) Tj T*" for line in lines) + " ET "


def pdf(*pages, password=None):
    writer, name = pypdf.PdfWriter(), pypdf.generic.NameObject

    def dictionary(**entries):
        return pypdf.generic.DictionaryObject({name(f"/{key}"): value for key, value in entries.items()})

    font = dictionary(Type=name("/Font"), Subtype=name("/Type1"), BaseFont=name("/Courier"))
    for drawing in pages:
        made, content = writer.add_blank_page(612, 792), pypdf.generic.ContentStream(None, writer)
        content.set_data(drawing.encode())
        made.replace_contents(content)
        made[name("/Resources")] = dictionary(Font=dictionary(F=font))
    if password:
        writer.encrypt(password)
    writer.write(stream := io.BytesIO())
    return stream.getvalue()


def word(*paragraphs):
    document = docx.Document()
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    document.save(stream := io.BytesIO())
    return stream.getvalue()


@pytest.fixture
def folder(tmp_path):
    def folder(files):
        for name, content in files.items():
            path = tmp_path / "replies" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / "replies"

    return folder


def test_a_folder_and_its_zip(folder, tmp_path):
    path = folder(
        {
            "10.TXT": "Café\r\n\r\nNo.".encode("cp1252"),
            "2.docx": word("Yes.", "", "Please."),
            "late/Zoe\u0308.pdf": pdf(page("A letter."), PICTURE),
            "scan.pdf": pdf(PICTURE),
            "locked.pdf": pdf(page("Secret."), password="key"),
            "cut.docx": word("Lost.")[:500],
            "blank.txt": "",
            "index.csv": "file,name\n",
            "old.doc": "x",
        }
        | dict.fromkeys([".DS_Store", "~$2.docx", "Thumbs.db", ".git/a.txt"], "x")
    )
    table = open_table(path)
    assert (table.columns, table.description) == (["id", "text"], "7 documents (TXT, DOCX, PDF)")
    assert table.sample == [
        ["2.docx", "Yes.\n\nPlease."],
        ["10.TXT", "Café\n\nNo."],
        ["blank.txt", ""],
        ["cut.docx", ""],
        ["late/Zoë.pdf", "A letter."],
        ["locked.pdf", ""],
        ["scan.pdf", ""],
    ]
    remarks = [
        "such as scanned pages, in “scan.pdf”",
        "Some pages of “late/Zoë.pdf”",
        "no text in “blank.txt”",
        "password is needed to open “locked.pdf”",
        "from “cut.docx”. Such a file is damaged",
        "left out “index.csv”, “old.doc”.",
    ]
    assert all(words in note for words, note in zip(remarks, table.notes, strict=True))
    packed = open_table(shutil.make_archive(str(tmp_path / "all"), "zip", tmp_path, "replies"))
    shutil.rmtree(path)
    assert (list(packed.rows()), packed.notes) == (list(table.rows()), table.notes)


@pytest.mark.usefixtures("in_process")
def test_one_document_is_one_row(save, refusal):
    for name, content in (("a.pdf", pdf(page("Yes."))), ("a.docx", word("Yes."))):
        assert open_table(save(content, "upload"), name=name).sample == [[name, "Yes."]]
    assert "has no text to import. There are only pictures" in refusal(save(pdf(PICTURE), "a.pdf"))


def test_a_document_that_ends_its_reader_does_not_stop_the_rest(folder, monkeypatch):
    def crashing(reader, files):
        for file in files:
            if Path(file[1]).name == "b.pdf":
                raise ReaderError
            yield from reader([file])

    monkeypatch.setattr(reading, "isolated", crashing)
    table = open_table(folder({f"{name}.pdf": pdf(page(name)) for name in "abc"}))
    assert table.sample == [["a.pdf", "a"], ["b.pdf", ""], ["c.pdf", "c"]]
    assert "“b.pdf”" in table.notes[0]


def test_limits(folder, refusal, monkeypatch):
    path = folder({"a.txt": "Yes.", "b.txt": "x" * 1_000_001})
    assert "replies, “b.txt”: a text is past the limit" in refusal(path)
    monkeypatch.setattr(limits, "FILE_BYTES", 1_000_000)
    assert "limit of 500 MB" in refusal(path)
    monkeypatch.setattr(limits, "FILES", 1)
    assert "limit of 1 files" in refusal(path)


def test_all_that_a_reader_of_a_docx_sees_in_order(tmp_path):
    def run(text):
        return f"<w:r><w:t xml:space='preserve'>{text}</w:t></w:r>"

    document = docx.Document()
    document.add_paragraph("Before.")
    table = document.add_table(2, 3)
    table.cell(0, 0).merge(table.cell(0, 1)).text = "Do you agree?"
    table.cell(0, 2).text = "No"
    table.cell(1, 0).add_table(1, 1).cell(0, 0).text = "Nested."
    for inside in (
        f"{run('I ')}<w:del>{run('back')}</w:del><w:ins>{run('oppose')}</w:ins>"
        f"<w:hyperlink>{run(' it.')}</w:hyperlink>",
        f"<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr>"
        f"<w:sdtContent>{run('Click here')}</w:sdtContent></w:sdt>",
        f"<w:sdt><w:sdtContent>{run('An answer.')}</w:sdtContent></w:sdt>",
        f"<w:r><w:pict><w:txbxContent><w:p>{run('A box.')}</w:p></w:txbxContent></w:pict></w:r>",
    ):
        document.element.body.append(parse_xml(f"<w:p {nsdecls('w')}>{inside}</w:p>"))
    document.save(tmp_path / "a.docx")
    paragraphs = ["Before.", "Do you agree?\tNo", "Nested.", "I oppose it.", "An answer.", "A box."]
    assert word_text(tmp_path / "a.docx") == ("\n\n".join(paragraphs), None)


WORDS = st.sampled_from(["the", "parking", "fees.", "Oxford", "will", "I", "close,", "shops", "2024"])


@settings(max_examples=40, derandomize=True, database=None, deadline=None)
@given(
    paragraphs=st.lists(st.lists(WORDS, min_size=1, max_size=40), min_size=1, max_size=4),
    step=st.sampled_from([13, 14, 18]),
)
def test_a_pdfs_paragraphs_come_back_whole(paragraphs, step, save):
    texts = [f"We {' '.join(words)} end." for words in paragraphs]
    lines = [line for text in texts for line in (*textwrap.wrap(text, 65), "")]
    assert pdf_text(save(pdf(page(*lines, step=step)))) == ("\n\n".join(texts), None)


@pytest.mark.parametrize(
    ("pages", "text"),
    [
        ([page("Jane Doe", "12 High Street", "Oxford")], "Jane Doe\n\n12 High Street\n\nOxford"),
        (
            [page("We want wide pave-", "ments and a car-", "free centre.")],
            "We want wide pavements and a car-free centre.",
        ),
        ([page("We object to", "", "", "1"), page("the fees.", "", "Page 2 of 2")], "We object to the fees."),
        ([page("We ask for", "- wide roads", "- low fees")], "We ask for\n\n- wide roads\n\n- low fees"),
        ([page("We", "object to") + page("the", "fees.", left=320)], "We object to the fees."),
    ],
    ids=["address", "hyphens", "page numbers", "list", "columns"],
)
def test_a_pdfs_lines(pages, text, save):
    assert pdf_text(save(pdf(*pages))) == (text, None)
