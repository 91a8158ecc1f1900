"""Inputs that lie close to the ones that are refused or misread."""

import pytest

import scorecards


@pytest.mark.parametrize("option", [{"time": "at", "window": "1d"}, {"by": "at"}], ids=str)
def test_a_day_without_predictions_passes_no_check_though_both_tables_have_the_day(option):
    days = ["2026-01-01"] * 100 + ["2026-01-02"] * 100
    truth = {"id": [*range(200)], "actual": [1] * 200, "at": days, "predicted": [1] * 200}
    predictions = {name: truth[name][:100] for name in ("id", "at", "predicted")}
    options = {"id": "id", "missing": "drop", "require": "each.accuracy >= 0.9", **option}
    card = scorecards.classification(predictions, actual_table=truth, **options)
    assert (card.rows, card.dropped, card.verdict) == (100, {"predicted": 100}, "inconclusive")


def test_years_in_any_order_are_names(tmp_path):
    (path := tmp_path / "years.csv").write_text("region,2026,2025\nn,1,2\ns,3,4\n")
    assert [x.column for x in scorecards.profile(path).profile.columns] == [
        "region",
        "2026",
        "2025",
    ]


def test_the_remedy_for_columns_that_name_no_class_works():
    table = {"actual": ["yes", "no"], "p0": [0.1, 0.8], "p1": [0.9, 0.2]}
    with pytest.raises(scorecards.InputError, match="as a list of them, and labels"):
        scorecards.classification(table, probabilities="p")
    card = scorecards.classification(table, probabilities=["p0", "p1"], labels=["no", "yes"])
    assert card.metrics["roc_auc"] == 1
