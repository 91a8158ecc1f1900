"""The row bootstrap, for the metrics that have no cheaper interval."""

from dataclasses import dataclass

import numpy as np

from scorecards.columns import Floats, Weights
from scorecards.evaluation.intervals.estimate import (
    ENOUGH_ROWS,
    Estimate,
    difference_without_spread,
    from_draws,
    with_unseen_rows,
)
from scorecards.evaluation.plan import Plan
from scorecards.evaluation.predictions import Rows
from scorecards.metrics.metric import Metric
from scorecards.statistics.evidence import Evidence


@dataclass(frozen=True)
class Draws:
    values: Floats
    """Models × resamples."""
    strayed: Floats
    """For a distance: how far each resample of the first model lay from what was observed."""


def resample(rows: Rows, observed: Evidence, plan: Plan) -> dict[str, Draws]:
    """Each bootstrapped metric's draws. Both models get the same resamples."""
    random = np.random.default_rng(plan.seed)
    models = [rows.model] if rows.baseline is None else [rows.model, rows.baseline]
    blank = np.full((len(models), plan.resamples), np.nan)
    found = {metric.name: Draws(blank.copy(), blank[0].copy()) for metric in plan.bootstrapped}
    for draw in range(plan.resamples):
        counts = _redrawn_counts(rows.weights, random)
        drawn = np.flatnonzero(counts)
        weights = Weights(len(counts), rows.weights.weight, counts)[drawn]
        for place, model in enumerate(models):
            is_ours = place == 0
            metrics = [m for m in plan.bootstrapped if is_ours or m.name not in plan.incomparable]
            evidence = model[drawn].evidence(weights, {m.source.statistic for m in metrics})
            for metric in metrics:
                if (statistic := metric.statistic(evidence)) is None:
                    continue
                found[metric.name].values[place, draw] = metric.of(statistic)
                if metric.distance and is_ours:
                    strayed = metric.distance(metric.statistic(observed), statistic)
                    found[metric.name].strayed[draw] = strayed
    return found


def _redrawn_counts(weights: Weights, random: np.random.Generator) -> Floats:
    if weights.count is None:
        counts = np.bincount(random.integers(weights.size, size=weights.size), None, weights.size)
    else:
        counts = random.multinomial(weights.rows, weights.count / weights.rows)
    return counts.astype(np.float64)


def bootstrapped(
    metric: Metric, value: float, draws: Draws, evidence: Evidence, alpha: float
) -> Estimate | None:
    estimate = from_draws(value, draws.values[0], alpha, "bootstrap")
    # Noise lengthens a distance, and resampling does so again, so percentiles start too high.
    if estimate and (noise := from_draws(value, draws.strayed, alpha, "bootstrap")):
        estimate = estimate._replace(low=value - noise.high)
    # No resample of a perfect ranking has a mistake, so room is left for rows not yet seen.
    return estimate and with_unseen_rows(estimate, metric, value, _fewest_rows(evidence), alpha)


def paired_bootstrap(
    metric: Metric, values: tuple[float, float], draws: Draws, evidence: Evidence, alpha: float
) -> Estimate:
    model, baseline = values
    estimate = from_draws(model - baseline, draws.values[0] - draws.values[1], alpha, "bootstrap")
    rows = _fewest_rows(evidence)
    if estimate and estimate.low < estimate.high and rows >= ENOUGH_ROWS:
        return estimate
    return difference_without_spread(metric, model, baseline, rows, alpha)


def _fewest_rows(evidence: Evidence) -> float:
    """The effective size of the smallest class, or of all rows where there are no classes."""
    if evidence.absolute_errors:
        return evidence.absolute_errors.weights.effective_rows
    sides = [side for r in evidence.rankings or () for side in (r.positives, r.negatives)]
    return min(side.effective_rows for side in sides if side.total)
