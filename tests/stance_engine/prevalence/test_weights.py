"""Oversampling, weighted estimates, and shares of a partly read corpus."""

import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from stance_engine.evaluation.calibration import Calibration, reliability
from stance_engine.evaluation.metrics import margins, score
from stance_engine.prevalence import oversampling
from stance_engine.prevalence.intervals import Weights
from stance_engine.prevalence.oversampling import Boost
from stance_engine.prevalence.partly_read import PartlyRead, Texts
from stance_engine.prevalence.shares import OFF_TOPIC, UNKNOWN, Moments, estimate, labels_needed


def predicted(stances, random):
    odds = np.exp(2.5 * np.eye(3)[stances] + random.normal(size=(len(stances), 3)) + [1.5, 0, 0])
    return odds / odds.sum(1, keepdims=True)


def test_rows_are_drawn_as_often_as_their_probabilities_say():
    boosts, kinds = [Boost(20, 0.02, 0.05), Boost(5, 0.04)], np.array([[0, 0], [1, 0], [0, 0.5], [1, 1]])
    times = oversampling.times(np.repeat(kinds, 20_000, 0), boosts, 0, np.random.default_rng(0)).reshape(
        4, -1
    )
    for time in (0.01, 0.03, 0.045, 0.2):
        assert (times <= time).mean(1) == pytest.approx(
            oversampling.probabilities(kinds, boosts, time), abs=0.01
        )


def test_the_weighted_estimate_is_that_of_ppi_py():
    with warnings.catch_warnings():  # importing it would silence every warning for good
        import ppi_py
    random = np.random.default_rng(0)
    stances = random.choice(3, 5000)
    probabilities, values = predicted(stances, random), random.choice([1.0, 9.0], 200)
    found = estimate(
        stances[:200],
        probabilities[:200],
        Moments.of(probabilities),
        weights=Weights(values, values.sum(), 9),
    )
    theirs = ppi_py.ppi_mean_pointestimate(
        np.eye(3)[stances[:200]], probabilities[:200], probabilities, found.weight, w=values
    )
    assert found.weight > 0.5 and [share.value for share in found.shares] == pytest.approx(theirs)


@pytest.mark.parametrize("size", [30, 120])
def test_any_prefix_of_an_oversampled_audit_covers_the_shares(size):
    random, parts = np.random.default_rng(0), (np.arange(3000) < 60)[:, None] * 1.0
    stances = np.where(parts[:, 0], 0, random.choice(3, 3000, p=[0.05, 0.6, 0.35]))
    probabilities, boosts = predicted(stances, random), [Boost(oversampling.even_factor(parts), 0.003)]
    covered, rest = [], Moments.of(probabilities)
    for _ in range(300):
        times = oversampling.times(parts, boosts, 0, random)
        drawn = np.argsort(times)[:size]
        values = 1 / oversampling.probabilities(parts, boosts, times[drawn[-1]])
        found = estimate(
            stances[drawn], probabilities[drawn], rest, weights=Weights(values[drawn], 3000, values.max())
        )
        covered.append([s.low <= np.mean(stances == n) <= s.high for n, s in enumerate(found.shares)])
    assert np.mean(covered) >= 0.93 and np.mean(covered, 0).min() >= 0.9


def test_an_audit_that_missed_the_rows_that_count_most_is_worth_little():
    """100 rows of 20 campaigns, and none of the 200 lone texts."""
    found = estimate(np.zeros(100, int), weights=Weights(np.full(100, 0.2), 220, 400))
    assert found.effective < 2 and found.shares[0].low < 0.3
    assert estimate(np.zeros(100, int), weights=Weights(np.full(100, 0.19), 20, 400)).effective > 80


def test_labels_that_are_worth_half_are_needed_twice():
    assert labels_needed(None, 0.1, pace=0.5) == pytest.approx(2 * labels_needed(None, 0.1), abs=2)


