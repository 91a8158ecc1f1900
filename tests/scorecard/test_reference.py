"""Real data against scikit-learn and R, and the edge cases on which other tools go wrong."""

import json
from functools import reduce
from pathlib import Path

import httpx
import pytest

import scorecards
from tests.reference import expected, shared_file
from tests.scorecard.samples import close

CASES = json.loads((Path(__file__).parents[1] / "edge_cases.json").read_text())
BINARY = [
    (file, column)
    for file, columns in {
        "titanic.csv": ["score_logit", "score_forest"],
        "asah.csv": ["s100b", "ndka", "wfns"],
        "german_credit.csv": ["score_bad"],
    }.items()
    for column in columns
]


@pytest.mark.parametrize(
    "case",
    [case for case in CASES if case["route"] in ("/v1/regression", "/v1/classification")],
    ids=lambda case: case["id"],
)
def test_edge_case(case, server_url):
    response = httpx.post(server_url + case["route"], json=case["request"])
    assert response.status_code == (422 if "refuse" in case else 200)
    assert case.get("refuse", "") in response.text
    for path, value in case.get("expect", {}).items():
        found = reduce(dict.__getitem__, path.split("."), response.json())
        assert found == close(value, margin=0)


def classify(file, **options):
    reference = expected(file)
    table = shared_file(f"data/{file}")
    return scorecards.classification(
        table, actual=reference["target"], positive_label=reference["positive"], **options
    )


def assert_equals_reference(scores, reference):
    shared = reference.keys() & scores.metrics.keys()
    assert {name: scores.metrics[name] for name in shared} == close(
        {n: reference[n] for n in shared}
    )
    assert len(shared) >= 3
    auc, delong = scores.intervals["roc_auc"], reference["delong"]
    assert (auc.low, auc.high) == close((delong["ci95_low"], delong["ci95_high"]))
    if wilson := reference.get("accuracy_wilson95"):
        accuracy = scores.intervals["accuracy"]
        assert (accuracy.low, accuracy.high) == close((wilson["low"], wilson["high"]))


def assert_equals_paired_delong(comparison, reference):
    interval = comparison.intervals["roc_auc"]
    assert (interval.low, interval.high, comparison.p_values["roc_auc"]) == close(
        (reference["diff_ci95_low"], reference["diff_ci95_high"], reference["p"])
    )


@pytest.mark.parametrize(("file", "column"), BINARY)
def test_binary_metrics_and_intervals(file, column):
    assert_equals_reference(classify(file, score=column), expected(file)["scores"][column])


def test_titanic_comparison_in_all_and_by_sex():
    reference = expected("titanic.csv")
    card = classify("titanic.csv", score="score_logit", baseline_score="score_forest", by="sex")
    assert [segment.where for segment in card.segments] == [{"sex": "female"}, {"sex": "male"}]
    references = [reference, *reference["by_sex"].values()]
    for scores, own in zip([card, *card.segments], references, strict=True):
        assert_equals_reference(scores, own["scores"]["score_logit"])
        assert_equals_paired_delong(scores.comparison, own["delong_paired"][0])
        assert scores.comparison.p_values["accuracy"] == close(own["mcnemar"]["p_exact"])


def test_paired_delong_with_ties():
    for pair in expected("asah.csv")["delong_paired"]:
        card = classify("asah.csv", score=pair["a"], baseline_score=pair["b"])
        assert_equals_paired_delong(card.comparison, pair)


def test_house_prices_and_paired_t():
    reference = expected("house_prices.csv")
    card = scorecards.regression(
        shared_file("data/house_prices.csv"),
        actual="price",
        predicted="pred_linear",
        baseline_predicted="pred_forest",
    )
    for values, model in ((card.metrics, "pred_linear"), (card.comparison.baseline, "pred_forest")):
        own = reference["models"][model]
        assert {name: values[name] for name in own} == close(own)
    for name, loss in (("mse", "squared_error"), ("mae", "absolute_error")):
        interval, own = card.comparison.intervals[name], reference["paired_t"][loss]
        assert (interval.low, interval.high, card.comparison.p_values[name]) == close(
            (own["ci95_low"], own["ci95_high"], own["p"])
        )


def test_wine():
    reference, table = expected("wine.csv"), shared_file("data/wine.csv")
    card = scorecards.classification(table, probabilities="p_", require="roc_auc_ovo > 0")
    renamed = {
        "auc_ovr_macro": "roc_auc",
        "auc_ovr_weighted": "roc_auc_weighted",
        "auc_hand_till": "roc_auc_ovo",
    }
    values = {renamed.get(k, k): v for k, v in reference.items() if isinstance(v, float)}
    assert {name: card.metrics[name] for name in values} == close(values)
    assert card.confusion.labels == reference["labels"]
    assert card.confusion.matrix == reference["confusion_matrix"]
    for each in card.classes:
        found = each.metrics | {"support": each.support, "auc": each.metrics["roc_auc"]}
        own = reference["per_class"][each.label]
        assert {name: found[name] for name in own} == close(own)
