import numpy as np
import pytest
from sklearn.linear_model import Ridge

from stance_engine.models import scores
from stance_engine.models.ridge import RidgeHead


def clusters(count, seed):
    """Features that hold the stance on top of a large common part, and a base model that knows nothing."""
    random = np.random.default_rng(seed)
    stances = np.arange(count) % 3
    features = 5 + np.eye(3, 8)[stances] + 0.2 * random.standard_normal((count, 8))
    return features, random.dirichlet([9, 9, 9], count), stances


def test_without_labels_it_is_the_base_model():
    features, base, _ = clusters(6, 0)
    instant = RidgeHead().fit(features[:0], base[:0], [])
    assert instant.predict_proba(features, base) == pytest.approx(base)
    assert instant.leave_one_out().shape == (0, 3)


def test_a_few_labels_correct_the_base_model():
    features, base, stances = clusters(90, 1)
    probabilities = RidgeHead().fit(*clusters(12, 0)).predict_proba(features, base)
    assert (probabilities.argmax(1) == stances).mean() > 0.9
    assert probabilities.sum(1) == pytest.approx(1)


def test_one_label_does_not_overrule_a_sure_base_model():
    features, *_ = clusters(9, 0)
    instant = RidgeHead().fit(features[:1], np.full((1, 3), 1 / 3), [0])
    assert set(instant.predict_proba(features, np.tile([0.1, 0.8, 0.1], (9, 1))).argmax(1)) == {1}


@pytest.mark.parametrize("count", [2, 7, 30])
def test_leave_one_out_equals_refitting_without_each_label(count):
    features, base, stances = clusters(count, count)
    points, prior = scores.points(features, features.mean(0)), scores.of_probabilities(base)
    errors = scores.of_stances(stances) - prior
    refitted = [
        Ridge(scores.RIDGE, fit_intercept=False).fit(points[~out], errors[~out]).predict(points[out])[0]
        for out in np.eye(count, dtype=bool)
    ]
    expected = scores.to_probabilities(prior + refitted)
    assert RidgeHead().fit(features, base, stances).leave_one_out() == pytest.approx(expected, abs=1e-4)


def test_a_label_has_no_say_in_its_own_held_out_score():
    features, base, stances = clusters(9, 0)
    before, after = (RidgeHead().fit(features, base, [s, *stances[1:]]).leave_one_out() for s in (0, 2))
    assert after[0] == pytest.approx(before[0], abs=1e-5)
    assert not np.allclose(after[1:], before[1:], atol=1e-3)


def test_a_group_is_left_out_together():
    random = np.random.default_rng(0)
    features, base = random.normal(size=(12, 5)), random.dirichlet([1, 1, 1], 12)
    stances, groups = random.integers(3, size=12), [0, 0, 0, *range(1, 10)]
    swapped = np.concatenate([(stances[:3] + 1) % 3, stances[3:]])
    first, second = (
        RidgeHead().fit(features, base, one, groups).leave_one_out() for one in (stances, swapped)
    )
    assert first[:3] == pytest.approx(second[:3], abs=1e-6)
    assert first[3:] == pytest.approx(RidgeHead().fit(features, base, stances).leave_one_out()[3:], abs=1e-6)
    assert first[:3] != pytest.approx(RidgeHead().fit(features, base, stances).leave_one_out()[:3], abs=1e-3)
