"""The change and the expected values in reports, gauges, tables and stored summaries."""

import json
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import scorecards
from tests.monitoring.tables import WEEKLY, weeks, without
from tests.monitoring.test_expected import agrees, oracle
from tests.reports.test_prometheus import series

STORED = Path(__file__).parents[1] / "stored"
EARLIER, NOW = weeks(0, 5), weeks(5, 2, links=[1, 0], days=11)


@cache
def card():
    return scorecards.classification(NOW, reference=EARLIER, tags={"model": "m"}, **WEEKLY)


def test_the_latest_window_has_gauges_that_no_label_names():
    gauges, latest = series(card()), card().windows[-1]
    assert gauges["scorecard_latest_change_high", "f1", "m"] == latest.change.intervals["f1"].high
    assert gauges["scorecard_latest_expected", "f1", "m"] == latest.expected["f1"]
    assert gauges["scorecard_latest_decay", "f1", "m"] == latest.change.decay["f1"]
    assert gauges["scorecard_reference_metric", "f1", "m"] == card().reference.metrics["f1"]
    assert (gauges["scorecard_latest_rows", "m"], gauges["scorecard_latest_partial", "m"]) == (
        400,
        1,
    )
    end = datetime(2026, 2, 23, tzinfo=UTC).timestamp()
    assert gauges["scorecard_latest_end_timestamp_seconds", "m"] == end


def test_tables_hold_the_change():
    latest, flat = card().windows[-1], card().flat()
    row = card().to_frame().filter(group=latest.start, metric="f1").row(0, named=True)
    assert row["change_low"] == flat["latest.change.f1.low"] == latest.change.intervals["f1"].low
    assert row["expected"] == flat["latest.expected.f1"] == latest.expected["f1"]
    of_reference = card().to_frame().filter(group="reference", metric="f1")["value"].item()
    assert of_reference == flat["reference.f1"] == card().reference.metrics["f1"]


@pytest.mark.parametrize("form", ["html", "markdown", "text"])
def test_a_report_says_what_changed_and_what_expected_cannot_see(form):
    report = " ".join(scorecards.render(card(), form).split())
    for words in ("Latest window, 2026-02-16", "partial", "worse", "cannot see decay", "Realised"):
        assert words in report
    assert ("grey band" in report) == (form == "html")


def test_a_report_with_no_labels_leads_with_the_expected_values():
    found = scorecards.classification(without(NOW, "actual"), reference=EARLIER, **WEEKLY)
    report = scorecards.render(found, "html")
    assert f"{found.expected['roc_auc']:.3f}" in report
    assert "expected roc_auc" in report
    assert "Realised" not in report


def test_stored_scores_and_extents_still_open():
    stored = json.loads((STORED / "unlabelled_summary_2.json").read_text())
    found = scorecards.merge(
        [stored["summary"]], reference=EARLIER | {"predicted": EARLIER["actual"]}
    )
    rows = {name: np.array(column) for name, column in stored["rows"].items()}
    agrees(found.expected, oracle(rows, EARLIER, rows["predicted"] == 1))
    assert [each.partial for each in found.windows] == [False, True]
