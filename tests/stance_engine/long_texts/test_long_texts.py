import functools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stance_engine.evaluation.attribution import explain
from stance_engine.long_texts import passages
from stance_engine.long_texts.segmentation import Seams
from stance_engine.long_texts.selection import Candidates
from stance_engine.models.stance_model import StanceModel
from stance_engine.models.zero_shot_torch import Scanner
from stance_engine.question import Example, Question
from stance_engine.training.loop import Feed

SUBJECTS = ("the library", "our orchard", "the chess club", "the harbour", "the bakery", "the choir")
FILLER = "".join(
    f"In week {week}, {subject} opened at {week % 5 + 6} and counted {week * 7} visitors. "
    for subject in SUBJECTS
    for week in range(1, 8)
)
RULE = Question("the emissions rule")


@pytest.mark.parametrize(("verb", "stance"), [("oppose", 1), ("support", 0)])
def test_a_closing_line_is_read_with_the_sentence_that_it_refers_to(small_reader, verb, stance):
    opening, closing = "I am writing about the emissions rule.", f"We therefore {verb} this rule. Thank you."
    text = f"{opening} {FILLER}{closing}"
    assert small_reader.read(RULE, [text]).probabilities.argmax() == stance
    [passage] = small_reader.passages(RULE, [text])
    assert text[slice(*passages.places(text, passage)[-1])].endswith(closing)


def test_a_signature_block_does_not_hide_the_closing_line(small_reader):
    address = "".join(f"Unit {n}, Harbour Road Business Park, telephone 555 01{n}\n" for n in range(10, 18))
    text = f"I am writing about the emissions rule. {FILLER}We therefore oppose this rule."
    text += f"\n\nSincerely,\n{address}"
    assert small_reader.read(RULE, [text]).probabilities.argmax() == 1


def test_a_side_taken_on_another_subject_does_not_decide(small_reader):
    rant = "I hate soup. I oppose soup, and all who make it, and I want it banned. "
    assert small_reader.read(RULE, [FILLER + rant + FILLER]).probabilities.argmax() == 2


def test_each_side_takes_its_best_passage():
    found = Candidates(["a", "b", "c"], np.array([0, 0, 2.5])).decide(np.array([[3, -4], [-4, 2], [5, -1.0]]))
    assert (found, found.offset) == ("a", (0, 6, 0))


def test_training_prediction_and_heatmap_all_use_the_combined_score(reader, question, monkeypatch):
    text = "Soup for lunch . " * 30 + "I hate bike lanes . " * 5
    # A random model has no reason to prefer a side, so the rest of the text is given its say here.
    monkeypatch.setattr(Candidates, "decide", lambda self, _: passages.Passage(self.texts[-1], (1, -1, 0)))
    [passage] = reader.passages(question, [text])
    combined, model = reader.read(question, [text]).probabilities, StanceModel.zero_shot(reader)
    assert not np.allclose(combined, reader.read(question, [str(passage)]).probabilities, atol=1e-4)
    assert model.predict(question, [text]).probabilities == pytest.approx(combined, abs=1e-4)
    assert Feed(model).answers([Example(question, text)])[1] == pytest.approx(combined, abs=1e-4)
    assert explain(model, question, text).probabilities == pytest.approx(combined[0], abs=1e-3)


def test_copies_of_a_form_letter_share_their_passages(small_reader, monkeypatch):
    small_reader.read(RULE, [f"Dear Sir. {FILLER}Yours, a reader."])
    scanned, scan = [], Scanner.scan
    monkeypatch.setattr(
        Scanner, "scan", lambda self, q, texts, **more: scanned.extend(texts) or scan(self, q, texts, **more)
    )
    small_reader.read(RULE, [f"To whom it may concern at the agency. {FILLER}Yours, a reader."])
    assert 0 < len("".join(set(scanned))) < 0.6 * len(FILLER)


@given(
    st.lists(st.sampled_from(["word ", "Stop. ", "\n", "猫", "🚲", "x" * 40, " " * 300]), max_size=400),
    st.integers(16, 300),
)
def test_passages_leave_nothing_unread(small_reader, pieces, room):
    trunk, text = small_reader.scanner.trunk, "".join(pieces)
    found = Seams(trunk.tokens, trunk.encoder.embeddings.words).split(text, room)
    assert "".join(found) == text
    assert all(len(trunk.tokens.encode(passage)[0]) <= room for passage in found)


@pytest.mark.parametrize("unit", ["🚲🚲 ", "https://example.org/a ", " ", "\n", ". ", "x", "bike lanes "])
def test_a_long_text_of_anything_gets_an_answer(reader, question, unit):
    probabilities = reader.read(question, [unit * 3000, unit * 3000 + "bike lanes"]).probabilities
    assert probabilities.sum(1) == pytest.approx(1, abs=1e-5)


def test_a_text_at_the_length_limit_is_read_to_its_end(reader, question, monkeypatch):
    text = ("Soup for lunch . " * 60_000)[:999_980] + " . I hate bike lanes"
    # Cutting it into passages takes seconds, so the two checks share one cutting.
    monkeypatch.setattr(Scanner, "candidates", functools.cache(Scanner.candidates))
    assert reader.scanner.candidates(question, text).texts[-1].endswith("I hate bike lanes")
    assert reader.read(question, [text]).probabilities.sum() == pytest.approx(1, abs=1e-5)


def test_a_passage_is_found_in_its_text():
    assert passages.places("a b c", "b") == [(2, 3)]
    assert passages.places("c a b c", f"a{passages.GAP}c") == [(2, 3), (6, 7)]
    assert passages.places("a b c", "a c") == []
