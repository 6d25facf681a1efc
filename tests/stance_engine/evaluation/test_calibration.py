import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.calibration import calibration_curve

from stance_engine.evaluation.calibration import Calibration, calibration_error, cross_fitted, reliability


def model(size, sharpness, seed=0):
    """Probabilities that would be true if raised to `sharpness`, which may differ by predicted stance."""
    random = np.random.default_rng(seed)
    true = random.dirichlet([0.6] * 3, size)
    stances = (random.random((size, 1)) > true.cumsum(1)).sum(1)
    said = true ** (1 / np.take(sharpness, true.argmax(1)))[:, None]
    return said / said.sum(1, keepdims=True), stances


def test_it_finds_each_stances_own_overconfidence():
    probabilities, stances = model(6000, (0.3, 1, 2))
    fitted = Calibration.fit(probabilities, stances)
    assert fitted.sharpness == pytest.approx((0.3, 1, 2), rel=0.15)


def test_fifty_labels_repair_most_of_an_overconfident_model():
    probabilities, stances = model(5000, (0.3, 0.3, 0.3))
    fitted = Calibration.fit(probabilities[:50], stances[:50])
    assert calibration_error(probabilities, stances) > 0.15
    assert calibration_error(fitted.apply(probabilities), stances) < 0.08


def test_one_label_moves_it_little_and_none_not_at_all():
    assert Calibration.fit([[0.7, 0.2, 0.1]], [0]).apply([0.7, 0.2, 0.1])[0] == pytest.approx(0.75, abs=0.05)
    assert Calibration.fit([], []).apply([0.7, 0.2, 0.1]).tolist() == [0.7, 0.2, 0.1]


@given(st.integers(0, 99), st.integers(1, 300), st.sampled_from([0, 1, 2]))
def test_it_never_changes_a_stance_even_for_a_model_that_is_certain_and_always_wrong(seed, size, shift):
    probabilities = np.vstack(
        [np.random.default_rng(seed).dirichlet([0.1] * 3, size), np.eye(3), [[0.5, 0.5, 0]]]
    )
    calibrated = Calibration.fit(probabilities, (probabilities.argmax(1) + shift) % 3).apply(probabilities)
    assert (calibrated.argmax(1) == probabilities.argmax(1)).all()
    assert calibrated.sum(1) == pytest.approx(1)


def test_a_cross_fitted_confidence_does_not_depend_on_its_own_label():
    probabilities, stances = model(40, (1, 1, 1))
    before = cross_fitted(probabilities, stances, 0.6)
    stances[0] = (
        probabilities[0].argmin() if stances[0] == probabilities[0].argmax() else probabilities[0].argmax()
    )
    after = cross_fitted(probabilities, stances, 0.6)
    assert (after[0] == before[0]).all() and (after[1] != before[1]).any()


def test_the_bins_are_scikit_learns():
    probabilities, stances = model(500, (0.5, 1, 1))
    accuracy, confidence = calibration_curve(
        probabilities.argmax(1) == stances, probabilities.max(1), n_bins=10
    )
    bins = reliability(probabilities, stances)
    assert [one.accuracy.value for one in bins] == pytest.approx(accuracy)
    assert [one.confidence for one in bins] == pytest.approx(confidence)
