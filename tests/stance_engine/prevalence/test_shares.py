import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from stance_engine.prevalence.intervals import Z, wilson
from stance_engine.prevalence.shares import OFF_TOPIC, UNKNOWN, Moments, estimate, labels_needed


@pytest.fixture(scope="module")
def ppi():
    with warnings.catch_warnings():  # importing it would silence every warning for good
        import ppi_py
    return ppi_py


def corpus(size, shares=(0.3, 0.5, 0.2), skill=2.5, seed=0):
    """Stances, and the predictions of a model that leans heavily to favor."""
    random = np.random.default_rng(seed)
    stances = random.choice(len(shares), size, p=shares)
    odds = np.exp(skill * np.eye(3)[np.minimum(stances, 2)] + random.normal(size=(size, 3)) + [1.5, 0, 0])
    return stances, odds / odds.sum(1, keepdims=True)


def audited(stances, probabilities, size, **options):
    return estimate(stances[:size], probabilities[:size], Moments.of(probabilities[size:]), **options)


@pytest.mark.parametrize(("size", "rows", "skill"), [(100, 400, 2.5), (300, 5000, 1), (2000, 9000, 4)])
def test_the_estimate_and_its_variance_are_those_of_ppi_py(ppi, size, rows, skill):
    stances, probabilities = corpus(rows, skill=skill)
    data = np.eye(3)[stances[:size]], probabilities[:size], probabilities[size:]
    found = audited(stances, probabilities, size)
    assert found.weight > 0.2
    assert [share.value for share in found.shares] == pytest.approx(ppi.ppi_mean_pointestimate(*data))
    low, high = ppi.ppi_mean_ci(*data, alpha=0.05)
    # Theirs is Wald's interval, which a score interval meets as the audit grows.
    assert [share.low for share in found.shares] == pytest.approx(low, abs=2 / size)
    assert [share.high for share in found.shares] == pytest.approx(high, abs=2 / size)


@given(st.integers(1, 300), st.floats(0, 1))
def test_the_interval_is_scipys_wilson_interval(size, part):
    hits = round(size * part)
    assert wilson(hits / size, size)[1:] == pytest.approx(
        binomtest(hits, size).proportion_ci(method="wilson")
    )


@pytest.mark.parametrize("on_topic", [False, True])
def test_intervals_cover_a_rare_stance_and_beat_the_audit_alone(on_topic):
    shares = np.array([0.45, 0.04, 0.21, 0.3])
    truth = shares[:3] / 0.7 if on_topic else [0.45, 0.04, 0.51]
    covered, ratios = [], []
    for seed in range(400):
        stances, probabilities = corpus(1000, shares, seed=seed)
        found = audited(stances, probabilities, 100, on_topic=on_topic)
        covered.append([s.low <= true <= s.high for s, true in zip(found.shares, truth, strict=True)])
        ratios.append(found.shares[0].width / estimate(stances[:100], on_topic=on_topic).shares[0].width)
    assert np.mean(covered, axis=0).min() >= 0.92
    assert np.mean(ratios) < 0.9


def test_a_model_that_is_always_wrong_gets_no_weight():
    stances, probabilities = corpus(1000, skill=-3)
    assert audited(stances, probabilities, 100).shares == estimate(stances[:100]).shares


@given(
    st.lists(st.integers(UNKNOWN, OFF_TOPIC), max_size=60),
    st.integers(0, 50),
    st.booleans(),
    st.integers(0, 9),
)
def test_any_audit_gives_shares_that_add_up_within_intervals_that_have_width(labels, rest, on_topic, seed):
    probabilities = np.random.default_rng(seed).dirichlet([0.2] * 3, len(labels) + rest)
    probabilities[: min(seed, len(labels))] = np.nan
    found = estimate(
        labels, probabilities[: len(labels)], Moments.of(probabilities[len(labels) :]), on_topic=on_topic
    )
    if found is None:
        assert set(labels) <= ({UNKNOWN, OFF_TOPIC} if on_topic else {UNKNOWN})
        return
    assert sum(share.value for share in found.shares) == pytest.approx(1)
    assert all(0 <= s.low <= s.value <= s.high <= 1 and s.width > 0.04 for s in found.shares)


def test_an_audit_of_one_stance_leaves_room_for_the_others():
    _, probabilities = corpus(500)
    favor, against, _ = audited(np.ones(500, int), probabilities, 50).shares
    assert (against.value, against.high, favor.low) == (1, 1, 0)
    assert favor.high == pytest.approx(Z**2 / (50 + Z**2)) == pytest.approx(1 - against.low)


def test_skipped_rows_widen_the_bounds_to_whatever_they_might_hold():
    stances, probabilities = corpus(1000)
    skipped = np.flatnonzero(stances[:100] == 1)[:15]
    stances[skipped] = UNKNOWN
    found = audited(stances, probabilities, 100)
    assert (found.labels, found.unknown) == (85, 15)
    for stance in range(3):
        stances[skipped] = stance
        for wide, known in zip(found.shares, audited(stances, probabilities, 100).shares, strict=True):
            assert wide.low - 0.01 < known.low and known.high < wide.high + 0.01


def test_the_labels_said_to_be_needed_do_reach_the_width():
    assert labels_needed(None, 0.1) == 381
    stances, probabilities = corpus(20_000)
    so_far = audited(stances, probabilities, 300)
    more = labels_needed(so_far, 0.04)
    assert max(s.width for s in audited(stances, probabilities, 300 + more).shares) == pytest.approx(
        0.04, rel=0.1
    )
    assert more < labels_needed(estimate(stances[:300]), 0.04)
    assert labels_needed(so_far, 0.2) == 0
