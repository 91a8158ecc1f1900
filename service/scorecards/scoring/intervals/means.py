"""Student's t for a mean, and the delta method for a function of means.

The two are one computation here: the formula's own slope, applied to the covariance of the means.
"""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np

from scorecards.contract.columns import Floats
from scorecards.metrics.metric import SIGNED_UNIT, Method, Metric
from scorecards.scoring.intervals.estimate import (
    ENOUGH_ROWS,
    Estimate,
    difference_without_spread,
    from_error,
    unseen_share,
)
from scorecards.scoring.predictions import Rows
from scorecards.statistics.evidence import Evidence
from scorecards.statistics.losses import Losses
from scorecards.statistics.moments import Moments
from scorecards.statistics.residuals import Residuals

Means = Residuals | Losses

_STEP = 1e-10
# A spread this small beside the value, or beside the spreads that cancel in it, is rounding.
_BESIDE_VALUE = 1e-10
_BESIDE_PARTS = 1e-7


def of_means(values: dict[Metric, float], means: Means, alpha: float) -> dict[str, Estimate]:
    [slopes], scales = _slopes(values, [means])
    moments, rows = means.moments, means.moments.effective_rows
    errors = scales * np.sqrt(np.maximum(np.vecdot(slopes @ moments.covariance, slopes), 0))
    parts = scales * (np.abs(slopes) @ moments.errors)
    unseen = cache(partial(_with_unseen, means, alpha))
    estimates = {}
    for (metric, value), error, part in zip(values.items(), errors.tolist(), parts, strict=True):
        flat = not error > _BESIDE_PARTS * part or _is_rounding(error, abs(value), rows)
        if flat and moments.overflowed:
            continue
        estimate = _student(metric, value, 0 if flat else error, rows, alpha)
        if flat or rows < ENOUGH_ROWS:
            could_be = [value, *filter(math.isfinite, (float(metric(each)) for each in unseen()))]
            estimate = estimate.widened_to(Estimate(min(could_be), max(could_be), "unseen_rows"))
        estimates[metric.name] = estimate
    return estimates


def _student(metric: Metric, value: float, error: float, rows: float, alpha: float) -> Estimate:
    degrees, method = max(rows - 1, 1), str(metric.interval)
    if metric.range != SIGNED_UNIT or abs(value) == 1:
        return from_error(value, error, degrees, alpha, method)
    # A correlation's spread shrinks towards ±1, so it is taken on Fisher's scale.
    ends = from_error(math.atanh(value), error / (1 - value * value), degrees, alpha, method)
    return Estimate(math.tanh(ends.low), math.tanh(ends.high), method)


def _with_unseen(means: Means, alpha: float) -> list[Means]:
    """A sum grows with the rows added, so the unseen ones are made to replace rows instead."""
    return [
        replace(other, moments=replace(other.moments, mass=means.moments.mass))
        for other in means.with_unseen(unseen_share(means.moments.effective_rows, alpha))
    ]


def paired_means(
    values: dict[Metric, tuple[float, float]],
    rows: Rows,
    evidence: tuple[Evidence, Evidence],
    alpha: float,
) -> dict[str, Estimate]:
    """For all the metrics in one pass: the spread of each row's pull on each difference."""
    assert rows.baseline is not None
    metrics, models = list(values), (rows.model, rows.baseline)
    means = [each.means for each in evidence]
    slopes, scales = _slopes(metrics, means)

    def pulls_on(model: int, block: slice) -> Floats:
        defined = np.isfinite(means[model].moments.mean)
        terms = models[model].row_terms(evidence[model], block)
        return np.asarray(np.einsum("mt,tr->mr", slopes[model][:, defined], terms[defined]))

    moments = Moments.of(
        lambda block: pulls_on(0, block) - pulls_on(1, block), rows.weights, width=32
    )
    size, errors = moments.effective_rows, moments.errors * scales
    estimates = {}
    for metric, error in zip(metrics, errors.tolist(), strict=True):
        model, baseline = values[metric]
        method = "paired_t" if metric.interval is Method.T else "paired_delta"
        flat = _is_rounding(error, max(abs(model), abs(baseline)), size)
        if flat and any(each.moments.overflowed for each in means):
            continue
        estimate = from_error(model - baseline, error, max(size - 1, 1), alpha, method)
        if flat or size < ENOUGH_ROWS:
            unseen = difference_without_spread(metric, model, baseline, size, alpha)
            estimate = unseen if flat else estimate.widened_to(unseen)
        estimates[metric.name] = estimate
    return estimates


def _is_rounding(error: float, value: float, rows: float) -> bool:
    return error * math.sqrt(rows) <= _BESIDE_VALUE * value


def _slopes(metrics: Collection[Metric], models: Sequence[Means]) -> tuple[Floats, Floats]:
    """Gradients as models × metrics × terms, scaled lest squares overflow; and each scale."""
    gradients = np.array([_gradients(metrics, means) for means in models])
    scales = np.abs(gradients).max(axis=(0, 2))
    return gradients / np.where(scales > 0, scales, 1)[:, None], scales


def _gradients(metrics: Collection[Metric], means: Means) -> Floats:
    """A small imaginary step gives a derivative to the last digit, as nothing is subtracted."""
    mean, steps = means.moments.mean, _STEP * means.moments.errors
    probe = np.where(np.isnan(mean), 0, mean)[:, None] + 1j * np.diag(steps)
    probed = replace(means, moments=replace(means.moments, mean=probe))
    moved = np.array([metric(probed) for metric in metrics]).imag
    return np.asarray(np.divide(moved, steps, out=np.zeros_like(moved), where=steps > 0))
