from dataclasses import replace

import numpy as np
import pytest

from stance_engine.backbone.cache import Readings
from stance_engine.evaluation import transfer_check
from stance_engine.hypotheses import TEMPLATES, question_for, score_pair
from stance_engine.models.ridge import Correction, Transfer
from stance_engine.question import Example, Question
from stance_engine.settings import StccSettings
from stance_engine.training import fecl, stcc


def corpus(*turns, size=60):
    """A target for each turn, with its own offset. A turn of 1 relabels what the features show."""
    random, examples, features = np.random.default_rng(0), [], []
    for number, turn in enumerate(turns):
        shown = np.arange(size) % 3
        examples += [Example(Question(f"t{number}"), str(n), (s + turn) % 3) for n, s in enumerate(shown)]
        offset = np.pad(random.normal(0, 0.3, 13), (3, 0))
        features.append(np.eye(16)[shown] + offset + random.normal(0, 0.2, (size, 16)))
    count = len(examples)
    unsure = np.full((count, 3), 1 / 3, np.float32)
    return examples, Readings(np.ones(count, bool), unsure, np.concatenate(features, dtype=np.float32))


def test_a_target_is_predicted_from_the_others_and_never_from_itself():
    examples, readings = corpus(0, 0, 0, 0, 1)
    marks = [
        f.macro_f1(examples, transfer_check.linear(examples, readings, f, "one with no prior"))
        for f in transfer_check.folds(examples)
    ]
    assert min(marks[:4]) > 0.85 and marks[4] < 0.1


@pytest.mark.parametrize(
    ("targets", "size", "folds"), [(1, 60, 0), (2, 4, 0), (2, 10, 2), (60, 1, 3), (30, 12, 13)]
)
def test_folds_hold_whole_targets_and_enough_labels(targets, size, folds):
    found = transfer_check.folds(corpus(*[0] * targets, size=size)[0])
    assert len(found) == folds
    assert sorted(row for fold in found for row in fold.rows) == list(range(targets * size * bool(folds)))
    assert all(len(fold.rows) == size * len(fold.targets) for fold in found)


def test_a_correction_starts_from_the_transfer_and_own_labels_overrule_it():
    examples, readings = corpus(0, 0, 1, size=300)
    transfer = Transfer.fit(examples[:600], readings.features[:600], readings.probabilities[:600])
    own, read = examples[600:], (readings.features[600:], readings.probabilities[600:])
    unlabelled = [Example(example.question, example.text) for example in own]
    for given, labels, turn in ((unlabelled, 0, 0), (own, 300, 1)):
        guesses = Correction.fit(given, labels, *read, transfer).apply_each(own, *read).argmax(1)
        assert (guesses == (np.arange(300) + turn) % 3).mean() > 0.9


def test_fecl_advises_the_first_teacher_only_where_it_has_an_answer(reader, labelled, pool):
    sources = stcc.Sources(fecl={pool[1]: np.eye(3)[2]})
    teacher, student = stcc.train(
        reader, StccSettings(teacher_epochs=1, rounds=1), labelled, pool[:2], sources
    )
    own = teacher.model.predict_examples(pool[:2])
    assert teacher.probabilities == pytest.approx(np.array([own[0], (own[1] + np.eye(3)[2]) / 2]))
    assert student.probabilities == pytest.approx(student.model.predict_examples(pool[:2]))


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("Climate Change is a Real Concern", "claim"),
        ("schools should stay open", "claim"),
        ("Hillary Clinton", "thing"),
        ("the view that vaccines are safe", "thing"),
        ("people who are homeless", "thing"),
        ("IS", "thing"),
        ("free will", "thing"),
    ],
)
def test_a_claim_is_told_from_its_name(name, kind):
    assert question_for(name) == Question(name, *TEMPLATES[kind])


def test_hypotheses_the_wrong_way_round_rank_lower(small_reader, labelled):
    texts, stances = zip(*((example.text, example.stance) for example in labelled[:12]), strict=True)
    right, wrong = (
        score_pair(small_reader.read(Question("bike lanes", *TEMPLATES["thing"][::way]), texts), stances)
        for way in (1, -1)
    )
    assert right.zero_shot > wrong.zero_shot + 0.3 and right.overall > wrong.overall


@pytest.mark.parametrize("gain", [-1, 1])
def test_self_teaching_is_kept_only_where_it_helps_the_sources(monkeypatch, gain):
    examples, readings = corpus(0, 0, 0)
    real = fecl.adapt

    def spoiled(transfer, new, *, self_taught):
        assert all(example.stance is None for example in new.examples)
        wrong = self_taught == (gain < 0)
        return real(
            replace(transfer, weights=-transfer.weights) if wrong else transfer, new, self_taught=self_taught
        )

    monkeypatch.setattr(fecl, "adapt", spoiled)
    answers = fecl.Answers(examples, readings.features, readings.probabilities)
    assert fecl.self_teaching_helps(answers) == (gain > 0)
