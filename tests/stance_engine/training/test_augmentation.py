import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stance_engine import EngineError, settings
from stance_engine.backbone import hub
from stance_engine.question import Example
from stance_engine.settings import StccSettings
from stance_engine.training import stcc
from stance_engine.training.augmentation import augment, delete_words


@given(st.lists(st.text("abc#", min_size=1), max_size=40))
def test_deletion_drops_a_tenth_of_the_words_and_keeps_their_order(words):
    kept = delete_words(" ".join(words)).split()
    assert len(words) - len(kept) == (len(words) > 1) * max(1, round(len(words) / 10))
    rest = iter(words)
    assert all(word in rest for word in kept)


def test_a_synonym_replaces_one_plain_word(small_reader, question):
    example = Example(question, "#terrible @terrible this is not terrible")
    *same, last = augment(small_reader, "synonyms", [example])[example].text.split()
    assert same == example.text.split()[:-1]
    assert last in ("horrible", "awful", "dreadful", "horrendous")


def test_back_translation_keeps_the_gist_and_is_done_once(reader, question, monkeypatch, lacking):
    monkeypatch.setattr(settings, "TRANSLATOR", "google/flan-t5-small")
    try:
        hub.download(settings.TRANSLATOR, lambda done, total: None)
    except EngineError as error:
        lacking(str(error))
    examples = [
        Example(question, "The house is very old."),
        Example(question, "We need more water in the city."),
    ]
    changed = augment(reader, "translation", examples)
    assert "house" in changed[examples[0]].text and "water" in changed[examples[1]].text
    monkeypatch.setattr("transformers.AutoTokenizer.from_pretrained", None)
    assert augment(reader, "translation", examples) == changed


@pytest.mark.parametrize("change", [{"augmentation": "deletion"}, {"target_aware": False}], ids=str)
def test_the_papers_variants_change_the_student(reader, labelled, pool, change):
    teacher = np.eye(3)[np.arange(len(pool)) // 12 % 3]
    usual, other = (
        next(stcc.train(reader, one, labelled, pool, start=5, probabilities=teacher)).model
        for one in (StccSettings(learning_rate=3e-3), StccSettings(learning_rate=3e-3, **change))
    )
    assert not np.allclose(usual.predict_examples(pool), other.predict_examples(pool), atol=1e-5)
