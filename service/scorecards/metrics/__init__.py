"""Every metric: a short formula over one statistic, declared with its traits."""

from dataclasses import replace
from types import ModuleType

from scorecards.metrics import (
    agreement,
    forecasts,
    measured,
    multilabel,
    probability,
    ranking,
    rates,
    regression,
    retrieval,
)
from scorecards.metrics.averages import averages
from scorecards.metrics.metric import Metric


def _declared_in(*families: ModuleType) -> list[Metric]:
    return [each for family in families for each in vars(family).values() if type(each) is Metric]


def _by_name(*metrics: Metric) -> dict[str, Metric]:
    found: dict[str, Metric] = {}
    for metric in metrics:
        first = found.setdefault(metric.name, metric)
        if first is not metric:
            found[metric.name] = replace(first, tasks=first.tasks + metric.tasks, twin=metric)
    return found


METRICS = _by_name(
    *_declared_in(regression, forecasts, agreement, rates),
    *averages(),
    *_declared_in(ranking, probability, measured, retrieval),
    *_declared_in(multilabel),
)
