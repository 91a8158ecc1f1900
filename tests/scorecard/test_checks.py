"""Checks of one class, of one segment, and of the rows themselves."""

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics as sk

import scorecards
from tests.scorecard.samples import binary_table

LABELS = ["fraud", "ok", "a [b].c"]


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(0)
    codes = random.integers(3, size=900)
    odds = np.exp(random.normal(size=(2, 900, 3)) + 1.5 * np.eye(3)[codes])
    ours, theirs = odds / odds.sum(axis=2, keepdims=True)
    return {
        "actual": np.array(LABELS)[codes],
        **{f"p_{label}": ours[:, code] for code, label in enumerate(LABELS)},
        "guess": np.array(LABELS)[ours.argmax(axis=1)],
        "old": np.array(LABELS)[theirs.argmax(axis=1)],
        "sex": random.choice(["f", "m"], 900),
        "deck": random.integers(1, 3, 900),
        "age": random.uniform(0, 90, 900).round(1),
        "shop": random.integers(40, size=900),
        "w": random.uniform(0.5, 2, 900),
    }


def reads(run, subject, value):
    """The figure that a check reads is within 10⁻⁹ of the value."""
    checks = [f"{subject} {op} {value + step:.15f}" for op in "<>" for step in (-1e-9, 1e-9)]
    statuses = [check.status for check in run(require=checks).checks]
    assert statuses == ["fail", "pass", "pass", "fail"]


def scoring(table, **options):
    return lambda **more: scorecards.classification(table, **options, **more)


def merging(table, **options):
    halves = [{name: x[half::2] for name, x in table.items()} for half in (0, 1)]
    cards = [scorecards.classification(x, include="summary", **options) for x in halves]
    return lambda **more: scorecards.merge(cards, **more)


@pytest.mark.parametrize("way", [scoring, merging])
@pytest.mark.parametrize("label", LABELS)
def test_a_class_is_scored_against_the_rest(table, way, label):
    run = way(table, probabilities="p_", weight="w", by="sex")
    truth, said, w = table["actual"] == label, table["guess"] == label, table["w"]
    reads(run, f"recall[{label}]", sk.recall_score(truth, said, sample_weight=w))
    reads(run, f"roc_auc[{label}]", sk.roc_auc_score(truth, table[f"p_{label}"], sample_weight=w))
    f1 = [sk.f1_score(truth, said, sample_weight=w * (table["sex"] == sex)) for sex in "fm"]
    reads(run, f"[sex=f].f1[{label}]", f1[0])
    reads(run, f"gap.f1[{label}]", np.ptp(f1))
    assert run(require=f"each.f1[{label}] >= {np.mean(f1)}").checks[0].failed == [
        f"sex = {'fm'[np.argmin(f1)]}"
    ]


def test_a_class_s_interval_is_wilson_s(table):
    found = table["guess"][table["actual"] == "fraud"] == "fraud"
    expected = stats.binomtest(found.sum(), len(found)).proportion_ci(method="wilson")
    reads(scoring(table, predicted="guess"), "recall[fraud].low", expected.low)


def test_a_class_with_clusters_and_a_baseline_is_as_if_it_were_the_positive_one(table):
    run = scoring(table, predicted="guess", baseline_predicted="old", cluster="shop")
    alone = run(positive_label="ok")
    reads(run, "precision[ok].high", alone.intervals["precision"].high)
    reads(run, "delta.recall[ok].low", alone.comparison.intervals["recall"].low)
    assert "recall" not in run(require="recall[ok] > 0").metrics


@pytest.mark.parametrize("way", [scoring, merging])
def test_either_class_of_a_binary_task(way):
    table = binary_table(300)
    for label in (0, 1):
        expected = sk.precision_score(table["actual"], table["score"] >= 0.5, pos_label=label)
        reads(way(table), f"precision[{label}]", expected)


def test_a_listed_class_with_no_rows_passes_no_check():
    card = scorecards.classification(
        actual=["a", "b"], predicted=["a", "b"], labels=list("abc"), require="recall[c] >= 0"
    )
    assert card.verdict == "inconclusive"


@pytest.mark.parametrize("way", [scoring, merging])
@pytest.mark.parametrize("name", ["sex=f and deck=2", "sex = f, deck = 2.0", "Sex=f*deck=2"])
def test_a_crossed_segment(table, way, name):
    rows = (table["sex"] == "f") & (table["deck"] == 2)
    run = way(table, predicted="guess", by=["sex", "sex*deck"])
    reads(run, f"[{name}].accuracy", np.mean((table["actual"] == table["guess"])[rows]))
    reads(run, f"[{name}].rows", rows.sum())


