import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score, confusion_matrix, f1_score

from stance_engine.evaluation.metrics import score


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
