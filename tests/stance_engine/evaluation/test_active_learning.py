import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from stance_engine.evaluation.active_learning import pick_next

NOTHING = np.zeros((0, 0))


def test_picks_seek_the_stance_that_has_no_labels():
    features = np.random.default_rng(0).normal(size=(104, 8))
    likely = np.eye(3)[[0] * 48 + [2] * 48 + [1] * 4] * 0.97 + 0.01
    picks = pick_next(features[:100], likely, features[100:], [0, 0, 2, 2], 2, seed=0)
    assert likely[picks].argmax(1).tolist() == [1, 1]


def test_picks_spread_over_kinds_of_text_that_are_not_yet_labelled():
    kinds = np.repeat(np.arange(4), [70, 10, 10, 10])
    features = np.eye(4)[kinds] + 0.01 * np.random.default_rng(0).normal(size=(100, 4))
    picks = pick_next(features, np.full((100, 3), 1 / 3), features[:1], [0], 3, seed=0)
    assert sorted(kinds[picks]) == [1, 2, 3]


@given(st.integers(0, 12), st.integers(0, 15), st.integers(0, 99), st.booleans())
def test_picks_are_distinct_and_repeatable_even_among_identical_texts(candidates, count, seed, identical):
    features = np.random.default_rng(seed).normal(size=(candidates, 5)) * (not identical)
    arguments = (features, np.eye(3)[[0] * candidates], NOTHING, [], count, seed)
    picks = pick_next(*arguments).tolist()
    assert len(set(picks)) == len(picks) == min(count, candidates)
    assert picks == pick_next(*arguments).tolist()
