import pytest

from app.files.table import open_table

CLEAN = 'id,text,stance\n1,"Yes, the café gains €90",favor\n2,I need my van,against\n3,When is it?,\n'
ROWS = [
    ("1", "Yes, the café gains €90", "favor"),
    ("2", "I need my van", "against"),
    ("3", "When is it?", None),
]


def separated(separator):
    rows = [("id", "text", "stance"), *ROWS]
    return "".join(separator.join(cell or "" for cell in row) + "\n" for row in rows)


def each_line(before="", after=""):
    return "".join(f"{before}{line}{after}\n" for line in CLEAN.splitlines())


SAME = {
    "semicolons": separated(";"),
    "tabs": separated("\t"),
    "bars": separated("|"),
    "declared separator": "sep=~\n" + separated("~"),
    "declared after a mark": '\ufeff"sep=;"\r\n' + separated(";"),
    "carriage returns": CLEAN.replace("\n", "\r"),
    "doubled carriage returns": CLEAN.replace("\n", "\r\r\n"),
    "no last line end": CLEAN.rstrip(),
    "UTF-16": CLEAN.encode("utf-16"),
    "big-endian UTF-16": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "capitals and spaces": CLEAN.replace("id,text,stance", " ID , Text,STANCE "),
    "space after the separator": CLEAN.replace("1,", "1, ").replace(",favor", ", favor"),
    "title": "Comments\n\n" + CLEAN,
    "title with commas": "Replies, all wards, March\n" + CLEAN,
    "notes": "Target,Car-free centre,\nExported,2024-03-01,\n,,\n" + CLEAN,
    "empty rows": "\n \n" + CLEAN.replace("\n", "\n,,\n  \n"),
    "empty columns": each_line(",,", ",,"),
    "trailing separator in rows only": each_line(after=",").replace("stance,", "stance"),
    "short row": CLEAN.replace("it?,", "it?"),
    "repeated header": CLEAN.replace("2,I", "\ufeffid,text,stance\n2,I"),
    "code block": f"```csv\n{CLEAN}```\n",
    "NUL": CLEAN.replace("van", "v\0an"),
}


@pytest.mark.parametrize("name", ["texts.csv", "TEXTS.TSV", "texts.txt"])
@pytest.mark.parametrize("variant", SAME)
def test_a_variant_reads_like_the_clean_file(variant, name, save, triples, read):
    path = save(SAME[variant], name)
    assert triples(path) == ROWS
    assert not any(record.extra for record in read(path))


def test_lines_are_counted_as_an_editor_does(save, read):
    path = save('sep=,\nTitle\n\nid,text\n1,"two\r\nlines"\n\n2,next\n')
    assert [(record.line, record.text) for record in read(path)] == [(5, "two\nlines"), (8, "next")]


def test_an_upload_goes_by_its_own_name(save):
    table = open_table(save(separated(";").encode("cp1252"), "tmp81"), name="replies.csv")
    assert (table.name, table.description) == ("replies.csv", "CSV, separated by semicolons, Windows-1252")
    assert list(table.rows()) == list(table.rows()) != []


