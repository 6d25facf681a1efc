import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stance_engine.backbone.cache import Cache
from stance_engine.backbone.trunk import Trunk
from stance_engine.errors import EngineError
from stance_engine.long_texts import passages
from stance_engine.models.stance_model import StanceModel
from stance_engine.models.zero_shot import Reader
from stance_engine.question import Question

FILLER = "The committee met on Tuesday and went through the minutes of its last meeting. "


def test_a_real_model_tells_the_stances_apart_without_labels(small_reader, question):
    read = small_reader.read(question, ["I love bike lanes", "Bike lanes are awful", "Soup for lunch"])
    assert read.probabilities.argmax(1).tolist() == [0, 1, 2]


def test_a_text_reads_the_same_in_any_company(reader, question, tmp_path):
    texts = ["I hate bike lanes", "", "Soup for lunch today , friends", "I hate bike lanes"]
    together = reader.read(question, texts)
    for row, text in enumerate(texts):
        alone = Reader(reader.backbone, Cache(tmp_path / str(row), 0)).read(question, [text])
        assert alone.probabilities[0] == pytest.approx(together.probabilities[row], abs=1e-3)
        assert alone.features[0] == pytest.approx(together.features[row], abs=1e-3)


def test_no_texts_give_no_rows(reader, question):
    assert reader.read(question, []).probabilities.shape == (0, 3)


def test_what_is_cached_is_read_without_torch(reader, question, tmp_path):
    expected = reader.read(question, ["I love bike lanes"]).probabilities.tolist()
    script = """
import sys
from stance_engine import EngineError, Question, StccSettings
from stance_engine.backbone import cache, hub
from stance_engine.evaluation import active_learning, metrics, projection
from stance_engine.models import ridge, zero_shot
from stance_engine.training import curriculum
found = zero_shot.Reader(hub.locate(sys.argv[1]), cache.Cache(sys.argv[2], 10**9))
read = found.read(Question("bike lanes"), ["I love bike lanes"])
print(read.probabilities.tolist(), "torch" in sys.modules)
"""
    command = [sys.executable, "-c", script, reader.backbone.path, tmp_path / "cache"]
    assert subprocess.check_output(command, text=True).strip() == f"{expected} False"


@pytest.mark.parametrize("keep", [True, False])
def test_keep_spares_later_models_the_trunk(reader, question, monkeypatch, keep):
    reader.read(question, ["I love bike lanes"], keep=keep)
    ran, run = [], Trunk._run
    monkeypatch.setattr(Trunk, "_run", lambda *given: ran.extend(given[-1]) or run(*given))
    StanceModel.zero_shot(reader).predict(question, ["I love bike lanes"])
    assert len(ran) == (0 if keep else 1)


def test_progress_rises_to_one(reader, question):
    seen = []
    reader.read(question, [f"soup {n}" for n in range(300)] + ["my cat . " * 100], progress=seen.append)
    assert seen == sorted(seen)
    assert 0 < seen[0] < seen[-1] == 1


@pytest.mark.parametrize("text", ["", " \n", "cut emoji \ud83d", "[SEP] [CLS] [MASK]", "\0", "猫" * 900])
def test_odd_texts_are_read(small_reader, question, text):
    assert small_reader.read(question, [text]).probabilities.sum() == pytest.approx(1)


def test_a_text_cannot_spell_the_models_markers(small_reader, question):
    tokens = small_reader.scanner.trunk.tokens
    frame = tokens.frames(question, "entailment")[0]
    assert not {frame.before[0][0], frame.after[0][0]} & set(tokens.encode("[CLS] a [SEP] b")[0])


@pytest.mark.parametrize(("head", "masked"), [("entailment", False), ("entailment", True), ("linear", False)])
def test_frames_know_where_the_name_is(small_reader, head, masked):
    tokens = small_reader.scanner.trunk.tokens
    question = Question("Anthony S. Fauci", "{target} is right.", "The writer distrusts {target} deeply.")
    for frame in tokens.frames(question, head, masked):
        sequence = frame.around(tokens.encode("any text at all")[0])
        assert (
            sequence[list(frame.name), 0].tolist() == tokens.encode("this" if masked else question.target)[0]
        )


def test_a_stance_deep_in_a_long_text_decides_it(small_reader, question):
    text = FILLER * 33 + "I hate bike lanes, and I strongly oppose them. " * 4 + FILLER * 40
    [passage] = small_reader.passages(question, [text])
    assert "I hate bike lanes" in passage
    assert len(passage) < len(text) / 2
    assert small_reader.read(question, [text]).probabilities.argmax() == 1


def test_a_backbone_without_entailment_has_features_but_no_opinion(tiny_backbone, cache, question):
    reader = Reader(tiny_backbone("bert", entailment=False), cache)
    long = "I love bike lanes . " + "soup . " * 100 + "my cat is asleep"
    read = reader.read(question, ["I hate bike lanes", long])
    assert read.probabilities == pytest.approx(np.full((2, 3), 1 / 3))
    assert not np.allclose(*read.features)
    [passage] = reader.passages(question, [long])
    assert passage.startswith("I love") and passage.endswith("asleep") and len(passage) < len(long)


@given(
    st.lists(st.sampled_from(["word ", "Stop. ", "\n", "猫", "🚲", "x" * 40, " " * 300, "é"]), max_size=120),
    st.integers(16, 40),
)
def test_passages_hold_the_whole_text_and_fit(small_reader, pieces, room):
    tokens, text = small_reader.scanner.trunk.tokens, "".join(pieces)
    found = list(passages.split(tokens, text, room))
    assert "".join(found) == text
    assert all(len(tokens.encode(passage)[0]) <= room for passage in found)


def test_passages_end_between_sentences(small_reader):
    found = passages.split(small_reader.scanner.trunk.tokens, FILLER * 10, 50)
    assert all(passage.endswith("meeting. ") for passage in found)


def test_hypotheses_that_fill_the_window_are_refused(reader):
    with pytest.raises(EngineError, match="no room"):
        reader.read(Question("a " * 60), ["soup"])


@pytest.mark.parametrize("parts", [(" ",), ("x", "No slot."), ("x", "{target}", "{target} "), ("x" * 500,)])
def test_an_unusable_question_is_refused(parts):
    with pytest.raises(EngineError):
        Question(*parts)


def test_other_braces_in_a_hypothesis_are_text():
    assert Question("{0}", "For {target} {x}", "Not {target}").hypotheses == ("For {0} {x}", "Not {0}")
