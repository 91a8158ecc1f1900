"""Every metric against an independent oracle."""

import numpy as np
import pytest
from hypothesis import given
from scipy import stats
from sklearn import metrics as sk

import scorecards
from tests.scorecard import oracles
from tests.scorecard.samples import binaries, close, multiclasses, multilabels, regressions, score


@given(regressions())
def test_regression(case):
    assert score(case).metrics == close(oracles.regression(**case))


@given(binaries())
def test_binary(case):
    assert score(case).metrics == close(oracles.binary(**case))


@given(multiclasses())
def test_multiclass(case):
    arguments = {name: value for name, value in case.items() if name != "labels"}
    assert score(case).metrics == close(oracles.multiclass(**arguments))


@given(multilabels())
def test_multilabel(case):
    actual = [[label in row for label in case["labels"]] for row in case["actual"]]
    expected = oracles.multilabel(actual, case["probabilities"], case["weight"])
    assert score(case).metrics == close(expected)


@given(binaries())
def test_binary_without_weights(case):
    ones = [1] * len(case["actual"])
    assert score(case, weight=None).metrics == close(oracles.binary(**case | {"weight": ones}))


def test_many_blocks_of_rows():
    random = np.random.default_rng(0)
    actual = np.sort(random.gamma(2, 50, 30_000))
    predicted = actual * random.lognormal(0, 0.2, len(actual))
    found = scorecards.regression(actual=actual, predicted=predicted).metrics
    assert found["r2"] == close(sk.r2_score(actual, predicted))
    assert found["median_ae"] == close(sk.median_absolute_error(actual, predicted))
    assert found["pearson"] == close(stats.pearsonr(actual, predicted).statistic)
    assert found["rmsle"] == close(sk.root_mean_squared_log_error(actual, predicted))


def test_raw_scores_of_either_sign():
    random = np.random.default_rng(1)
    actual = random.integers(2, size=2000)
    margins = np.round(random.normal(-actual, 3), 1)
    found = scorecards.classification(actual=actual, score=margins).metrics
    assert found["roc_auc"] == close(sk.roc_auc_score(actual, margins))
    assert found["ks"] == close(stats.ks_2samp(margins[actual == 1], margins[actual == 0])[0])


@pytest.mark.parametrize("classes", [4, 30, 300])
def test_per_class_results_and_the_matrix(classes):
    random = np.random.default_rng(classes)
    actual = random.integers(classes, size=6000)
    predicted = np.where(random.random(6000) < 0.6, actual, random.integers(classes, size=6000))
    card = scorecards.classification(actual=actual, predicted=predicted)
    precision, recall, f1, support = sk.precision_recall_fscore_support(actual, predicted)
    assert [each.support for each in card.classes] == support.tolist()
    for name, values in {"precision": precision, "recall": recall, "f1": f1}.items():
        assert [each.metrics[name] for each in card.classes] == close(values.tolist())
    assert card.metrics["mcc"] == close(sk.matthews_corrcoef(actual, predicted))
    matrix = sk.confusion_matrix(actual, predicted)
    if classes <= 200:
        assert card.confusion.matrix == matrix.tolist()
    else:
        worst = card.confusion.commonest[0]
        np.fill_diagonal(matrix, 0)
        assert worst.support == matrix[worst.actual, worst.predicted] == matrix.max()


@pytest.mark.parametrize("shape", ["random", "tied", "two halves", "fools the sample"])
@pytest.mark.parametrize("weighted", [False, True])
def test_the_median_of_many_rows(shape, weighted):
    random, place = np.random.default_rng(0), np.arange(50_000)
    errors = {
        "random": random.exponential(size=len(place)),
        "tied": random.integers(3, size=len(place)),
        "two halves": place // 25_000,
        "fools the sample": place % 6 + random.random(len(place)),
    }[shape]
    weight = random.integers(1, 4, len(place)) if weighted else None
    card = scorecards.regression(actual=errors, predicted=0 * place, weight=weight)
    assert card.metrics["median_ae"] == np.median(np.repeat(errors, weight if weighted else 1))
