import numpy as np
import pytest

from stance_engine import EngineError
from stance_engine.models.distilled import DistilledModel
from stance_engine.training import distillation
from stance_engine.training.distillation import DistillationSet


@pytest.fixture
def distillation_set(pool):
    """Two heads. The second has the first's favor and against swapped, and lacks every third text."""
    stances = np.array([index // 3 % 12 // 4 for index in range(len(pool))])
    answers = np.stack([np.eye(3)[stances], np.eye(3)[[1, 0, 2]][stances]], 1)
    answers[::3, 1] = 0
    return DistillationSet([example.text for example in pool], answers)


@pytest.fixture
def student(tiny_backbone, distillation_set, monkeypatch):
    monkeypatch.setenv("STANCELAB_FLOAT32", "1")
    monkeypatch.setattr(distillation, "LEARNING_RATE", 1e-2)
    monkeypatch.setattr(distillation, "HEAD_RATE", 3e-2)
    return distillation.teach(tiny_backbone("bert", entailment=False), distillation_set, 0, lambda *_: None)


def test_one_pass_gives_each_target_its_own_answer(student, distillation_set):
    guesses, first = (
        student.predict(distillation_set.texts).argmax(2),
        distillation_set.answers[:, 0].argmax(1),
    )
    assert np.mean(guesses[:, 0] == first) > 0.9
    assert np.mean(guesses[:, 1] == np.array([1, 0, 2])[first]) > 0.9


def test_the_exam_passes_on_the_least_sure_and_distrusts_a_head_with_no_texts(student, distillation_set):
    whole, partial = distillation.evaluate(student, distillation_set, 0.25)
    assert (whole.texts, partial.texts) == (72, 48)
    assert whole.passed_on == pytest.approx(0.25, abs=0.02)
    assert distillation.evaluate(student, distillation_set, 0)[0].passed_on == 0
    for held_out in distillation.evaluate(student, distillation_set.part(np.arange(0)), 0.25):
        assert held_out.threshold > 1 and held_out.agreement is None


def test_the_end_of_a_long_text_counts(student):
    start = "Soup for lunch . " * 40
    hate, love = student.predict([start + "I hate bike lanes " * 12, start + "I love bike lanes " * 12])[:, 0]
    assert hate[1] > love[1] and love[0] > hate[0]


def test_a_saved_student_answers_the_same_on_its_own_encoder_only(
    student, distillation_set, tiny_backbone, tmp_path
):
    student.save(tmp_path / "student")
    texts = [*distillation_set.texts[:5], "", "🚲"]
    loaded = DistilledModel.load(tmp_path / "student", student.backbone)
    assert loaded.predict(texts) == pytest.approx(student.predict(texts), abs=1e-4)
    with pytest.raises(EngineError, match="does not fit"):
        DistilledModel.load(tmp_path / "student", tiny_backbone())
