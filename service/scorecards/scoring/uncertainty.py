"""Gives each metric of one model the interval that its declaration names."""

import math
from collections.abc import Iterable, Mapping

from scorecards.contract.results.scorecard import Bounds, Interval
from scorecards.metrics.metric import Method, Metric, Range, unchanged
from scorecards.scoring.intervals.areas import mean_area
from scorecards.scoring.intervals.bootstrap import Draws, bootstrapped
from scorecards.scoring.intervals.cells import Cells
from scorecards.scoring.intervals.estimate import Estimate, with_unseen_rows
from scorecards.scoring.intervals.means import of_means
from scorecards.scoring.intervals.proportions import wilson
from scorecards.scoring.plan import Plan
from scorecards.scoring.values import Values
from scorecards.statistics.evidence import Evidence


def leaders(metrics: Iterable[Metric]) -> list[Metric]:
    """The metrics whose intervals are computed. The others follow one of these."""
    by_name = {metric.name: metric for metric in metrics}
    followed = {m.follows[0].name: m.follows[0] for m in by_name.values() if m.follows}
    return [metric for metric in (followed | by_name).values() if not metric.follows]


def intervals(
    plan: Plan, evidence: Evidence, values: Values, resamples: Mapping[str, Draws]
) -> dict[str, Interval]:
    """`values` has those of the plan's metrics and of their leaders."""
    defined = {m: v for m in leaders(plan.metrics) if (v := values.by_name[m.name]) is not None}
    estimates = {
        metric.name: _estimate(metric, value, evidence, resamples, plan.alpha)
        for metric, value in defined.items()
    }
    if averaged := {m: v for m, v in defined.items() if m.interval in (Method.T, Method.DELTA)}:
        estimates |= of_means(averaged, evidence.means, plan.alpha)
    if of_cells := {m: value for m, value in defined.items() if m.interval is Method.CELLS}:
        estimates |= _from_cells(of_cells, evidence, plan)
    found = {}
    for metric in plan.metrics:
        leader, rising = metric.follows or (metric, unchanged)
        estimate, value = estimates.get(leader.name), values.by_name[metric.name]
        if estimate and value is not None and estimate.low < estimate.high:
            low, high = rising(leader.clip(estimate.low)), rising(leader.clip(estimate.high))
            estimate = Estimate(low, high, estimate.method)
            if interval := finished(estimate, value, metric.range, values.bounds.get(metric.name)):
                found[metric.name] = interval
    return found


def _estimate(
    metric: Metric, value: float, evidence: Evidence, resamples: Mapping[str, Draws], alpha: float
) -> Estimate | None:
    statistic = metric.statistic(evidence)
    match metric.interval:
        case Method.WILSON:
            return wilson(metric.share(statistic), metric.share(statistic.squared), alpha)
        case Method.DELONG:
            return mean_area(metric, statistic, alpha)
        case Method.BOOTSTRAP if metric.name in resamples:
            return bootstrapped(metric, value, resamples[metric.name], evidence, alpha)
    return None


def _from_cells(
    values: dict[Metric, float], evidence: Evidence, plan: Plan
) -> dict[str, Estimate | None]:
    assert evidence.confusion
    estimates = Cells.of(evidence.confusion).estimates(values, plan.alpha, plan.seed)
    for metric, value in values.items():
        # An average of classes that are all undefined is 0 in every resample.
        if (flat := estimates[metric.name]) and flat.low == flat.high:
            estimates[metric.name] = with_unseen_rows(
                flat, metric, value, evidence.rows, plan.alpha
            )
    return estimates


def finished(
    estimate: Estimate, value: float, within: Range, bounds: Bounds | None = None
) -> Interval | None:
    """It holds the value and any bounds, and stays in range; with no finite width there is none."""
    low, high = min(estimate.low, value), max(estimate.high, value)
    if bounds:
        low, high = low - (value - bounds.low), high + (bounds.high - value)
    low, high = max(low, within[0]) + 0.0, min(high, within[1]) + 0.0
    if not (math.isfinite(low) and math.isfinite(high) and low < high):
        return None
    return Interval(low=low, high=high, method=estimate.method)
