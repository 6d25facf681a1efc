import pytest

from app.errors import UserError
from app.files.columns.mapping import Mapping, guess, label_values, parse_label_map, unknown_labels
from app.files.table import open_table


@pytest.mark.parametrize(
    ("content", "roles"),
    [
        (
            "Tweet ID,Tweet,Gold label\n1,Yes,favor",
            {"id": "Tweet ID", "text": "Tweet", "label": "Gold label"},
        ),
        ("comment,text,label,stance\na,b,spam,favor", {"text": "text", "label": "stance"}),
        ("post,body\n17,Yes", {"text": "body"}),
        ("text,full_text\n,Yes", {"text": "full_text"}),
        ("When,What do you think?\n1 March 2024,Keep the cars out", {"text": "What do you think?"}),
        ('When,Said\n"March 1, 2024 at 9",Keep the cars out', {"text": "Said"}),
        ("who,said\nann,无车日很好", {"text": "said"}),
        ("text,Verdict\na,Pro\nb,anti\nc,", {"text": "text", "label": "Verdict"}),
        ("text,predicted\na,favor", {"text": "text"}),
        ("text,sentiment\na,neutral\nb,positive", {"text": "text"}),
        ("text,target\na,1", {"text": "text"}),
        ("text,target\na,against", {"text": "text", "label": "target"}),
        ("text,text\nsame,same", {"text": "text"}),
        (
            "text,target,parent_text,campaign\na,Cars,b,c",
            {"text": "text", "target": "target", "context": "parent_text", "group": "campaign"},
        ),
    ],
)
def test_guesses(content, roles, save):
    blank = dict.fromkeys(["label", "id", "target", "context", "group", "analyst", "parent"], "")
    assert guess(open_table(save(content)), Mapping()) == Mapping(**blank | roles, joined=())


@pytest.mark.parametrize(
    ("content", "options", "words"),
    [
        (
            "post,reply\nShut the road now,No they should not",
            {},
            "“post”, “reply”. Choose one with --text-column",
        ),
        ("text,Text\nYes,No", {}, "--text-column"),
        ("text,ann,bo\na,favor,against", {}, "“ann”, “bo”. Choose one with --label-column"),
        ("tweet,stance\n1284736251908472833,favor", {}, "no column of texts"),
        ("id,text\n1,Yes", {"label": "gold"}, "no column “gold”. Its columns are “id”, “text”"),
        ("id,text\n1,Yes", {"text": ""}, "Choose the column"),
        ("id,text\n1,Yes", {"text": "text", "label": "TEXT"}, "both the texts and the labels"),
        ("text,label\na,favor\nb,positive", {}, "line 3: the label “positive”"),
        ("text,label\na,1\nb,-1", {"labels": {"1": "favor"}}, "“-1” is not a known stance. Say what"),
        ('text,label\na,"x\n\x1b[2Jy"', {}, "--label-map"),
    ],
)
def test_refusals(content, options, words, save, refusal):
    assert words in refusal(save(content), **options)


def test_typed_names_match_in_any_case_and_turn_guesses_off(save, read):
    path = save("ID,Text,Reply To,Stance,Ward\n1,Yes,Shut it?,favor,North\n2,,,,South\n")
    first, second = read(path, text="TEXT", context="reply_to", group="ward", label="", id="")
    assert (first.id, first.stance, first.context, first.group) == ("", None, "Shut it?", "North")
    assert list(first.extra.items()) == [
        ("ID", "1"),
        ("Reply To", "Shut it?"),
        ("Stance", "favor"),
        ("Ward", "North"),
    ]
    assert second.text == ""


def test_a_label_map_comes_before_the_usual_spellings(save, read):
    path = save(
        "text,label\n" + "".join(f"t,{value}\n" for value in ["1.0", "0", "9", "NONE", "In favour", "N/A"])
    )
    labels = parse_label_map(" 0 = Against, 1=favour,9=,none=unlabelled,")
    assert [record.stance for record in read(path, labels=labels)] == [
        "favor",
        "against",
        None,
        None,
        "favor",
        None,
    ]


@pytest.mark.parametrize(
    ("text", "words"),
    [("0:against", "takes pairs"), ("0=bad", "“bad” is not"), ("a=pro,A=con", "two meanings")],
)
def test_a_bad_label_map(text, words):
    with pytest.raises(UserError, match=words):
        parse_label_map(text)


def test_label_values_for_a_preview(save):
    table = open_table(save("text,label\na,Pro\nb,1\nc,1\nd,\ne,NA\nf,2\n"))
    mapping = Mapping(labels={"1": "against"})
    values = label_values(table, mapping)
    assert list(values.items()) == [
        ("1", (2, "against")),
        ("Pro", (1, "favor")),
        ("NA", (1, None)),
        ("2", (1, None)),
    ]
    assert unknown_labels(values, mapping) == ["2"]


def test_label_values_are_bounded(save):
    table = open_table(save("text,label\n" + "".join(f"t,v{number}\n" for number in range(500))))
    assert len(label_values(table, Mapping())) == 50
