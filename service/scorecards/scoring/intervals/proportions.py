"""Wilson's interval for a proportion, and McNemar's exact test for two on the same rows."""

import math

from scipy import special

from scorecards.metrics.metric import Metric, Share
from scorecards.scoring.intervals.estimate import Estimate, normal_quantile
from scorecards.statistics.confusion import Confusion


def wilson(mass: Share, squares: Share, alpha: float) -> Estimate:
    hits, misses = float(mass.hits), float(mass.misses)
    total = hits + misses
    share = hits / total
    typical = float(squares.hits + squares.misses) / total
    if not typical:
        return Estimate(0, 1, "wilson")
    # One typical row is added to each side, lest a few light rows stand for a side not yet seen.
    hit_weight = (float(squares.hits) + typical**2) / (hits + typical)
    miss_weight = (float(squares.misses) + typical**2) / (misses + typical)
    # The size of an unweighted sample with the same variance; without weights, the size itself.
    rows = total / ((1 - share) * hit_weight + share * miss_weight)
    return Estimate(*_wilson_ends(share, rows, alpha), "wilson")


def _wilson_ends(share: float, rows: float, alpha: float) -> tuple[float, float]:
    added = normal_quantile(alpha) ** 2
    centre = share * rows + added / 2
    margin = math.sqrt(added * (share * (1 - share) * rows + added / 4))
    low, high = (centre - margin) / (rows + added), (centre + margin) / (rows + added)
    return (low if share > 0 else 0), (high if share < 1 else 1)


def mcnemar(metric: Metric, model: Confusion, baseline: Confusion, alpha: float) -> Estimate:
    """The two confusions list the same cells, each split by what the other model predicted."""
    right, was_right = model.actual == model.predicted, baseline.actual == baseline.predicted
    changes, variance = [0.0], 0.0
    for cells in (right & ~was_right, was_right & ~right):
        change, squares = (
            metric.share(model.reweighed(sums * cells)).hits
            - metric.share(baseline.reweighed(sums * cells)).hits
            for sums in (model.mass, model.squares)
        )
        changes.append(float(change))
        variance += abs(float(squares))
    ups, downs = max(changes), -min(changes)
    total = float(sum(metric.share(model)))
    typical = (
        variance / (ups + downs) if variance else float(sum(metric.share(model.squared))) / total
    )
    return _exact_difference(ups / typical, downs / typical, total / typical, alpha)


def _exact_difference(ups: float, downs: float, rows: float, alpha: float) -> Estimate:
    more, fewer = max(ups, downs), min(ups, downs)
    p_value = min(2 * float(special.betainc(more, fewer + 1, 0.5)), 1) if more else 1
    low, high = _lower_end(ups, downs, rows, alpha), -_lower_end(downs, ups, rows, alpha)
    return Estimate(low, high, "mcnemar_exact", p_value)


def _lower_end(ups: float, downs: float, rows: float, alpha: float) -> float:
    """The difference is (share of rows that differ) × (their lean, from −1 to 1).

    The lean has Clopper and Pearson's limit and the share Wilson's. Combined as here, the end is
    above 0 exactly when the lean's is, which is when the exact test rejects.
    """
    share = min((ups + downs) / rows, 1)
    lean = (ups - downs) / (ups + downs) if share else 0
    least_lean = 2 * float(special.betaincinv(ups, downs + 1, alpha / 2)) - 1 if ups else -1
    least_share, most_share = _wilson_ends(share, rows, alpha)
    share_gap = share - least_share if least_lean > 0 else most_share - share
    return share * lean - math.hypot(share * (lean - least_lean), least_lean * share_gap)