def test_every_segment_can_be_named_as_the_answer_names_it(table):
    ages = np.where(table["deck"] == 1, np.nan, table["age"])
    run = scoring(table | {"age": ages}, predicted="guess", by="age")
    card = run(require="each.rows < 0")
    assert len(card.checks[0].failed) == 6
    for name, segment in zip(card.checks[0].failed, card.segments, strict=True):
        reads(run, f"[{name}].recall_macro", segment.metrics["recall_macro"])


def test_dropped_rows_can_be_gated_on():
    table = {
        "actual": [1.0] * 60 + [None] * 35 + [1.0] * 5 + [1.0] * 4,
        "predicted": [1.0] * 104,
        "shop": ["a"] * 60 + ["b"] * 40 + ["c"] * 4,
        "w": [0] * 10 + [1] * 94,
        "n": [2] * 60 + [1] * 44,
    }

    def run(**more):
        options = {"missing": "drop", "by": "shop", "weight": "w", "count": "n"}
        return scorecards.regression(table, **options, **more)

    reads(run, "rows", 109)
    reads(run, "dropped_share", 35 / 144)
    reads(run, "[shop=b].dropped_share", 35 / 40)
    checks = ["each.dropped_share <= 0.05", "each.rows >= 30", "[shop=b].mae < 1", "[shop=c].mae<1"]
    dropped, rows, emptied, small = run(require=checks).checks
    assert (dropped.failed, dropped.skipped) == (["shop = b"], ["shop = c"])
    assert (rows.failed, rows.skipped) == (["shop = b", "shop = c"], [])
    assert (emptied.status, small.status) == ("inconclusive", "pass")
    each, one = run(require=["each.mae < 1", "[shop=a].mae > 1"]).checks
    assert (each.undecided, emptied.undecided, small.undecided) == (["shop = b"], ["shop = b"], [])
    assert (one.failed, emptied.failed, small.failed) == (["shop = a"], [], [])


def test_an_empty_window_has_too_few_rows_and_no_dropped_share():
    options = {"actual": [1, 2], "predicted": [1, 2], "window": "1d", "min_segment_rows": 1}
    checks = ["each.rows >= 1", "each.dropped_share <= 0"]
    card = scorecards.regression(time=["2026-01-01", "2026-01-03"], require=checks, **options)
    assert [check.status for check in card.checks] == ["fail", "inconclusive"]


@pytest.mark.parametrize(
    ("check", "words"),
    [
        ("recall[Fraud] > 0.5", "names no class. There are: 'a [b].c', 'fraud', 'ok'"),
        ("[sex=x].accuracy > 0.5", "There are: 'sex = f', 'sex = m'."),
        ("[age=3].accuracy > 0.5", "There are: 'sex = f', 'sex = m', 'deck = 1'"),
        ("roc_auc[ok] > 0.5", "this class lacks"),
        ("recall > 0.5", "recall[CLASS]"),
        ("rows.low > 5", "takes only"),
        ("gap.rows > 5", "takes only"),
        ("rows[ok] > 5", "takes only"),
        ("dropped_share < 5", "write 0.05"),
        ("ratio.accuracy > 80", "write 0.8"),
        ("each.gap.accuracy < 0.1", "all the segments"),
        ("[" + "].a[" * 200 + "] > 1", "500 characters"),
    ],
)
def test_refusals(table, check, words):
    with pytest.raises(scorecards.InputError) as refused:
        scorecards.classification(table, predicted="guess", by=["sex", "deck"], require=check)
    assert refused.value.code in ("invalid_check", "unknown_metric")
    assert words in refused.value.detail


@pytest.mark.parametrize(
    ("check", "words"),
    [("mae[1] < 1", "this task has none"), ("gap.mae < 1", "in by"), ("[a=1].mae < 1", "in by")],
)
def test_refusals_with_no_classes_or_segments(check, words):
    with pytest.raises(scorecards.InputError, match=words):
        scorecards.regression(actual=[1, 2], predicted=[1, 2], require=check)


def test_columns_that_differ_only_in_case_are_told_apart():
    table = {"value": [1, 1, 0, 0], "g": list("aabb"), "G": list("bbaa")}
    checks = ["[g=a].mean >= 0.5", "[G=a].mean >= 0.5"]
    card = scorecards.mean(table, by=["g", "G"], require=checks)
    assert [check.status for check in card.checks] == ["pass", "fail"]


def test_a_class_s_check_says_that_the_baseline_has_only_labels():
    [check] = scorecards.classification(
        actual=[0, 1, 2, 0, 1, 2],
        probabilities=[[0.6, 0.2, 0.2], [0.2, 0.6, 0.2], [0.2, 0.2, 0.6]] * 2,
        labels=[0, 1, 2],
        baseline_predicted=[0, 1, 1, 0, 2, 2],
        require="delta.ks[1] > 0",
    ).checks
    assert check.status == "inconclusive"
    assert "the baseline has no score or probabilities" in check.detail
