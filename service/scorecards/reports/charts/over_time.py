"""A metric by window, in front of the reference's band."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import ceil, isnan, nan
from typing import TYPE_CHECKING

from scorecards.contract.results.scorecard import Window
from scorecards.reports.charts.canvas import wide_chart
from scorecards.reports.charts.palette import ACCENT, BAD, GUIDE, SERIES

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_MARKERS = 60
_MOST_DATES = 8


@wide_chart
def over_time(
    axes: Axes,
    windows: Sequence[Window],
    starts: Sequence[str],
    failing: Sequence[bool],
    metric: str,
    level: float | None,
) -> None:
    """`level` is the reference's value if there is a reference, and else that of all the rows."""
    places, few = range(len(windows)), len(windows) <= _MOST_MARKERS
    values = _drawn(each.metrics.get(metric) for each in windows)
    expected = _drawn((each.expected or {}).get(metric) for each in windows)
    # As steps, so that a window between two empty ones still has its band.
    edges = [edge for place in places for edge in (place - 0.5, place + 0.5)]
    low, high = zip(
        *(_band(each, metric, level) for each in windows for _ in range(2)), strict=True
    )
    colour, strength = (GUIDE, 0.25) if windows[0].change else (ACCENT, 0.15)
    axes.fill_between(edges, low, high, color=colour, alpha=strength, linewidth=0)
    if level is not None:
        axes.axhline(level, color=GUIDE, linewidth=1, linestyle="--")
    width, size = (2, 5) if few else (1, 1.5)
    for series, style, ink in ((expected, "s:", SERIES[1]), (values, "o-", ACCENT)):
        marked = None if few else _alone(series)
        axes.plot(places, series, style, color=ink, lw=width, ms=size, markevery=marked)
    shown = (other if isnan(own) else own for own, other in zip(values, expected, strict=True))
    crossed = [value if fails else nan for value, fails in zip(shown, failing, strict=True)]
    axes.plot(places, crossed, color=BAD, linestyle="", marker="X", ms=11 if few else 5, mew=0)
    stride = ceil(len(windows) / _MOST_DATES)
    ticks = places[stride // 2 :: stride]
    axes.set_xticks(ticks, [starts[place].replace(" ", "\n") for place in ticks])
    axes.set(xlim=(edges[0], edges[-1]))
    axes.grid(False, axis="x")


def _drawn(values: Iterable[float | None]) -> list[float]:
    return [nan if value is None else value for value in values]


def _alone(values: Sequence[float]) -> list[bool]:
    """Those that no line reaches. A marker for each of the others would double the bytes."""
    gaps = [True, *map(isnan, values), True]
    return [gaps[place] and gaps[place + 2] for place in range(len(values))]


def _band(window: Window, metric: str, level: float | None) -> tuple[float, float]:
    """The window's interval; or around the reference, the values that are no clear change."""
    if not (interval := (window.change or window).intervals.get(metric)):
        return nan, nan
    if not window.change:
        return interval.low, interval.high
    value = (level or 0) + (window.change.delta[metric] or 0)
    return value - interval.high, value - interval.low
