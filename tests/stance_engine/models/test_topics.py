import pytest
from hypothesis import given
from hypothesis import strategies as st

from stance_engine.errors import EngineError
from stance_engine.models.topics import HIDDEN, OWN_TEXTS, Topics
from stance_engine.question import Example, Question


def about(target, count):
    return [
        Example(Question(target), f"The {target} isnt for me, wasn't, and wont be, no {n}")
        for n in range(count)
    ]


def test_a_large_target_has_its_own_topics_and_small_ones_share():
    examples = about("tram", OWN_TEXTS) + about("bus", 30) + about("taxi", 30)
    topics = Topics.fit(examples, 2, 2)
    assert set(topics.own) == {"tram"}
    assert topics.hide("tram", "The TRAM isnt, wont be, a bus") == f"The {HIDDEN} isnt, wont be, a bus"
    for target in ("bus", "a target that was never seen"):
        assert topics.hide(target, "tram, bus, taxi") == f"tram, {HIDDEN}, {HIDDEN}"
    assert Topics.fit(examples[::-1], 2, 2) == topics


@pytest.mark.parametrize(
    ("examples", "cause"),
    [
        (about("tram", 9), "Too few texts"),
        ([Example(Question("x"), "🙂" * n) for n in range(60)], "no words"),
    ],
)
def test_texts_without_topics_are_refused(examples, cause):
    with pytest.raises(EngineError, match=cause):
        Topics.fit(examples, 6, 5)


def test_random_masks_repeat_and_hide_about_15_percent():
    text = " ".join(f"w{n}" for n in range(2000))
    hidden = Topics(at_random=True).hide("x", text)
    assert hidden == Topics(at_random=True).hide("y", text)
    assert 250 < hidden.count(HIDDEN) < 350


@given(st.text(st.sampled_from(f"ab .{HIDDEN}")))
def test_each_hidden_word_becomes_one_mask_token(small_reader, text):
    tokens = small_reader.scanner.trunk.tokens
    [mask], _ = tokens.encode(HIDDEN)
    ids, spans = tokens.encode(text)
    assert [text[start:end] for token, (start, end) in zip(ids, spans, strict=True) if token == mask] == [
        HIDDEN
    ] * text.count(HIDDEN)
    assert mask not in tokens.encode("[MASK]")[0]
