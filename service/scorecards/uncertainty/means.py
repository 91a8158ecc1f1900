"""Student's t for a mean, and the delta method for a function of means.

The two are one computation here: the formula's own slope, applied to the covariance of the means.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from scorecards.contract.columns import Bools, Floats
from scorecards.metrics.metric import SIGNED_UNIT, UNIT, Method, Metric
from scorecards.statistics.arithmetic import bessel, block_rows
from scorecards.statistics.caching import cached_property
from scorecards.statistics.moments import Means, Moments
from scorecards.statistics.runs import Block
from scorecards.uncertainty import shapes
from scorecards.uncertainty.estimator import Estimator
from scorecards.uncertainty.shapes import ENOUGH_ROWS, Intervals, Shape
from scorecards.uncertainty.variance import Influence

_STEP = 1e-10
# A spread this small beside the value, or beside the spreads that cancel in it, is rounding.
_BESIDE_VALUE = 1e-10
_BESIDE_PARTS = 1e-7


class MeanEstimator(Estimator):
    @cached_property
    def _means(self) -> list[Means]:
        return [self.metrics[0].source.view(each) for each in self.statistics]

    @cached_property
    def _slopes(self) -> tuple[Floats, Floats]:
        """Models × metrics × terms × groups, scaled lest squares overflow; and each scale."""
        gradients = np.array([_gradients(self.metrics, means) for means in self._means])
        scales = np.abs(gradients).max(axis=(0, 2))
        return gradients / np.where(scales > 0, scales, 1)[:, None], scales

    def influences(self) -> Iterator[Influence]:
        data, statistic = self.design.data, self.metrics[0].source.statistic
        of_models = zip(self.models, self._means, strict=True)
        terms = [data.models[name].terms(data, statistic, means) for name, means in of_models]
        moments = [means.moments for means in self._means]
        slopes = self._slopes[0] / moments[0].weight
        for block in data.groups.blocks(block_rows(2 * len(moments[0].mean))):
            each = zip(terms, moments, slopes, strict=True)
            found = [_influence(block, values(block), own, slope) for values, own, slope in each]
            yield self.of_rows(block, self.contrast(found))

    def _errors(self) -> tuple[Floats, Bools]:
        """The standard errors on independent rows, and where they are only rounding."""
        moments, (slopes, scales) = self._means[0].moments, self._slopes
        if self.paired:
            errors, parts = scales * np.sqrt(self.variance.independent * bessel(moments.size)), 0
        else:
            products = np.einsum("mtg,tug->mug", slopes[0], moments.covariance) * slopes[0]
            errors = scales * np.sqrt(np.maximum(products.sum(axis=1), 0))
            parts = scales * (np.abs(slopes[0]) * moments.errors).sum(axis=1)
        beside_value = _BESIDE_VALUE * np.abs(self.values).max(axis=0) / np.sqrt(moments.size)
        flat = ~(errors > np.maximum(_BESIDE_PARTS * parts, beside_value))
        return np.where(flat, 0, errors), flat

    @property
    def skewness_by_rows(self) -> Floats:
        """Of each mean loss on independent rows, which is that of its one term."""
        terms = np.abs(self._slopes[0][0]).argmax(axis=1)
        return np.take_along_axis(self._means[0].moments.skewness, terms, axis=0)

    def _skewness(self) -> Floats:
        """NaN for the metrics that are not mean losses."""
        # The units' own skewness is mostly the largest one's luck, so the rows' is scaled instead.
        # The more alike they are, the nearer that comes to taking each unit for a single row.
        effect = np.maximum(self.dependence.design_effect, 1)
        rows_as_one = np.maximum(np.minimum(effect**2, self.dependence.worst), effect)
        skewness = self.skewness_by_rows * np.sqrt(rows_as_one)
        return np.where([[m.interval is Method.HALL] for m in self.metrics], skewness, np.nan)

    def shape(self) -> Shape:
        (errors, flat), dependence = self._errors(), self.dependence
        means, metrics, values, ranges = self._means[0], self.metrics, self.values, self.ranges
        value, paired, size = self.value, self.paired, means.moments.size
        by_delta = np.array([[metric.interval is Method.DELTA] for metric in metrics])
        # A few rows that carry much of a ratio draw it to themselves, which hides their spread.
        carrying = np.where(by_delta, np.fmin(np.fmax(means.carrying, 2), size), size)
        hidden = np.where(carrying < size, bessel(carrying) / bessel(size), 1)
        errors *= np.sqrt(dependence.design_effect * hidden)
        degrees = dependence.with_degrees(carrying - 1)
        rows = size / np.where(flat, dependence.worst, np.maximum(dependence.design_effect, 1))
        overflowed = flat & np.any([each.moments.overflowed for each in self._means], axis=0)
        unsure = (flat | (rows < ENOUGH_ROWS)) & ~overflowed & np.isfinite(value)
        method = np.where(by_delta, *(("paired_delta", "paired_t") if paired else ("delta", "t")))
        skewness = np.nan * value if paired else self._skewness()
        correlations = np.array([[m.range == SIGNED_UNIT] for m in metrics]) & (np.abs(value) < 1)
        of_rows = np.array([[metric.interval is Method.WILSON] for metric in metrics])
        shares = of_rows | (by_delta & [[metric.range == UNIT] for metric in metrics])
        of_shares = np.where(of_rows, dependence.degrees, degrees)
        unseen_loss = np.max([each.unseen_loss for each in self._means], axis=0)
        eventless = np.isfinite(unseen_loss) & np.isfinite(value)

        def intervals(alpha: float) -> Intervals:
            found = shapes.student(value, errors, degrees, method, alpha)
            if not paired:
                skewed = shapes.hall(value, errors, skewness, degrees, alpha)
                found = found.unless(np.isfinite(skewness) & ~flat, skewed)
            if not paired and correlations.any():
                found = found.unless(
                    correlations, shapes.fisher(value, errors, degrees, method, alpha)
                )
            if not paired and shares.any():
                # Weights and clusters may leave fewer rows with the same variance, never more.
                # A share of something else, such as labels, may rest on several for each row.
                most = np.where(of_rows, rows, np.inf)
                as_many = np.fmin(value * (1 - value) / errors**2 * bessel(size), most)
                found = found.unless(shares, shapes.wilson(value, as_many, of_shares, alpha))
            if unsure.any():
                unseen = (
                    shapes.unseen_rows(values, ranges, rows, alpha)
                    if paired
                    else _with_unseen(metrics, value, means, np.where(unsure, rows, np.inf), alpha)
                )
                found = found.unless(unsure, found.widened_to(unseen).unless(flat, unseen))
            if eventless.any():
                losses = np.array([0 * unseen_loss, unseen_loss])
                events = shapes.unseen_rows(values, losses, rows, alpha)
                found = found.unless(eventless, found.widened_to(events))
            return found

        return intervals


def _influence(block: Block, terms: Floats, moments: Moments, slopes: Floats) -> Floats:
    terms -= block.broadcast(moments.mean)
    found = np.empty((len(slopes), terms.shape[1]))
    for group, run in enumerate(block.runs.slices, block.groups.start):
        own = slopes[..., group]
        used = np.isfinite(moments.mean[:, group]) & own.any(axis=0)
        np.einsum("mt,tr->mr", own[:, used], terms[used, run], out=found[:, run])
    return found


def _with_unseen(
    metrics: Sequence[Metric], value: Floats, means: Means, rows: Floats, alpha: float
) -> Intervals:
    """A sum grows with the rows added, so the unseen ones are made to replace rows instead."""
    others = means.with_unseen(shapes.unseen_share(rows.min(axis=0), alpha))
    others = [replace(x, moments=replace(x.moments, weight=means.total)) for x in others]
    could_be = np.array([[metric(other) for metric in metrics] for other in others])
    could_be = np.where(np.isfinite(could_be), could_be, value)
    low, high = np.minimum(could_be.min(axis=0), value), np.maximum(could_be.max(axis=0), value)
    return Intervals(low, high, "unseen_rows")


def _gradients(metrics: Sequence[Metric], means: Means) -> Floats:
    """A small imaginary step gives a derivative to the last digit, as nothing is subtracted."""
    mean, steps = means.moments.mean, _STEP * means.moments.errors
    probe = np.where(np.isnan(mean), 0, mean)[:, None] + 1j * np.eye(len(mean))[..., None] * steps
    probed = replace(means, moments=replace(means.moments, mean=probe))
    moved = np.array([metric(probed) for metric in metrics]).imag
    return np.asarray(np.divide(moved, steps, out=np.zeros_like(moved), where=steps > 0))
