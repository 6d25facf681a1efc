import pytest


@pytest.mark.parametrize(
    "content",
    [
        'id,text,label\n1,Fine,none\n2,"Shut it,favor\n3,Keep it",against\n',
        'id;text\n1;Fine\n2;"Shut it\n3;Hm\n4;Keep it"\n',
        'text,label\nFine,none\n"Shut it,favor\nKeep it",against\n',
        'date,text\n2024-05-01,Fine\n2024-05-01,"Shut it\n2024-05-02,It is 5"\n',
    ],
)
def test_two_stray_quotes_do_not_merge_rows(content, save, refusal):
    assert "line 3: a quotation mark opens here" in refusal(save(content))


@pytest.mark.parametrize(
    "text",
    [
        "Yes, really\nno, never",
        "We need\n2,000 more,please",
        "I am not, against\n2, I say",
        'Say ""no,favor\n2,ok',
    ],
)
def test_a_text_may_hold_commas_and_line_breaks(text, save, triples):
    path = save(f'id,text,label\n1,"{text}",favor\n2,Fine,none\n')
    assert triples(path)[0] == ("1", text.replace('""', '"'), "favor")


def test_a_label_may_be_typed_with_punctuation(save, triples, refusal):
    path = save("text,label\na,favor.\nb,Against!\nc,'none'\n")
    assert [stance for *_, stance in triples(path)] == ["favor", "against", "none"]
    assert "“favor?”" in refusal(save("text,label\na,favor?\n"))
