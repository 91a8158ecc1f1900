"""Intervals against independent methods, and their honesty on few rows."""

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics as sk

from scorecards import classification, regression
from tests.scorecard.samples import binary_table, close

RANDOM = np.random.default_rng(0)
ACTUAL = RANDOM.normal(10, 3, 2000)
PREDICTED, OLD = ACTUAL + RANDOM.normal(size=(2, 2000)) * [[1], [1.1]]


def span(interval):
    return interval.low, interval.high


def width(interval):
    return interval.high - interval.low


def bootstrap(statistic, *columns, resamples=400):
    """By SciPy, over whole rows."""
    options = {"paired": True, "vectorized": False, "method": "percentile", "rng": 0}
    return stats.bootstrap(columns, statistic, n_resamples=resamples, **options)


def test_means_get_students_interval():
    card, errors = (
        regression(actual=ACTUAL[:20], predicted=PREDICTED[:20]),
        (ACTUAL - PREDICTED)[:20],
    )
    for name, terms in {"bias": errors, "mae": abs(errors), "mse": errors**2}.items():
        assert span(card.intervals[name]) == close(
            stats.ttest_1samp(terms, 0).confidence_interval()
        )
    assert span(card.intervals["rmse"]) == close(np.sqrt(span(card.intervals["mse"])).tolist())


def test_the_delta_method_matches_a_bootstrap():
    card = regression(actual=ACTUAL, predicted=PREDICTED, baseline_predicted=OLD)
    for name, oracle in {
        "r2": sk.r2_score,
        "pearson": lambda y, p: np.corrcoef(y, p)[0, 1],
    }.items():
        alone = bootstrap(oracle, ACTUAL, PREDICTED).standard_error
        assert width(card.intervals[name]) == close(2 * 1.96 * alone, 0.1)
        paired = bootstrap(lambda y, a, b, f=oracle: f(y, a) - f(y, b), ACTUAL, PREDICTED, OLD)
        assert width(card.comparison.intervals[name]) == close(
            2 * 1.96 * paired.standard_error, 0.1
        )


def f1_macro(actual, predicted, weight):
    right = np.bincount(actual, weight * (actual == predicted))
    return np.mean(2 * right / (np.bincount(actual, weight) + np.bincount(predicted, weight)))


@pytest.mark.parametrize(("classes", "method"), [(3, "resampled_cells"), (40, "delta")])
def test_confusion_cells_match_a_row_bootstrap(classes, method):
    random = np.random.default_rng(classes)
    actual, weight = random.integers(classes, size=4000), random.uniform(0.2, 3, 4000)
    guess = random.integers(classes, size=(2, 4000))
    new, old = np.where(random.random((2, 4000)) < [[0.7], [0.65]], actual, guess)
    card = classification(actual=actual, predicted=new, baseline_predicted=old, weight=weight)

    def of_rows(predicted, rows):
        return f1_macro(actual[rows], predicted[rows], weight[rows])

    alone = bootstrap(lambda rows: of_rows(new, rows), np.arange(4000), resamples=1500)
    paired = bootstrap(
        lambda rows: of_rows(new, rows) - of_rows(old, rows), np.arange(4000), resamples=1500
    )
    for interval, oracle in ((card.intervals, alone), (card.comparison.intervals, paired)):
        assert interval["f1_macro"].method == method
        assert width(interval["f1_macro"]) == close(2 * 1.96 * oracle.standard_error, 0.1)


def test_paired_multiclass_auc_matches_a_row_bootstrap():
    random = np.random.default_rng(2)
    actual = random.integers(3, size=600)
    new, old = np.exp(np.eye(3)[actual] + random.normal(size=(2, 600, 3)))
    new, old = (each / each.sum(axis=1, keepdims=True) for each in (new, old))

    def difference(rows):
        own = np.eye(3, dtype=bool)[actual[rows]]
        ranks = stats.rankdata(new[rows], axis=0) - stats.rankdata(old[rows], axis=0)
        return np.mean((ranks * own).sum(axis=0) / own.sum(axis=0) / (~own).sum(axis=0))

    card = classification(
        actual=actual, probabilities=new, baseline_probabilities=old, labels=range(3)
    )
    oracle = bootstrap(difference, np.arange(600)).standard_error
    assert width(card.comparison.intervals["roc_auc"]) == close(2 * 1.96 * oracle, 0.1)


def test_the_row_bootstrap_runs_on_request_or_for_a_check():
    table = binary_table(400)
    assert "average_precision" not in classification(table).intervals
    assert "ks" in classification(table, require="ks.low > 0").intervals
    card = classification(table, resamples=400)
    oracle = bootstrap(sk.average_precision_score, table["actual"], table["score"])
    assert span(card.intervals["average_precision"]) == close(oracle.confidence_interval, 0.03)
    assert card == classification(table, resamples=400)
    assert card != classification(table, resamples=400, seed=1)


def test_wilson_at_another_confidence():
    card = classification(actual=[1] * 10, predicted=[1] * 7 + [0] * 3, confidence=0.8)
    assert span(card.intervals["recall"]) == close(
        stats.binomtest(7, 10).proportion_ci(0.8, "wilson")
    )


@pytest.mark.parametrize(
    "name", ["roc_auc", "gini", "accuracy", "f1", "mcc", "cohen_kappa", "average_precision", "ks"]
)
def test_four_perfect_rows_prove_little(name):
    card = classification(
        actual=[1, 1, 0, 0], score=[0.9, 0.8, 0.2, 0.1], require=f"{name}.low >= 0.6"
    )
    assert (card.metrics[name], card.verdict) == (1, "fail")


@pytest.mark.parametrize(("each_class", "method"), [(29, "newcombe_score"), (30, "delong")])
def test_delong_needs_thirty_of_each_class(each_class, method):
    actual = np.repeat([0, 1], each_class)
    card = classification(
        actual=actual, score=actual + np.random.default_rng(0).normal(size=len(actual))
    )
    assert card.intervals["roc_auc"].method == method


def test_no_spread_still_has_width_that_shrinks_with_the_rows():
    few, many = (
        regression(actual=np.arange(n) % 4, predicted=np.arange(n) % 4 + 0.1) for n in (4, 400)
    )
    for name in ("mae", "mse", "bias", "pearson", "explained_variance"):
        assert width(few.intervals[name]) > 10 * width(many.intervals[name]) > 1e-6


@pytest.mark.parametrize(("wins", "verdict"), [(0, "fail"), (4, "fail"), (5, "fail"), (12, "pass")])
@pytest.mark.parametrize("name", ["accuracy", "recall", "f1", "mcc"])
def test_a_handful_of_wins_is_not_proof(name, wins, verdict):
    actual = np.arange(500) % 2
    predicted = np.where(np.arange(500) < 400, actual, 1 - actual)
    old = predicted.copy()
    old[1 : 2 * wins : 2] = 0
    card = classification(
        actual=actual, predicted=predicted, baseline_predicted=old, require=f"delta.{name}.low > 0"
    )
    assert card.verdict == verdict
    assert card.comparison.p_values["accuracy"] == close(min(2 * 0.5**wins, 1))


def test_a_scores_auc_is_not_compared_with_that_of_labels():
    card = classification(
        actual=[1, 0, 1],
        score=[0.9, 0.2, 0.4],
        baseline_predicted=[1, 1, 1],
        require="delta.gini > 0",
    )
    assert card.comparison.delta["roc_auc"] is card.comparison.delta["log_loss"] is None
    assert "hard labels" in card.comparison.undefined["roc_auc"]
    assert (card.comparison.delta["accuracy"], card.verdict) == (0, "inconclusive")
