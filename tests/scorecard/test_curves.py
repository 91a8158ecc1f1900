import numpy as np
from sklearn import calibration
from sklearn import metrics as sk

from scorecards import classification, regression
from tests.scorecard.samples import binary_table, close


def test_small_curves_are_scikit_learns():
    table = binary_table(150)
    actual, score, weight = table["actual"], table["score"].round(2), table["w"]
    curves = classification(actual=actual, score=score, weight=weight, include="curves").curves
    fpr, tpr, thresholds = sk.roc_curve(
        actual, score, sample_weight=weight, drop_intermediate=False
    )
    assert (curves.roc.fpr, curves.roc.tpr) == (close(fpr.tolist()), close(tpr.tolist()))
    assert curves.roc.thresholds == [None, *thresholds[1:]]
    precision, recall, _ = sk.precision_recall_curve(actual, score, sample_weight=weight)
    assert curves.precision_recall.precision == close(precision[-2::-1].tolist())
    assert curves.precision_recall.recall == close(recall[-2::-1].tolist())


def test_long_curves_are_thinned_and_keep_their_shape():
    table = binary_table(20_000)
    curves = classification(table, include="curves").curves
    roc = curves.roc
    assert 150 <= len(roc.fpr) <= 200
    assert (roc.fpr[0], roc.tpr[0], roc.fpr[-1], roc.tpr[-1]) == (0, 0, 1, 1)
    assert sk.auc(roc.fpr, roc.tpr) == close(
        sk.roc_auc_score(table["actual"], table["score"]), 1e-3
    )
    observed, mean = calibration.calibration_curve(table["actual"], table["score"], n_bins=10)
    assert [each.observed_rate for each in curves.calibration] == close(observed.tolist())
    assert [each.mean_probability for each in curves.calibration] == close(mean.tolist())


def test_lift_and_best_thresholds_against_brute_force():
    table = binary_table(200)
    actual, score = table["actual"], table["score"]
    curves = classification(table, include="curves", cost_fp=1, cost_fn=4).curves
    tenths = np.argsort(-score).reshape(10, 20)
    assert [each.positive_rate for each in curves.lift] == close(
        actual[tenths].mean(axis=1).tolist()
    )
    assert [each.min_score for each in curves.lift] == score[tenths].min(axis=1).tolist()
    assert curves.lift[0].lift == close(actual[tenths[0]].mean() / actual.mean())
    called = score >= score[:, None]
    tp, fp, fn = (called @ actual), (called @ (1 - actual)), (~called @ actual)
    f1, youden = 2 * tp / (2 * tp + fp + fn), tp / actual.sum() - fp / (1 - actual).sum()
    best = curves.best_thresholds
    assert (best["f1"].threshold, best["f1"].value) == close((score[f1.argmax()], f1.max()))
    assert best["youden"].value == close(youden.max())
    assert best["cost"].value == close((fp + 4 * fn).min() / 200)


def test_tied_scores_have_no_lift():
    curves = classification(actual=[1] * 5 + [0] * 15, score=[0.5] * 20, include="curves").curves
    assert [each.lift for each in curves.lift] == close([1] * 10)


def test_residual_spread():
    predicted, errors = np.random.default_rng(0).normal(size=(2, 600))
    spread = regression(
        actual=predicted + errors, predicted=predicted, include="curves"
    ).curves.residuals
    assert spread.quantiles["p95"] == close(np.quantile(errors, 0.95, method="inverted_cdf"))
    assert spread.support == np.histogram(predicted + errors - predicted, spread.edges)[0].tolist()
    lowest = np.argsort(predicted)[:30]
    assert spread.by_predicted[0].mean_actual == close((predicted + errors)[lowest].mean())
