"""Student's t for a mean, and the delta method for a function of means.

The two are one computation here: the formula's own slope, applied to the covariance of the means.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from scorecards.columns import Floats
from scorecards.evaluation.intervals.estimate import (
    Estimate,
    difference_without_spread,
    from_error,
    unseen_share,
)
from scorecards.evaluation.predictions import Rows
from scorecards.metrics.metric import Method, Metric
from scorecards.statistics.evidence import Evidence
from scorecards.statistics.losses import Losses
from scorecards.statistics.moments import Moments
from scorecards.statistics.residuals import Residuals

Means = Residuals | Losses

_STEP = 1e-10
# A spread this small beside the value, or beside the spreads that cancel in it, is rounding.
_BESIDE_VALUE = 1e-10
_BESIDE_PARTS = 1e-7


def of_means(metric: Metric, value: float, means: Means, alpha: float) -> Estimate:
    slope, scale = _slope(metric, means)
    covariance, rows = means.moments.covariance, means.moments.effective_rows
    error = scale * math.sqrt(max(float(slope @ covariance @ slope), 0))
    parts = scale * float(np.abs(slope) @ _errors(means.moments))
    if error > _BESIDE_PARTS * parts and not _is_rounding(error, abs(value), rows):
        return from_error(value, error, max(rows - 1, 1), alpha, str(metric.interval))
    # A sum grows with the rows added, so the unseen ones are made to replace rows instead.
    could_be = [
        float(metric(replace(other, moments=replace(other.moments, mass=means.moments.mass))))
        for other in means.with_unseen(unseen_share(rows, alpha))
    ]
    values = [value, *filter(math.isfinite, could_be)]
    return Estimate(min(values), max(values), "unseen_rows")


def paired_means(
    values: dict[Metric, tuple[float, float]],
    rows: Rows,
    evidence: tuple[Evidence, Evidence],
    alpha: float,
) -> dict[str, Estimate]:
    """For all the metrics in one pass: the spread of each row's pull on each difference."""
    assert rows.baseline is not None
    metrics, models = list(values), (rows.model, rows.baseline)
    means: list[Means] = [metrics[0].statistic(each) for each in evidence]
    slopes, scales = _shared_slopes(metrics, means)

    def pulls_on(model: int, block: slice) -> Floats:
        defined = np.isfinite(means[model].moments.mean)
        terms = models[model].row_terms(evidence[model], block)
        return np.asarray(np.einsum("mt,tr->mr", slopes[model][:, defined], terms[defined]))

    moments = Moments.of(
        lambda block: pulls_on(0, block) - pulls_on(1, block), rows.weights, width=32, joint=1
    )
    size, errors = moments.effective_rows, _errors(moments) * scales
    estimates = {}
    for metric, error in zip(metrics, errors.tolist(), strict=True):
        model, baseline = values[metric]
        method = "paired_t" if metric.interval is Method.T else "paired_delta"
        estimates[metric.name] = (
            difference_without_spread(metric, model, baseline, size, alpha)
            if _is_rounding(error, max(abs(model), abs(baseline)), size)
            else from_error(model - baseline, error, max(size - 1, 1), alpha, method)
        )
    return estimates


def _errors(moments: Moments) -> Floats:
    return np.sqrt(np.maximum(moments.covariance.diagonal(), 0))


def _is_rounding(error: float, value: float, rows: float) -> bool:
    return error * math.sqrt(rows) <= _BESIDE_VALUE * value


def _slope(metric: Metric, means: Means) -> tuple[Floats, float]:
    """The formula's gradient in the means, as a direction and a size, whose square may overflow.

    A small imaginary step gives a derivative to the last digit, as nothing is subtracted.
    """
    steps = _STEP * _errors(means.moments)
    probe = np.nan_to_num(means.moments.mean)[:, None] + 1j * np.diag(steps)
    moved = np.asarray(metric(replace(means, moments=replace(means.moments, mean=probe)))).imag
    gradient = np.divide(moved, steps, out=np.zeros_like(steps), where=steps > 0)
    scale = float(np.abs(gradient).max())
    return gradient / (scale or 1), scale


def _shared_slopes(metrics: Sequence[Metric], means: Sequence[Means]) -> tuple[Floats, Floats]:
    """Models × metrics × terms, with one size for each metric."""
    gradients = np.array([[np.multiply(*_slope(m, each)) for m in metrics] for each in means])
    scales = np.abs(gradients).max(axis=(0, 2))
    return gradients / np.where(scales > 0, scales, 1)[:, None], scales
