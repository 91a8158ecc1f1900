"""A strong feature must not pass for noise because of how it is binned or spelled."""

import numpy as np
import pandas as pd
import pytest

import scorecards

ROW = np.arange(1000)


@pytest.mark.parametrize(
    ("x", "target"),
    [
        (np.where(ROW < 500, "a", "b"), ROW >= 550),
        (ROW, ROW >= 500),
        (ROW < 40, (ROW < 38) | (ROW % 10 == 9)),
    ],
    ids=["a pure category", "a perfect number", "a rare flag"],
)
def test_a_feature_that_no_bins_fit_keeps_its_p_value_and_earns_a_warning(x, target):
    table = {"x": x, "target": target}
    binned = scorecards.splits(table, bins=5)
    assert len(binned.features[0].branches) == 1
    assert binned.features[0].p_value == scorecards.splits(table).features[0].p_value < 1e-9
    assert "one_bin" in [warning.code for warning in binned.warnings]


@pytest.mark.parametrize("form", ["%d %b %Y", "%B %d, %Y", "%d%b%Y", "%a, %d %b %Y", "%Y-%m"])
def test_dates_with_named_months_are_split_in_order(form):
    days = pd.date_range("2026-01-01", periods=100).repeat(10)
    grown = scorecards.tree({"day": days.strftime(form), "target": days.month >= 3})
    assert (grown.leaves, list(grown.tree.times)) == (2, ["day"])
    assert "UTC text" in scorecards.render(grown, "sql")
