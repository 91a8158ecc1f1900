"""Metrics of the order that scores put the rows in."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from scorecards.contract.columns import Floats
from scorecards.metrics.metric import (
    BINARY,
    CLASSIFICATION,
    MULTICLASS,
    SIGNED_UNIT,
    UNIT,
    Method,
    metric,
)
from scorecards.statistics.arithmetic import Real, ratio
from scorecards.statistics.ranking import Areas, Ranking, Steps

_ranking = partial(
    metric,
    tasks=CLASSIFICATION,
    better="higher",
    range=UNIT,
    interval=Method.DELONG,
    undefined_when="the actual labels are all the same",
)


@_ranking(
    formula="P(a positive outscores a negative) + P(they tie) / 2; "
    "for more classes, the mean of each against the rest",
    scikit_learn="roc_auc_score",
)
def roc_auc(areas: Areas) -> Real:
    """The chance that a positive row scores above a negative one: 0.5 is guessing."""
    return ratio(areas.auc.sum(axis=0), len(areas.auc))


@_ranking(
    formula="Σ support · each class's AUC against the rest / Σ support",
    tasks=MULTICLASS,
    scikit_learn='roc_auc_score(multi_class="ovr", average="weighted")',
)
def roc_auc_weighted(areas: Areas) -> Real:
    """ROC AUC with each class counting by its size."""
    return ratio(areas.support @ areas.auc, areas.support.sum())


@_ranking(
    formula="mean AUC over all ordered pairs of classes (Hand and Till)",
    tasks=MULTICLASS,
    interval=Method.BOOTSTRAP,
    by_default=False,
    scikit_learn='roc_auc_score(multi_class="ovo")',
)
def roc_auc_ovo(pairwise_areas: Floats) -> Real:
    """How well each class is told from each other one, whatever their sizes."""
    return ratio(pairwise_areas.sum(), len(pairwise_areas))


@_ranking(formula="2 · roc_auc − 1", range=SIGNED_UNIT, follows=(roc_auc, lambda auc: 2 * auc - 1))
def gini(areas: Areas) -> Real:
    """The Gini coefficient: ROC AUC rescaled so that guessing is 0."""
    return 2 * roc_auc(areas) - 1


@_ranking(
    formula="Σ (rise in recall) · precision, at each distinct score",
    tasks=BINARY,
    interval=Method.BOOTSTRAP,
    undefined_when="no row is actually positive",
    scikit_learn="average_precision_score",
)
def average_precision(steps: Steps) -> Real:
    """Precision averaged over all levels of recall. Guessing gives the prevalence."""
    return ratio((steps.gained * steps.precision).sum(), steps.gained.sum())


def _widest_change(observed: Sequence[Ranking], other: Sequence[Ranking]) -> Real:
    sides = observed[0].positives.values, observed[0].negatives.values
    # A thousand thresholds a class trace the curve closely enough, whatever the rows.
    thresholds = np.concatenate([scores[:: len(scores) // 1000 + 1] for scores in sides])
    return np.float64(np.abs(other[0].gaps(thresholds) - observed[0].gaps(thresholds)).max())


@_ranking(
    formula="max |tpr − fpr|", tasks=BINARY, interval=Method.BOOTSTRAP, distance=_widest_change
)
def ks(steps: Steps) -> Real:
    """Kolmogorov-Smirnov: the widest gap between the scores of positives and of negatives."""
    # The curve is furthest above the diagonal just after a step, and below it just before one.
    reached = steps.tp * steps.negatives
    above = (reached - steps.fp * steps.positives).max(initial=0)
    below = steps.fp_above * steps.positives
    below[:-1] -= reached[1:]
    return ratio(np.maximum(above, below.max(initial=0)), steps.positives * steps.negatives)
