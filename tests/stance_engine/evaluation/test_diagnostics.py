"""Scores' intervals, the learning curve and the second look."""

import numpy as np

from stance_engine.evaluation.diagnostics import label_errors, learning_curve
from stance_engine.evaluation.metrics import margins, score
from stance_engine.models.ridge_head import RidgeHead


def texts(size, signal):
    random = np.random.default_rng(0)
    stances = random.integers(3, size=size)
    features = random.normal(size=(size, 200)) + signal * np.eye(3, 200)[stances]
    return features.astype(np.float32), np.full((size, 3), 1 / 3, np.float32), stances


def test_an_f1s_interval_covers_the_true_one():
    cells = np.array([[25, 3, 2], [5, 40, 10], [2, 5, 8]])
    pairs = np.repeat(np.argwhere(cells), cells.ravel(), axis=0)
    true, random = score(*pairs.T).macro_f1, np.random.default_rng(0)
    found = [margins(score(*random.choice(pairs, 100).T)).macro_f1 for _ in range(300)]
    assert 0.92 <= np.mean([one.low <= true <= one.high for one in found]) <= 0.99


def test_a_flawless_sample_of_one_stance_has_wide_intervals_and_no_ratio_of_nothing():
    found = margins(score([1] * 10, [1] * 10))
    assert found.accuracy.low < 0.75 and found.macro_f1.width > 0.1
    assert [one is None for one in found.recall] == [True, False, True]


def test_the_curve_rises_only_where_there_is_something_left_to_learn():
    rising, flat, done = (learning_curve(*texts(320, signal), np.arange(320)) for signal in (2.5, 0, 30))
    assert [point.labels for point in rising.points] == [0, 5, 10, 20, 40, 80, 160, 320]
    assert rising.gain.low > 0
    # A text that judged a fit on its own label would look right, with nothing to learn from.
    assert flat.gain.low < 0 and flat.points[-1].accuracy.value < 0.45
    assert 0 < done.gain.high < 0.01


def test_label_errors_head_the_list():
    features, base, stances = texts(200, 8)
    stances[:10] = (stances[:10] + 1) % 3
    assert set(label_errors(RidgeHead.fit(features, base, stances).leave_one_out(), stances)) == set(
        range(10)
    )
