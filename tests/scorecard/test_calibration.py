"""Calibration where the outcome is rare."""

import numpy as np
import pytest
from scipy import special, stats
from sklearn.calibration import calibration_curve

import scorecards
from tests.scorecard.samples import binary_table, close

RATIO, SLOPE = "observed_over_expected", "calibration_slope"


def rare(rows=20_000):
    random = np.random.default_rng(0)
    risk = special.expit(random.normal(-5.8, 1, rows))
    return {"actual": random.random(rows) < risk, "score": risk}


def test_scores_five_times_too_high_pass_ece_and_fail_the_ratio():
    table = rare()
    checks = ["ece <= 0.05", f"{RATIO}.high >= 0.8"]
    card = scorecards.classification(table, score=5 * table["score"], require=checks)
    assert [check.status for check in card.checks] == ["pass", "fail"]
    assert card.intervals[RATIO].low < 0.2 < card.intervals[RATIO].high


@pytest.mark.parametrize("events", [0, 3, 400])
def test_a_constant_score_gives_wilson_s_interval_over_that_score(events):
    card = scorecards.classification(actual=np.arange(1000) < events, score=[0.002] * 1000)
    low, high = stats.binomtest(events, 1000).proportion_ci(method="wilson")
    found = card.intervals[RATIO]
    assert (found.low, found.high) == pytest.approx((low / 0.002, high / 0.002))


def test_the_ratio_s_error_is_that_of_the_delta_method():
    table = binary_table(20_000)
    y, p, old, w = (table[name] for name in ("actual", "score", "old", "w"))
    card = scorecards.classification(table, weight="w", baseline_score="old")
    ours, theirs = (w * (y - w @ y / (w @ x) * x) / (w @ x) for x in (p, old))
    cases = [(card.intervals[RATIO], ours), (card.comparison.intervals[RATIO], ours - theirs)]
    for interval, influences in cases:
        assert interval.high - interval.low == close(3.92 * np.linalg.norm(influences), 0.01)


def test_the_slope_and_its_error_are_statsmodels_s():
    """From statsmodels' GLM with the binomial family, and cov_type="HC0"."""
    card = scorecards.classification(binary_table(2000), metrics=SLOPE)
    assert card.metrics[SLOPE] == close(1.4727974400367139)
    found = card.intervals[SLOPE]
    assert found.high - found.low == close(3.92 * 0.067585, 0.01)


def test_the_slope_runs_only_when_named_and_not_on_summaries():
    card = scorecards.classification(binary_table(200), include="summary")
    assert SLOPE not in card.metrics
    merged = scorecards.merge([card], require=f"{SLOPE} > 0")
    assert (merged.verdict, merged.metrics[SLOPE]) == ("inconclusive", None)
    assert "needs the rows" in merged.undefined[SLOPE]


@pytest.mark.parametrize("metric", [RATIO, SLOPE])
def test_copies_in_a_cluster_add_no_evidence(metric):
    table, options = binary_table(500), {"metrics": metric, "baseline_score": "old"}
    copied = {name: each.repeat(9) for name, each in table.items()}
    alone = scorecards.classification(table, **options)
    card = scorecards.classification(copied, cluster=np.arange(4500) // 9, **options)
    for found, expected in ((card, alone), (card.comparison, alone.comparison)):
        a, b = found.intervals[metric], expected.intervals[metric]
        assert a.high - a.low == close(b.high - b.low, 0.03)


@pytest.mark.parametrize("merged", [False, True])
def test_the_curve_by_quantile_is_scikit_learn_s(merged):
    table = rare(5000)
    card = scorecards.classification(table, include=["curves", "summary"])
    curves = (scorecards.merge([card], include="curves") if merged else card).curves
    seen, said = calibration_curve(table["actual"], table["score"], n_bins=10, strategy="quantile")
    bins = curves.calibration_by_quantile
    assert [each.support for each in bins] == [500] * 10
    assert [each.mean_probability for each in bins] == close(said.tolist())
    assert [each.observed_rate for each in bins] == close(seen.tolist())
    for each, rate in zip(bins, seen, strict=True):
        expected = stats.binomtest(round(500 * rate), 500).proportion_ci(method="wilson")
        assert (each.interval.low, each.interval.high) == pytest.approx(tuple(expected))


def test_bins_go_by_weight_and_keep_equal_scores_together():
    options = {"score": [0.1, 0.1, 0.2, 0.3, 0.4], "weight": [40, 40, 10, 5, 5]}
    card = scorecards.classification(actual=[0, 1, 0, 1, 1], include="curves", **options)
    found = [
        (x.low, x.high, x.support, x.observed_rate) for x in card.curves.calibration_by_quantile
    ]
    assert found == [(0.1, 0.1, 80, 0.5), (0.2, 0.2, 10, 0), (0.3, 0.4, 10, 1)]
    assert "Predicted and observed by tenth" in scorecards.render(card, "html")


def test_the_bins_allow_for_clusters():
    table = binary_table(1000)
    copied = {name: each.repeat(9) for name, each in table.items()}
    alone = scorecards.classification(table, include="curves").curves
    curves = scorecards.classification(
        copied, cluster=np.arange(9000) // 9, include="curves"
    ).curves
    for a, b in zip(curves.calibration_by_quantile, alone.calibration_by_quantile, strict=True):
        assert a.observed_rate == close(b.observed_rate)
        assert a.interval.high - a.interval.low == close(b.interval.high - b.interval.low, 0.1)


def test_mean_score_has_student_s_interval():
    table = binary_table(200)
    expected = stats.ttest_1samp(table["score"], 0).confidence_interval()
    card = scorecards.classification(table, include="summary")
    for found in (x.intervals["mean_score"] for x in (card, scorecards.merge([card]))):
        assert (found.low, found.high) == close(tuple(expected))
    copies = {name: np.repeat(column, 3) for name, column in table.items()}
    found = scorecards.classification(copies, cluster="score").intervals["mean_score"]
    assert found.high - found.low == close(expected.high - expected.low, 0.01)
