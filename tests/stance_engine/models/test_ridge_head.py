import numpy as np
import pytest
from sklearn.linear_model import Ridge

from stance_engine.backbone.cache import Readings
from stance_engine.models import ridge_head, scores
from stance_engine.models.ridge import Transfer
from stance_engine.models.ridge_head import RidgeHead


def clusters(count, seed):
    """Features that hold the stance on top of a large common part, and a base model that knows nothing."""
    random = np.random.default_rng(seed)
    stances = np.arange(count) % 3
    features = 5 + np.eye(3, 8)[stances] + 0.2 * random.standard_normal((count, 8))
    return features, random.dirichlet([9, 9, 9], count), stances


def test_without_labels_it_is_the_base_model():
    features, base, _ = clusters(6, 0)
    instant = RidgeHead.fit(features[:0], base[:0], [])
    assert instant.predict_proba(features, base) == pytest.approx(base)
    assert instant.leave_one_out().shape == (0, 3)


def test_a_few_labels_correct_the_base_model():
    features, base, stances = clusters(90, 1)
    probabilities = RidgeHead.fit(*clusters(12, 0)).predict_proba(features, base)
    assert (probabilities.argmax(1) == stances).mean() > 0.9
    assert probabilities.sum(1) == pytest.approx(1)


def test_one_label_does_not_overrule_a_sure_base_model():
    features, *_ = clusters(9, 0)
    instant = RidgeHead.fit(features[:1], np.full((1, 3), 1 / 3), [0])
    assert set(instant.predict_proba(features, np.tile([0.1, 0.8, 0.1], (9, 1))).argmax(1)) == {1}


@pytest.mark.parametrize("count", [2, 7, 30])
def test_leave_one_out_equals_refitting_without_each_label(count, monkeypatch):
    monkeypatch.setattr(ridge_head, "ODDS_WITHOUT", 1e-30)
    features, base, stances = clusters(count, count)
    points, prior = scores.points(features, features.mean(0)), scores.of_probabilities(base)
    errors, weights = scores.of_stances(stances) - prior, scores.balance(stances)
    ridge = Ridge(ridge_head.PENALTY[0] + ridge_head.PENALTY[1] / count, fit_intercept=False)
    refitted = [
        ridge.fit(points[~out], errors[~out], weights[~out]).predict(points[out])[0]
        for out in np.eye(count, dtype=bool)
    ]
    expected = scores.to_probabilities(prior + refitted)
    assert RidgeHead.fit(features, base, stances).leave_one_out() == pytest.approx(expected, abs=1e-4)


def test_held_out_scores_know_nothing_of_labels_that_are_noise():
    right = []
    for seed in range(40):
        random = np.random.default_rng(seed)
        features, stances = random.normal(size=(30, 200)), random.integers(3, size=30)
        head = RidgeHead.fit(features, random.dirichlet([1, 1, 1], 30), stances)
        right.append(head.held_out.argmax(1) == stances)
    assert np.mean(right) < 0.37


def test_a_group_is_left_out_together():
    random = np.random.default_rng(0)
    features, stances = random.normal(size=(20, 200)).repeat(3, 0), random.integers(3, size=20).repeat(3)
    base = np.full((60, 3), 1 / 3)
    alone, together = (
        (RidgeHead.fit(features, base, stances, groups).held_out.argmax(1) == stances).mean()
        for groups in ((), np.arange(60) // 3)
    )
    assert alone > 0.9 and together < 0.5


@pytest.mark.parametrize("sign", [1, -1])
def test_labels_keep_a_transfer_that_helps_and_drop_one_that_misleads(sign):
    transfer = Transfer(np.full(8, 5.0), sign * np.eye(9, 3, dtype=np.float32) * 3)
    features, base, stances = clusters(90, 1)
    taught = RidgeHead.fit(*clusters(20, 0), transfer=transfer)
    without = RidgeHead.fit(features[:0], base[:0], [], transfer=transfer)
    before, after = ((h.predict_proba(features, base).argmax(1) == stances).mean() for h in (without, taught))
    assert (before > 0.9) == (sign > 0) and after > 0.9


def test_a_stance_that_no_label_has_does_not_vanish():
    random = np.random.default_rng(0)
    features, base = random.normal(size=(300, 4)), random.dirichlet([9, 9, 9], 300)
    labelled = features[:20], base[:20], np.arange(20) % 2
    sample = Readings(np.ones(300, bool), base, features)
    without, kept = (
        (RidgeHead.fit(*labelled, sample=one).predict_proba(features, base).argmax(1) == 2).sum()
        for one in (None, sample)
    )
    assert without < 3 <= kept < 30
