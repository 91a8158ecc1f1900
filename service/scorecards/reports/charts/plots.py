"""The charts of a scorecard, and of bins."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate
from typing import TYPE_CHECKING

from scorecards.contract.results.compare import Delta
from scorecards.contract.results.curves import (
    CalibrationBin,
    Decile,
    PrecisionRecallCurve,
    ResidualBand,
    ResidualSpread,
    RocCurve,
)
from scorecards.reports.charts.canvas import chart, wide_chart
from scorecards.reports.charts.palette import ACCENT, GUIDE, INK, SERIES

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Point = tuple[float, float]

_UNIT = (-0.015, 1.015)


@chart
def roc(axes: Axes, curves: Sequence[RocCurve], chosen: Point | None) -> None:
    _diagonal(axes, "False positive rate", "True positive rate (recall)")
    for curve, colour in zip(curves, SERIES, strict=False):
        axes.plot(curve.fpr, curve.tpr, color=colour)
    _mark(axes, chosen)


@chart
def precision_recall(
    axes: Axes, curves: Sequence[PrecisionRecallCurve], chosen: Point | None, chance: float | None
) -> None:
    axes.set(xlim=_UNIT, ylim=_UNIT, xlabel="Recall", ylabel="Precision")
    _level(axes, chance)
    for curve, colour in zip(curves, SERIES, strict=False):
        # Each precision holds back to the recall before it, as in average precision.
        precision = [*curve.precision[:1], *curve.precision]
        axes.step([0, *curve.recall][: len(precision)], precision, where="pre", color=colour)
    _mark(axes, chosen)


@chart
def calibration(axes: Axes, bins: Sequence[CalibrationBin]) -> None:
    _diagonal(axes, "Predicted probability", "Observed rate")
    said, seen = [each.mean_probability for each in bins], [each.observed_rate for each in bins]
    largest = max(each.support for each in bins)
    areas = [25 + 115 * (each.support / largest) for each in bins]
    axes.plot(said, seen, color=ACCENT, linewidth=1.2)
    axes.scatter(said, seen, s=areas, color=ACCENT, edgecolors="white", zorder=3, clip_on=False)


@chart
def lift(axes: Axes, deciles: Sequence[Decile]) -> None:
    places = [each.decile for each in deciles]
    axes.bar(places, [each.lift for each in deciles], color=ACCENT, alpha=0.75, width=0.7)
    axes.set(xticks=places, xlabel="Tenth of the rows, highest scores first", ylabel="Lift")
    axes.grid(False, axis="x")
    _level(axes, 1)


@chart
def error_histogram(axes: Axes, spread: ResidualSpread) -> None:
    total = sum(spread.support)
    shares = [support / total for support in spread.support]
    axes.stairs(shares, spread.edges, fill=True, color=ACCENT, alpha=0.75)
    axes.axvline(0, color=INK, linewidth=1, linestyle="--")
    axes.set(xlabel="Error (actual − predicted)", ylabel="Share of rows")
    axes.yaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")


@chart
def error_bands(axes: Axes, bands: Sequence[ResidualBand]) -> None:
    predicted = [band.mean_predicted for band in bands]
    _band(axes, predicted, [band.p05 for band in bands], [band.p95 for band in bands])
    _band(axes, predicted, [band.p25 for band in bands], [band.p75 for band in bands])
    axes.plot(predicted, [band.p50 for band in bands], color=ACCENT, marker="o", markersize=4)
    axes.set(xlabel="Predicted value", ylabel="Error")
    _level(axes, 0)


@chart
def weight_of_evidence(axes: Axes, woes: Sequence[float], rows: Sequence[int]) -> None:
    widths = [each / sum(rows) for each in rows]
    middles = [end - width / 2 for end, width in zip(accumulate(widths), widths, strict=True)]
    colours = [SERIES[woe < 0] for woe in woes]
    axes.bar(middles, woes, widths, color=colours, alpha=0.75, edgecolor="white")
    axes.set_xticks(middles, [str(place + 1) for place in range(len(woes))])
    axes.set(xlim=(0, 1), xlabel="Bin", ylabel="Weight of evidence")
    axes.grid(False, axis="x")
    _level(axes, 0)


@wide_chart
def differences(axes: Axes, deltas: Sequence[Delta], tied: Sequence[bool]) -> None:
    for place, (delta, is_tied) in enumerate(zip(deltas, tied, strict=True), 1):
        colour = ACCENT if is_tied else GUIDE
        if delta.low is not None and delta.high is not None:
            axes.plot([place, place], [delta.low, delta.high], color=colour)
        axes.plot(place, delta.value or 0, marker="o", ms=8, color=colour)
    _level(axes, 0)
    axes.set(xticks=range(1, len(deltas) + 1), xlim=(0.5, len(deltas) + 0.5), xlabel="Model")
    axes.grid(False, axis="x")


def _diagonal(axes: Axes, across: str, up: str) -> None:
    axes.set(xlim=_UNIT, ylim=_UNIT, xlabel=across, ylabel=up)
    axes.plot([0, 1], [0, 1], color=GUIDE, linewidth=1, linestyle="--")


def _level(axes: Axes, value: float | None) -> None:
    if value is not None:
        axes.axhline(value, color=GUIDE, linewidth=1, linestyle="--")


def _band(axes: Axes, at: Sequence[float], low: Sequence[float], high: Sequence[float]) -> None:
    axes.fill_between(at, low, high, color=ACCENT, alpha=0.15, linewidth=0)


def _mark(axes: Axes, point: Point | None) -> None:
    if point:
        axes.plot(*point, marker="o", ms=9, color=INK, markeredgecolor="white", clip_on=False)
