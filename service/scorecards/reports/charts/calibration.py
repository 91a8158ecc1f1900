"""The calibration curve in bins of equal weight."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from scorecards.contract.results.curves import QuantileBin
from scorecards.reports.charts.canvas import chart
from scorecards.reports.charts.palette import ACCENT, GUIDE

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@chart
def calibration_by_quantile(axes: Axes, bins: Sequence[QuantileBin]) -> None:
    """Each axis ends where its values do, so that rare outcomes fill the picture."""
    said, seen = [each.mean_probability for each in bins], [each.observed_rate for each in bins]
    ends = [(x.mean_probability, x.interval.low, x.interval.high) for x in bins if x.interval]
    if ends:
        axes.vlines(*zip(*ends, strict=True), color=ACCENT, alpha=0.4, linewidth=2)
    axes.plot([0, max(said)], [0, max(said)], color=GUIDE, linewidth=1, linestyle="--")
    axes.plot(said, seen, color=ACCENT, linewidth=1.2, marker="o", markersize=5)
    axes.set(xlabel="Predicted probability", ylabel="Observed rate")
