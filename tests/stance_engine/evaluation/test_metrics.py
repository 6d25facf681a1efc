import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score, confusion_matrix, f1_score

from stance_engine.evaluation.metrics import macro_f1_gain, score


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 2)), min_size=1, max_size=30))
def test_scores_agree_with_scikit_learn(pairs):
    truth, predicted = zip(*pairs, strict=True)
    found = score(truth, predicted)
    for value, labels in ((found.macro_f1, [0, 1, 2]), (found.favg, [0, 1])):
        assert value == pytest.approx(
            f1_score(truth, predicted, labels=labels, average="macro", zero_division=0)
        )
    assert found.accuracy == pytest.approx(accuracy_score(truth, predicted))
    assert (found.confusion == confusion_matrix(truth, predicted, labels=[0, 1, 2])).all()


def test_nothing_scores_zero():
    assert (score([], []).macro_f1, score([], []).accuracy) == (0, 0)


def test_a_gain_is_clear_only_where_the_models_differ_on_enough_texts():
    truth = np.arange(300) % 3
    worse = np.where(np.arange(300) < 60, (truth + 1) % 3, truth)
    clear, few = macro_f1_gain(truth, worse, truth), macro_f1_gain(truth[58:70], worse[58:70], truth[58:70])
    assert 0.14 < clear.low < clear.value == pytest.approx(0.2) and clear.high < 0.26
    assert few.low < 0 < few.value
    assert macro_f1_gain(truth, truth, worse).high < 0
