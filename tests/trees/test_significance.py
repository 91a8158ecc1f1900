"""P-values beside SciPy's tests and beside permutation. benchmarks/ has the long simulation."""

import numpy as np
import pytest
from scipy import stats

import scorecards


def p_value(feature, target, **options):
    return scorecards.splits({"x": feature}, target=target, **options).features[0].p_value


@pytest.mark.parametrize("branching", ["multiway", "binary"])
def test_categories_get_the_more_cautious_chi_square_test(branching):
    cells = np.array([[30, 12, 8], [20, 25, 5], [11, 9, 14], [7, 7, 7]])
    feature, target = np.indices(cells.shape).reshape(2, -1)
    tests = [stats.chi2_contingency(cells, lambda_=kind) for kind in ("pearson", "log-likelihood")]
    statistic = min(test.statistic for test in tests) * (1 - 1 / cells.sum())
    ours = p_value(feature, target, count=cells.ravel(), categorical="x", branching=branching)
    assert ours == pytest.approx(stats.chi2.sf(statistic, 6))


def test_a_numeric_target_gets_the_kruskal_wallis_test():
    random = np.random.default_rng(0)
    feature = np.arange(300) % 3
    target = random.lognormal(feature / 5).round(1)
    theirs = stats.kruskal(*(target[feature == value] for value in range(3))).pvalue
    assert p_value(feature, target, categorical="x") == pytest.approx(theirs)


def test_a_number_with_two_values_pays_nothing_for_the_search():
    feature, target, count = [0, 0, 1, 1], list("abab"), [30, 20, 18, 33]
    as_categories = p_value(feature, target, count=count, categorical="x")
    assert p_value(feature, target, count=count) == pytest.approx(as_categories)


@pytest.mark.parametrize("values", [5, 200])
def test_a_threshold_is_about_as_surprising_as_permutation_finds_it(values):
    random = np.random.default_rng(2)
    feature = np.arange(200) * values // 200
    target = random.random(200) < np.where(np.arange(200) < 80, 0.4, 0.57)
    left = np.flatnonzero(np.diff(feature)) + 1

    def best_gain(targets):
        surplus = (targets - target.mean()).cumsum(axis=-1)[..., left - 1]
        return (surplus**2 / (left * (200 - left))).max(axis=-1)

    shuffled = random.permuted(np.tile(target, (20_000, 1)), axis=1)
    permutation = (best_gain(shuffled) >= best_gain(target) * (1 - 1e-9)).mean()
    assert 0.001 < permutation < 0.5
    assert 0.75 * permutation < p_value(feature, target) < 2 * permutation


def test_one_outlier_is_no_signal():
    target = np.append(np.random.default_rng(0).normal(size=199), 1e6)
    assert p_value(np.arange(200), target) > 0.5


def test_a_named_id_is_no_signal():
    assert p_value([f"id {row}" for row in range(400)], np.arange(400) % 2, features="x") > 0.4


def test_weights_that_cancel_a_difference_leave_no_evidence_of_it():
    rows = {"feature": list("ppqq"), "target": list("abab"), "count": [400, 100, 100, 400]}
    assert p_value(**rows) < 1e-50
    assert p_value(**rows, weight=[1, 4, 4, 1.01]) > 0.9
    assert p_value(**rows, weight=[1e6] * 4) == pytest.approx(p_value(**rows), rel=1e-6, abs=0)