@pytest.mark.parametrize("text", ["— https://t.co/aB3xYz9Q €90", "£5", "🚲🚲🚲", "charset=cp1252 café"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_symbols_do_not_turn_unicode_into_a_code_page(text, encoding, save, read):
    assert [record.text for record in read(save(text.encode(encoding), "a.txt"))] == [text]


def test_an_accent_far_down_decides_the_encoding(save, read):
    assert read(save(b"text\n" + b"plain words\n" * 9000 + b"caf\xe9\n"))[-1].text == "café"


def test_a_named_encoding(save, read, refusal):
    path = save("text\nЯ против\n".encode("cp1251"))
    assert read(path, encoding="windows-1251")[0].text == "Я против"
    assert "not text in UTF-8" in refusal(path, encoding="utf8")
    assert "no encoding called “rot13”" in refusal(path, encoding="rot13")
    assert "--encoding" in refusal(save("id,text\n1,no byte-order mark\n".encode("utf-16-le")))


@pytest.mark.parametrize(
    "texts",
    [
        ['"No," he said', "fine"],
        ['"Never closed', "fine"],
        ['"Opens here', "in between", 'closes at 5"'],
    ],
)
def test_quotes_in_an_unquoted_tsv_are_text(texts, save, read):
    path = save("text\tstance\n" + "".join(f"{text}\tnone\n" for text in texts), "a.tsv")
    assert [record.text for record in read(path)] == texts


def test_a_spreadsheets_tsv_is_quoted(save, read):
    path = save('id\ttext\n1\t"He said ""no""\nand left"\n2\t"a\tb\nc"\n', "a.tsv")
    assert [record.text for record in read(path)] == ['He said "no"\nand left', "a\tb\nc"]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ('id,text\n1,fine\n2,"never closed\n3,lost\n', "line 3: a quotation mark is never closed"),
        ('id,text\n1,"No" he said\n', "line 2: a quotation mark"),
        ('id\ttext\tstance\n1\t"Opens\n2\tat 5"\tnone\n', "line 2: a quotation mark opens here"),
        ("id,text\n1,fine\n2,yes, please\n", "line 3 has more cells than the 2 columns: “please”"),
        ("", "is empty"),
        (" \n\n", "is empty"),
        ("id,text\n,\n", "no rows below its header"),
        (b"%PDF-1.7 ...", "is damaged"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "is damaged"),
        (bytes(range(256)) * 4, "is not text"),
    ],
)
def test_refusals(content, words, save, refusal):
    assert words in refusal(save(content))


def test_a_path_that_is_no_file(tmp_path, refusal):
    assert "There is no file" in refusal(tmp_path / "missing.csv")
    assert "has no table" in refusal(tmp_path)


@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
@pytest.mark.parametrize(
    "texts",
    [
        ["No, never in my life", "Well, it depends", "Fine, but when"],
        ["Comments, they said, are welcome; here is mine", "Fine"],
        ["Great", "Awful"],
        ['"Car-free" is a slogan', "[sigh] not again"],
        ["One text only"],
    ],
)
def test_one_text_a_line(texts, name, save, read):
    assert [record.text for record in read(save("\n".join(texts), name))] == texts


@pytest.mark.parametrize(
    "content",
    ['text\n"Yes, please"\nNo\n', "Comment\nYes, please\nNo\n", "March replies\nText\nYes, please\nNo\n"],
)
def test_one_column_under_a_header(content, save, read):
    assert [record.text for record in read(save(content))] == ["Yes, please", "No"]


def test_the_layout_can_be_forced(save, read):
    path = save("id,text\n1,Fine\n")
    assert [record.text for record in read(path, layout="lines")] == ["id,text", "1,Fine"]
    quoted = save('"Yes, please"\n', "a.txt")
    assert [read(quoted, layout=layout)[0].text for layout in (None, "table")] == [
        '"Yes, please"',
        "Yes, please",
    ]


def test_a_file_without_a_header_keeps_its_first_row(save, read):
    records = read(save("1,Keep the cars out,favor\n2,I need my van,against\n"))
    assert [(record.text, record.stance) for record in records] == [
        ("Keep the cars out", "favor"),
        ("I need my van", "against"),
    ]


def test_a_value_that_is_also_a_column_name_is_not_the_header(save, read):
    path = save("kind,said\nvote,Keep the cars out\ncomment,I need my van\n")
    assert [record.text for record in read(path)] == ["Keep the cars out", "I need my van"]


def test_a_hint_finds_an_unfamiliar_header(save, read):
    path = save("Ward,North\nYear,2024\nWer,Meinung\nann,Ja\n")
    assert [(record.text, record.extra) for record in read(path, text="meinung")] == [("Ja", {"Wer": "ann"})]


def test_blank_repeated_and_long_names(save, read):
    question = "Why? " * 200 + "Say."
    [record] = read(save(f",text,note,note,,{question}\n0,Fine,a,b,,c\n"))
    assert record.extra == {"column 1": "0", "note": "a", "note (2)": "b", question: "c"}
