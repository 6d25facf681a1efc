import numpy as np
import pytest
from sklearn.linear_model import Ridge

from stance_engine.models.ridge import Correction
from stance_engine.models.scores import ridge
from stance_engine.question import Example, Question

CARS, TRAMS = Question("cars"), Question("trams")
FEATURES = np.eye(3, dtype=np.float32)
UNSURE = np.full((3, 3), 1 / 3)


def fit(first, second, labels):
    """Two sets of three texts with the same three features. Each set is a question and its stances."""
    examples = [Example(question, "", stance) for question, stances in (first, second) for stance in stances]
    return Correction.fit(examples, labels, np.tile(FEATURES, (2, 1)), np.tile(UNSURE, (2, 1)))


def stances(correction, question):
    return correction.apply(question, FEATURES, UNSURE).argmax(1).tolist()


def test_one_targets_labels_teach_another():
    assert stances(fit((CARS, [2, 0, 1]), (TRAMS, [None] * 3), 3), TRAMS) == [2, 0, 1]


def test_targets_that_disagree_keep_their_own_answers():
    correction = fit((CARS, [2, 0, 1]), (TRAMS, [0, 1, 2]), 6)
    assert (stances(correction, CARS), stances(correction, TRAMS)) == ([2, 0, 1], [0, 1, 2])


def test_a_label_outweighs_a_pseudo_label_which_outweighs_nothing():
    contested = fit((CARS, [2, 0, 1]), (CARS, [0, 1, 2]), 3).apply(CARS, FEATURES, UNSURE)
    assert np.argsort(-contested[0]).tolist() == [2, 0, 1]
    assert contested[0, 2] > 1.1 * contested[0, 0] > 1.1**2 * contested[0, 1]


def test_a_fit_that_rests_on_pseudo_labels_is_softened():
    texts = (CARS, [2, 0, 1])
    assert fit(texts, texts, 1).sharpness < fit(texts, texts, 3).sharpness < fit(texts, texts, 6).sharpness


def test_a_question_that_it_never_saw_passes_through():
    base = np.array([[0.6, 0.3, 0.1]])
    assert fit((CARS, [2, 0, 1]), (CARS, [2, 0, 1]), 6).apply(TRAMS, FEATURES[:1], base) is base


@pytest.mark.parametrize("count", [4, 40])
def test_both_forms_of_ridge_agree_with_scikit_learn(count):
    random = np.random.default_rng(0)
    points, wanted, weights = (
        random.normal(size=(count, 9)),
        random.normal(size=(count, 3)),
        np.arange(count) % 3,
    )
    expected = Ridge(2.0, fit_intercept=False).fit(points, wanted, weights).coef_.T
    assert ridge(points, wanted, weights, 2.0) == pytest.approx(expected, abs=1e-5)