@given(st.lists(st.integers(UNKNOWN, OFF_TOPIC), max_size=60), st.booleans(), st.integers(0, 9))
def test_any_weights_give_shares_that_add_up_within_intervals_that_have_width(labels, on_topic, seed):
    random = np.random.default_rng(seed)
    probabilities, values = (
        random.dirichlet([0.2] * 3, len(labels) + 9),
        random.lognormal(0, seed / 3, len(labels)),
    )
    weights = Weights(values, values.sum() * random.uniform(0.5, 2), values.max(initial=1))
    if found := estimate(
        labels, probabilities[9:], Moments.of(probabilities), on_topic=on_topic, weights=weights
    ):
        assert sum(share.value for share in found.shares) == pytest.approx(1)
        assert all(0 <= s.low <= s.value <= s.high <= 1 and s.width > 0.04 for s in found.shares)
        assert found.effective <= found.labels and labels_needed(found, 0.04) > 0


def test_weighted_scores_are_scikit_learns_and_less_sure_than_plain_ones():
    random = np.random.default_rng(0)
    truth, weights = random.choice(3, 300), random.choice([1.0, 30.0], 300)
    probabilities = predicted(truth, random)
    said = probabilities.argmax(1)
    found = score(truth, said, weights)
    assert found.accuracy == pytest.approx(metrics.accuracy_score(truth, said, sample_weight=weights))
    assert found.f1 == pytest.approx(metrics.f1_score(truth, said, average=None, sample_weight=weights))
    assert margins(found).recall[1].width > 1.2 * margins(score(truth, said)).recall[1].width
    [one] = reliability(probabilities, truth, 1, weights)
    assert one.accuracy == pytest.approx(margins(found).accuracy)
    heavy = weights > 1
    assert Calibration.fit(probabilities, truth, weights=heavy).sharpness == pytest.approx(
        Calibration.fit(probabilities[heavy], truth[heavy]).sharpness
    )


@given(st.integers(1, 40), st.floats(0, 1), st.integers(0, 99))
def test_the_count_of_any_partly_read_corpus_keeps_within_what_is_known(count, part, seed):
    random = np.random.default_rng(seed)
    sizes, probabilities = random.choice([1.0, 2, 50], count), random.dirichlet([0.5] * 3, count)
    read, large = np.append(random.random(count - 1) < part, True), sizes > 5
    every = Texts(np.where(read[:, None], probabilities, np.nan), sizes)
    so_far = PartlyRead(every.only(~large), every.only(large), int((~large).sum()), sizes.sum(), 2)
    labelled, known = random.integers(0, 3, 3), np.bincount(probabilities.argmax(1), sizes * read, 3)
    found, whole = np.array(so_far.count(labelled, known)), sizes.sum() + labelled.sum()
    assert found[:, 0].sum() == pytest.approx(1) and (found[:, 1] <= found[:, 0] + 1e-9).all()
    assert (found[:, 1] >= (known + labelled) / whole - 1e-9).all()
    assert (found[:, 2] - found[:, 1] <= sizes[~read].sum() / whole + 1e-9).all()
    if read.all():
        assert so_far.moments().mean == pytest.approx(Moments.of(probabilities, sizes).mean)
    elif (large & ~read).any():
        assert so_far.moments() is None


@pytest.mark.parametrize("new", [20, 200, 1000, 3000])
def test_unread_texts_from_a_later_import_get_some_of_each_stance_and_may_hold_any(new):
    count, values = 1000 + new, []
    for random in map(np.random.default_rng, range(50)):
        probabilities = np.eye(3)[random.choice(3, count, p=[0.2, 0.5, 0.3])]
        read = random.permutation(count) >= new
        every, known = (
            Texts(np.where(read[:, None], probabilities, np.nan), np.ones(count)),
            probabilities[read].sum(0),
        )
        found = PartlyRead(every, every.only([]), count, count, 1).count(np.zeros(3), known)
        value, low, high = (np.transpose(found) * count - known) / new
        assert (low, high) == (pytest.approx([0] * 3), pytest.approx([1] * 3))
        values.append(value)
    assert np.min(values) > 0.05 and np.abs(np.subtract(values, [0.2, 0.5, 0.3])).mean() < 0.05


def test_a_large_sample_speaks_for_the_unread_texts_however_the_read_ones_lean():
    random = np.random.default_rng(0)
    votes = random.choice(3, 20_000)
    read = (np.arange(20_000) < 3000) | (votes == 0)
    every = Texts(np.where(read[:, None], np.eye(3)[votes], np.nan), np.ones(20_000))
    found = PartlyRead(every, every.only([]), 20_000, 20_000, 1).count(np.zeros(3), np.bincount(votes[read]))
    assert [one.value for one in found] == pytest.approx([1 / 3] * 3, abs=0.02)
