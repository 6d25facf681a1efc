import pytest


def test_a_row_has_one_place_however_many_analysts_give_it(save, read):
    path = save("id,text,who,label\n1,Ban it,Ann,favor\n2,Keep it,Ann,con\n2,Keep it,Bo,pro\n3,Hm,Bo,\n")
    records = read(path, analyst="who")
    assert [(r.place, r.again, r.analyst, r.stance) for r in records] == [
        (0, False, "Ann", "favor"),
        (1, False, "Ann", "against"),
        (1, True, "Bo", "favor"),
        (2, False, "Bo", None),
    ]
    assert not any(record.extra for record in records)


def test_without_ids_a_repeated_text_still_counts_once_for_each_copy(save, read):
    path = save("text,who,label\nBan it,Ann,pro\nBan it,Ann,pro\nBan it,Bo,con\nBan it,Bo,pro\n")
    assert [(r.place, r.again) for r in read(path, analyst="who")] == [
        (0, False),
        (1, False),
        (0, True),
        (1, True),
    ]


def test_the_analyst_column_is_not_guessed(save, read):
    [record] = read(save("text,analyst,label\nSell the shares,Ann,favor\n"))
    assert (record.analyst, record.extra) == ("", {"analyst": "Ann"})


@pytest.mark.parametrize("column", ["text", "label"])
def test_the_analysts_need_a_column_of_their_own(save, refusal, column):
    path = save("text,label\nBan it,favor\n")
    assert "and the analysts" in refusal(path, text="text", label="label", analyst=column)


def test_an_off_topic_label_is_none_with_a_flag(save, read):
    records = read(save("text,label\nNice day,Off-topic\nHm,neutral\n"))
    assert [(r.stance, r.off_topic) for r in records] == [("none", True), ("none", False)]
