import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from stance_engine.evaluation.agreement import alpha, alpha_interval, kappa


def units(*observers):
    return [[label for label in unit if label != "."] for unit in zip(*observers, strict=True)]


def test_alpha_of_krippendorffs_four_observers_with_gaps():
    """The nominal example of "Computing Krippendorff's Alpha-Reliability" (2011)."""
    data = units("123321412...", "1233224125.3", ".3332342251.", "12332441251.")
    assert alpha(data) == pytest.approx(0.743, abs=5e-4)


def test_kappa_of_wikipedias_two_readers_of_fifty_proposals():
    assert kappa([*["yy"] * 20, *["yn"] * 5, *["ny"] * 10, *["nn"] * 15]) == pytest.approx(0.4)


@pytest.mark.parametrize("seed", range(5))
def test_kappa_is_scikit_learns(seed):
    first, second = np.random.default_rng(seed).choice(list("fan"), (2, 30), p=[0.6, 0.3, 0.1])
    assert kappa(zip(first, second, strict=True)) == pytest.approx(cohen_kappa_score(first, second))


@pytest.mark.parametrize("data", [[], ["f", "a"], ["ff", "ff", "a"]])
def test_with_no_overlap_or_one_stance_there_is_no_figure(data):
    assert alpha(data) is alpha_interval(data, "fan") is None
    assert kappa(unit for unit in data if len(unit) == 2) is None


def test_full_agreement_on_a_few_texts_leaves_a_wide_interval():
    low, high = alpha_interval(["ff", "aa", "nn", "ff"], "fan")
    assert low < 0.5 < high == 1


@pytest.mark.parametrize(("size", "care"), [(20, 0.9), (60, 0.6), (60, 0.95)])
def test_the_interval_covers_the_true_alpha(size, care):
    """Each analyst copies the truth with probability `care` and otherwise guesses, so alpha is its square."""
    random, shares, covered = np.random.default_rng(0), [0.5, 0.35, 0.15], 0
    for _ in range(150):
        truth, *guesses = random.choice(list("fan"), (3, size), p=shares)
        low, high = alpha_interval(units(*np.where(random.random((2, size)) < care, truth, guesses)), "fan")
        covered += low <= care**2 <= high
    assert covered / 150 >= 0.9
