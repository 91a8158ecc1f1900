"""Every metric: a short formula over one statistic, declared with its traits."""

from types import ModuleType

from scorecards.metrics import (
    agreement,
    forecasts,
    measured,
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


METRICS = {
    metric.name: metric
    for metric in (
        *_declared_in(regression, forecasts, agreement, rates),
        *averages(),
        *_declared_in(ranking, probability, measured, retrieval),
    )
}
