"""The row bootstrap, for the metrics that have no cheaper interval."""

from dataclasses import dataclass

import numpy as np

from scorecards.contract.columns import Floats, Weights
from scorecards.metrics.metric import Metric
from scorecards.scoring.intervals.estimate import (
    ENOUGH_ROWS,
    Estimate,
    difference_without_spread,
    from_draws,
    with_unseen_rows,
)
from scorecards.scoring.plan import Plan
from scorecards.scoring.predictions import Rows
from scorecards.statistics.arithmetic import ratio
from scorecards.statistics.evidence import Evidence


@dataclass(frozen=True)
class Draws:
    values: Floats
    """Models × resamples."""
    strayed: Floats
    """The same shape, for a distance: how far each resample lay from what was observed."""


def resample(rows: Rows, plan: Plan) -> dict[str, Draws]:
    """Each bootstrapped metric's draws. Both models get the same resamples."""
    random = np.random.default_rng(plan.seed)
    models = [(rows.model, plan.bootstrapped)]
    if rows.baseline is not None:
        comparable = tuple(m for m in plan.bootstrapped if m.name not in plan.incomparable)
        models.append((rows.baseline, comparable))
    distances = {metric.source.statistic for metric in plan.bootstrapped if metric.distance}
    observed = [model.evidence(rows.weights, distances) for model, _ in models]
    blank = np.full((len(models), plan.resamples), np.nan)
    found = {metric.name: Draws(blank.copy(), blank.copy()) for metric in plan.bootstrapped}
    for draw in range(plan.resamples):
        counts = _redrawn_counts(rows.weights, random)
        drawn = np.flatnonzero(counts)
        weights = Weights(len(counts), rows.weights.weight, counts)[drawn]
        for place, (model, metrics) in enumerate(models):
            evidence = model[drawn].evidence(weights, {m.source.statistic for m in metrics})
            for metric in metrics:
                if (statistic := metric.statistic(evidence)) is None:
                    continue
                found[metric.name].values[place, draw] = metric.of(statistic)
                if metric.distance:
                    strayed = metric.distance(metric.statistic(observed[place]), statistic)
                    found[metric.name].strayed[place, draw] = strayed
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
    if estimate and (noise := from_draws(value, draws.strayed[0], alpha, "bootstrap")):
        estimate = estimate._replace(low=value - noise.high)
    # No resample of a perfect ranking has a mistake, so room is left for rows not yet seen.
    return estimate and with_unseen_rows(estimate, metric, value, _fewest_rows(evidence), alpha)


def paired_bootstrap(
    metric: Metric, values: tuple[float, float], draws: Draws, evidence: Evidence, alpha: float
) -> Estimate:
    model, baseline = values
    difference, rows = model - baseline, _fewest_rows(evidence)
    # Resampling repeats each model's bias, and the two need not cancel.
    differences = draws.values[0] - draws.values[1]
    differences += difference - _finite_mean(differences)
    estimate = from_draws(difference, differences, alpha, "bootstrap")
    if not (estimate and estimate.low < estimate.high and rows >= ENOUGH_ROWS):
        return difference_without_spread(metric, model, baseline, rows, alpha)
    # The model with finer scores may owe some of its distance to having more noise.
    more_noise = _finite_mean(draws.strayed[0] - draws.strayed[1])
    without_it = from_draws(difference, differences - more_noise, alpha, "bootstrap")
    return estimate.widened_to(without_it) if without_it else estimate


def _finite_mean(draws: Floats) -> float:
    finite = draws[np.isfinite(draws)]
    return float(ratio(finite.sum(), len(finite)))


def _fewest_rows(evidence: Evidence) -> float:
    """The effective size of the smallest class, or of all rows where there are no classes."""
    if evidence.absolute_errors:
        return evidence.absolute_errors.weights.effective_rows
    sides = [side for r in evidence.rankings or () for side in (r.positives, r.negatives)]
    return min(side.effective_rows for side in sides if side.total)
