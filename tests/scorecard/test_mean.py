"""The mean of any value per row."""

import json
from pathlib import Path

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import scorecards.dask
from scorecards import InputError, mean, merge
from tests.scorecard.samples import close, ends

STORED = json.loads((Path(__file__).parents[1] / "stored" / "mean_summaries_2.json").read_text())
RANDOM = np.random.default_rng(0)
COLUMNS = {
    "passed": (RANDOM.random(400) < 0.7) * 1,
    "seconds": RANDOM.lognormal(size=400),
    "gain": -RANDOM.lognormal(size=400) * 10.0 ** RANDOM.integers(-3, 4, 400),
}
TABLE = pd.DataFrame(COLUMNS).assign(w=RANDOM.random(400), n=RANDOM.integers(1, 4, 400))
TABLE["kind"] = RANDOM.choice(["a", "b", "c"], 400)
each_column = pytest.mark.parametrize("value", COLUMNS)


def span(scores):
    return [scores.intervals["mean"].low, scores.intervals["mean"].high]


@each_column
def test_it_is_the_weighted_mean_in_every_segment(value):
    card = mean(TABLE, value=value, weight="w", count="n", by="kind")
    parts = [TABLE, *(rows for _, rows in TABLE.groupby("kind"))]
    expected = [np.average(rows[value], weights=rows.w * rows.n) for rows in parts]
    assert [each.metrics["mean"] for each in (card, *card.segments)] == close(expected)


def test_zeros_and_ones_get_wilson_s_interval_and_mcnemar_s_test():
    new, old = [1] * 30 + [0] * 10, [1] * 18 + [0] * 19 + [1] * 3
    card = mean(value=new, baseline_value=old)
    assert span(card) == close(list(stats.binomtest(30, 40).proportion_ci(method="wilson")))
    assert card.comparison.p_values["mean"] == close(stats.binomtest(12, 15).pvalue)


def test_other_values_get_student_s_t_and_its_paired_test():
    symmetric = np.arange(-20.0, 31)
    assert span(mean(value=symmetric)) == close(
        list(stats.ttest_1samp(symmetric, 0).confidence_interval())
    )
    compared = mean(TABLE, value="seconds", baseline_value="passed").comparison
    test = stats.ttest_rel(TABLE.seconds, TABLE.passed)
    assert [*span(compared), compared.p_values["mean"]] == close(
        [*test.confidence_interval(), test.pvalue]
    )


@pytest.mark.parametrize("unit", [-1, 2.0**-900, 2.0**900])
def test_sign_and_units_carry_over_to_the_interval(unit):
    plain, scaled = (span(mean(value=TABLE.seconds * each)) for each in (1, unit))
    assert sorted(end / unit for end in scaled) == close(plain)


@pytest.mark.parametrize("values", [[3], [0.1] * 50, [2, 2.5], [0] * 9, [-4] * 3])
def test_few_or_equal_values_leave_room_for_doubt(values):
    low, high = span(mean(value=values))
    assert low <= np.mean(values) < high


@pytest.mark.parametrize("value", ["passed", "seconds"])
def test_copies_in_a_cluster_add_no_certainty(value):
    copied = TABLE.loc[TABLE.index.repeat(5)].reset_index()
    once, clustered = mean(TABLE, value=value), mean(copied, value=value, cluster="index")
    assert np.ptp(span(clustered)) == pytest.approx(np.ptp(span(once)), rel=0.03)


@pytest.mark.parametrize("words", [("pass", "FAIL"), ("Yes", "no"), (True, False)])
def test_words_for_success_count_as_one(words):
    card = mean(value=[words[0], words[1], None, words[0]], missing="drop")
    assert (card.metrics["mean"], card.dropped) == (close(2 / 3), {"value": 1})


@each_column
def test_shards_and_dask_equal_the_whole(value):
    options = {"value": value, "weight": "w", "by": "kind", "title": "Night run"}
    whole = mean(TABLE, **options)
    shards = [mean(TABLE[start::3], **options, include="summary") for start in range(3)]
    on_dask = scorecards.dask.mean(dd.from_pandas(TABLE, npartitions=3), **options)
    assert on_dask.title == "Night run"
    for card in (merge(shards), on_dask):
        for ours, theirs in zip((card, *card.segments), (whole, *whole.segments), strict=True):
            assert ours.metrics == close(theirs.metrics)
            assert ends(ours.intervals) == close(ends(theirs.intervals))


def test_a_shard_of_zeros_and_ones_merges_with_other_values():
    shards = [[0, 1, 1] * 5, [2, 7, 0.5] * 5]
    merged = merge([mean(value=each, include="summary") for each in shards])
    assert span(merged) == close(span(mean(value=shards[0] + shards[1])))


@pytest.mark.parametrize("stored", STORED.values(), ids=STORED)
def test_a_stored_summary_opens(stored):
    card, rows = merge([stored["summary"]]), stored["rows"]
    assert card.metrics["mean"] == close(np.average(rows["value"], weights=rows["weight"]))
    assert (card.better, len(card.segments)) == ("lower", 2)


@pytest.mark.parametrize(("better", "kind"), [("higher", "b"), ("lower", "a")])
def test_better_says_where_the_weak_spot_is(better, kind):
    table = {"kind": ["a", "b"] * 200, "value": TABLE.seconds + [9, 0] * 200}
    [spot] = mean(table, better=better, include="weak_spots").weak_spots
    assert spot.conditions[0].value == [kind]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"value": ["good", "bad"]}, "number"),
        ({"value": [0, 1], "require": "mean >= 80"}, "write 0.8"),
        ({"value": [1, 2], "metrics": "rmse"}, "not a metric of a mean"),
        ({"value": [1, 2], "include": "curves"}, "no curves"),
        ({"value": [1, 2], "baseline_value": [1, 2], "include": "summary"}, "all the rows"),
    ],
)
def test_refusals(options, words):
    with pytest.raises(InputError, match=words):
        mean(**options)
