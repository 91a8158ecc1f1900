"""Warnings that the intervals themselves may be too narrow."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy import special

from scorecards.contract.results.base import Notice
from scorecards.metrics.metric import Method, Metric
from scorecards.scoring.plan import Plan
from scorecards.scoring.task import MODEL
from scorecards.scoring.values import Values
from scorecards.statistics.moments import Means
from scorecards.uncertainty.estimator import Design, Estimator
from scorecards.uncertainty.intervals import estimators, leaders
from scorecards.uncertainty.means import MeanEstimator
from scorecards.uncertainty.units import Units

# The skewness of the mean, which spoils the interval, and that of the rows, which is 2.8 for the
# squares of normal errors. The first alone would cry wolf at any few dozen rows, and the second at
# any rare class.
_SKEWED_MEAN, _SKEWED_ROWS = 0.22, 5.0
# Relative errors are wild wherever an actual value is near 0, so they are watched only if named.
_ALWAYS_WATCHED = ("mse", "rmse", "log_loss", "pinball", "deviance", "mean")
_FALSE_ALARMS = 0.02
_LEAST_DESIGN_EFFECT = 2


def interval_warnings(whole: Design | None, plan: Plan) -> Iterator[Notice]:
    if whole is None:
        return
    yield from _heavy_tails(whole, plan)
    if whole.units is None:
        yield from _dependent_rows(whole, plan)
    elif len(whole.units.groups.owner) < 2:
        alike = "have the same time" if whole.units.serial else "are of one cluster"
        message = f"All the rows {alike}, so there are no intervals: those take two or more."
        yield Notice(code="one_cluster", message=message)


def _estimators(design: Design, metrics: list[Metric]) -> list[Estimator]:
    own = leaders(metrics)
    numbers = Values.of(own, design.sample.statistics[MODEL], 1, {}).numbers
    values = {metric.name: row[None] for metric, row in zip(own, numbers, strict=True)}
    return estimators(design, (MODEL,), own, values)


def _heavy_tails(whole: Design, plan: Plan) -> Iterator[Notice]:
    watched = [m for m in plan.metrics if m.steadier and m.name in (*_ALWAYS_WATCHED, *plan.named)]
    read = {m.source.statistic: m.source.read(whole.sample.statistics[MODEL]) for m in watched}
    moments = [each.moments for each in read.values() if isinstance(each, Means)]
    if not moments:
        return
    bar = max(_SKEWED_MEAN, _SKEWED_ROWS / float(np.sqrt(moments[0].size[0])))
    if not any((np.abs(each.skewness) > bar).any() for each in moments):
        return
    # A loss has only an upper tail.
    signed = any(metric.range[0] < 0 for metric in watched)
    skewed = {
        metric.name
        for estimator in _estimators(whole, watched)
        if isinstance(estimator, MeanEstimator)
        for metric, [skewness] in zip(estimator.metrics, estimator.skewness_by_rows, strict=True)
        if (abs(skewness) if signed else skewness) > bar
    }
    if found := [m for m in watched if (m.follows[0] if m.follows else m).name in skewed]:
        names = " and ".join(metric.name for metric in found)
        steadier = next((m.steadier for m in found if m.steadier not in skewed), "median_ae")
        what, side = ("values", "outside") if signed else ("errors", "above")
        message = (
            f"A handful of rows carry much of {names}. Rarer and larger {what} may not have shown "
            f"yet, so the truth may lie {side} the interval. {steadier} is steadier."
        )
        yield Notice(code="heavy_tails", message=message)


def _dependent_rows(whole: Design, plan: Plan) -> Iterator[Notice]:
    data = whole.sample.data
    metrics = [m for m in plan.metrics if m.interval and m.interval is not Method.BOOTSTRAP]
    if data is None or data.time is None or not metrics:
        return
    in_time = replace(whole, units=Units.of_time(data.time, data.weights, data.groups))
    found = [estimator.dependence for estimator in _estimators(in_time, metrics)]
    if not found:
        return
    effects, degrees = np.concatenate([[each.design_effect, each.degrees] for each in found], 1)
    # On independent rows it is χ² over its degrees. Bonferroni allows for the many metrics.
    p_values = special.chdtrc(degrees, degrees * effects) * len(effects)
    visible = effects[(p_values < _FALSE_ALARMS) & (effects >= _LEAST_DESIGN_EFFECT)]
    if len(visible):
        times = np.sqrt(visible.max())
        message = (
            "Rows that are near in time are alike, so the intervals are up to about "
            f"{times:.{int(times < 10)}f} times too narrow. Add serial=true. With summaries, "
            "which cannot, read the change from a reference that has windows: it allows for this."
        )
        yield Notice(code="dependent_rows", message=message)
