import math

from prometheus_client.parser import text_string_to_metric_families

import scorecards
from scorecards import reports
from tests.reports import samples


def series(result):
    """{(name, *label values, by label name): value}, once it is seen to suit a Pushgateway."""
    families = list(text_string_to_metric_families(reports.render(result, "prometheus")))
    found = [sample for family in families for sample in family.samples]
    keyed = {(s.name, *(value for _, value in sorted(s.labels.items()))): s.value for s in found}
    assert {family.type for family in families} == {"gauge"}
    assert len(keyed) == len(found)
    assert not [s for s in found if s.timestamp or {"job", "instance"} & s.labels.keys()]
    return keyed


def test_a_scorecard_as_gauges():
    card = scorecards.classification(
        actual=[1, 0, 1, 0], score=[0.4, 0.3, 0.2, 0.1], require=["accuracy > 0.9"] * 2
    )
    gauges = series(card)
    assert (gauges["scorecard_rows",], gauges["scorecard_omitted_groups",]) == (4, 0)
    assert gauges["scorecard_metric", "roc_auc"] == 0.75
    assert gauges["scorecard_metric_low", "accuracy"] == card.intervals["accuracy"].low
    assert math.isnan(gauges["scorecard_metric", "precision"])
    assert (gauges["scorecard_verdict", "fail"], gauges["scorecard_verdict", "pass"]) == (1, 0)
    assert gauges["scorecard_check", "accuracy > 0.9", "fail"] == 1


def test_segments_windows_and_deltas_have_names_of_their_own():
    card = samples.churn()
    gauges, window, segment = series(card), card.windows[0], card.segments[0]
    assert gauges["scorecard_delta", "roc_auc"] == card.comparison.delta["roc_auc"]
    assert gauges["scorecard_window_metric", "f1", window.start] == window.metrics["f1"]
    assert gauges["scorecard_segment_rows", "plan", segment.where["plan"]] == segment.rows


def test_segments_that_are_spelled_alike_stay_apart():
    table = {"a": ["x*y", "x", None], "b": ["z", "y*z", "z"], "actual": [1, 2, 3]}
    gauges = series(scorecards.regression(table, predicted="actual", by=["a*b"]))
    values = {key[2] for key in gauges if key[0] == "scorecard_segment_rows"}
    assert values == {"x\\*y*z", "x*y\\*z", "*z"}


def test_awkward_labels_come_back_whole():
    gauges = series(samples.awkward("classification"))
    assert {gauges["scorecard_class_support", label] for label in samples.AWKWARD} == {50}


def test_drift_as_gauges():
    drift = samples.awkward("drift")
    gauges = series(drift)
    assert gauges["scorecard_drift_detected",] == 0
    assert not gauges.keys() & series(samples.diabetes()).keys()  # One push may hold both.
    assert [gauges["scorecard_drift_column_psi", each.column] for each in drift.columns] == [
        each.psi for each in drift.columns
    ]
