"""What every method answers, and the shapes of uncertainty that they share.

A p-value is always found from the same shape as its interval, so the two cannot disagree.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy import special

from scorecards.contract.columns import Floats
from scorecards.metrics.metric import Metric

ENOUGH_ROWS = 10 - 1e-9
"""Fewer rows say too little of their own spread, so room is left for rows not yet seen.
A hair under 10, as the effective size of ten equal weights may round down."""

# The outermost draws are noise; beyond the next ones a normal tail stands in.
_TRIMMED_DRAWS = 4


class Estimate(NamedTuple):
    low: float
    high: float
    method: str
    p_value: float = math.nan
    """Two-sided, against 0."""

    def widened_to(self, other: "Estimate") -> "Estimate":
        low, high = min(self.low, other.low), max(self.high, other.high)
        return Estimate(low, high, other.method, max(self.p_value, other.p_value))


def normal_quantile(alpha: float) -> float:
    return float(-special.ndtri(alpha / 2))


def from_error(value: float, error: float, degrees: float, alpha: float, method: str) -> Estimate:
    """Student's t with so many degrees of freedom; with infinitely many, the normal."""
    margin = float(-special.stdtrit(degrees, alpha / 2)) * error
    p_value = float(2 * special.stdtr(degrees, -abs(value) / error)) if error else math.nan
    return Estimate(value - margin, value + margin, method, p_value)


def from_draws(value: float, draws: Floats, alpha: float, method: str) -> Estimate | None:
    """Percentiles of resampled values. Resamples in which the metric is undefined are left out."""
    draws = np.sort(draws[np.isfinite(draws)])
    if len(draws) < 2:
        return None
    trimmed = min(_TRIMMED_DRAWS, len(draws) // 10)
    kept = slice(trimmed, len(draws) - trimmed)
    scores, draws = _normal_scores(len(draws))[kept], draws[kept]
    z = normal_quantile(alpha)
    low, middle, high = np.interp([-z, 0, z], scores, draws).tolist()
    if (stretch := z / float(scores[-1])) > 1:
        low, high = middle + (low - middle) * stretch, middle + (high - middle) * stretch
    if np.sign(value) * middle <= 0:
        return Estimate(low, high, method, 1)
    away = draws if middle > 0 else -draws[::-1]
    return Estimate(low, high, method, 2 * float(special.ndtr(_score_of_zero(away, scores))))


def _score_of_zero(draws: Floats, scores: Floats) -> float:
    """Where 0 lies among draws that are mostly above it."""
    reached = int(np.searchsorted(draws, 0, side="right"))
    if reached:
        between = slice(reached - 1, reached + 1)
        return float(np.interp(0, draws[between], scores[between]))
    middle = np.interp(0, scores, draws)
    return float(scores[0] * middle / (middle - draws[0]))


@lru_cache(maxsize=16)
def _normal_scores(size: int) -> Floats:
    return special.ndtri(np.arange(1, size + 1) / (size + 1))


def unseen_share(rows: float, alpha: float) -> float:
    """The largest share of the population that so many rows could have missed altogether."""
    return min(-math.expm1(math.log(alpha / 2) / rows), 1 - 1e-9)


def with_unseen_rows(
    estimate: Estimate, metric: Metric, value: float, rows: float, alpha: float
) -> Estimate:
    """At least as wide as rows not yet seen could make it."""
    share, (lowest, highest) = unseen_share(rows, alpha), metric.range
    headroom = highest - value if math.isfinite(highest) else value or 1
    low = min(estimate.low, value - share * (value - lowest))
    return Estimate(low, max(estimate.high, value + share * headroom), estimate.method)


def difference_without_spread(
    metric: Metric, model: float, baseline: float, rows: float, alpha: float
) -> Estimate:
    """When the rows show no spread, allow for unseen ones that go as far as can be either way."""
    difference, (lowest, highest) = model - baseline, metric.range
    reach = highest - lowest
    if math.isinf(reach):
        reach = max(abs(model), abs(baseline), abs(difference)) or 1
    share = unseen_share(rows, alpha)
    centre = (1 - share) * difference
    p_value = min(2 * (reach / (reach + abs(difference))) ** rows, 1)
    return Estimate(centre - share * reach, centre + share * reach, "unseen_rows", p_value)
