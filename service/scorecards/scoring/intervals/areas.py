"""DeLong's interval for the area under the ROC curve, and what stands in for it on few rows."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from scorecards.contract.columns import Weights
from scorecards.metrics.metric import Metric
from scorecards.scoring.intervals.estimate import Estimate, from_error, normal_quantile
from scorecards.scoring.predictions import Classified
from scorecards.statistics.arithmetic import dot
from scorecards.statistics.ranking import Areas, Ranking

# Rows of each class. With 10 and a true area of 0.9, DeLong's lay above 0.9 in a fifth of runs.
_DELONG_ROWS = 30 - 1e-9
_NO_VARIANCE = 1e-28


def one_area(ranking: Ranking, alpha: float) -> Estimate:
    area = ranking.steps.area
    sizes = ranking.positives.effective_rows, ranking.negatives.effective_rows
    if min(sizes) >= _DELONG_ROWS and ranking.area_variance > _NO_VARIANCE:
        delong = from_error(area, math.sqrt(ranking.area_variance), math.inf, alpha, "delong")
        if 0 < delong.low < delong.high < 1:
            return delong
    return _score_interval(area, *sizes, alpha)


def _score_interval(area: float, positives: float, negatives: float, alpha: float) -> Estimate:
    """Newcombe's: the areas from which the observed one is not too far, by their own variance."""
    z, rows = normal_quantile(alpha), (positives + negatives) / 2 - 1

    def plausible(true: float) -> bool:
        shape = (1 - true) / (2 - true) + true / (1 + true)
        variance = true * (1 - true) * (1 + rows * shape) / (positives * negatives)
        return (area - true) ** 2 <= z * z * variance

    return Estimate(_edge(plausible, area, 0), _edge(plausible, area, 1), "newcombe_score")


def _edge(holds: Callable[[float], bool], inside: float, outside: float) -> float:
    for _ in range(45):
        middle = (inside + outside) / 2
        inside, outside = (middle, outside) if holds(middle) else (inside, middle)
    return outside


def mean_area(metric: Metric, rankings: Sequence[Ranking], alpha: float) -> Estimate:
    """Averaging the classes' own ends is safe, however their errors are correlated."""
    each = [one_area(ranking, alpha) for ranking in rankings if ranking.positives.total]
    if len(rankings) == 1:
        return each[0]
    areas = Areas.of([ranking.steps for ranking in rankings])
    ends = np.array([(estimate.low, estimate.high) for estimate in each])
    low, high = np.asarray(metric(replace(areas, auc=ends))).tolist()
    return Estimate(low, high, "delong_averaged")


def paired_areas(
    metric: Metric,
    difference: float,
    models: Sequence[tuple[Classified, Sequence[Ranking]]],
    weights: Weights,
    alpha: float,
) -> Estimate:
    """DeLong's test, from each row's pull on the model's area less its pull on the baseline's."""
    present = [ranking for ranking in models[0][1] if ranking.positives.total]
    areas = Areas.of([ranking.steps for ranking in present])
    shares = np.asarray(metric(replace(areas, auc=np.eye(len(present)))))
    pulls = np.zeros(weights.size)
    for sign, (predictions, rankings) in zip((1, -1), models, strict=True):
        ranked = zip(rankings, predictions.ranked(), strict=True)
        of_present = ((ranking, rows) for ranking, rows in ranked if ranking.positives.total)
        for share, (ranking, rows) in zip(shares, of_present, strict=True):
            pulls += sign * share * ranking.influence(*rows)
    variance = float(dot(pulls, pulls if weights.squares is None else pulls * weights.squares))
    sizes = np.array([(r.positives.effective_rows, r.negatives.effective_rows) for r in present])
    if sizes.min() >= _DELONG_ROWS and variance > _NO_VARIANCE:
        return from_error(difference, math.sqrt(variance), math.inf, alpha, "delong")
    # Allow for one more row of each class, on which the models wholly disagree.
    variance += float(shares**2 @ (1 / sizes**2).sum(axis=1))
    degrees = max(float(sizes.min()) - 1, 1)
    return from_error(difference, math.sqrt(variance), degrees, alpha, "delong_padded")
