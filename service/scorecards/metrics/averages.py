"""A one-class metric averaged over many classes: macro, weighted and micro."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from scorecards.contract.columns import Floats
from scorecards.metrics import agreement, rates
from scorecards.metrics.metric import MULTICLASS, Method, Metric, unchanged
from scorecards.metrics.sources import SOURCES
from scorecards.statistics.arithmetic import Real, mean_among, ratio, sum_among
from scorecards.statistics.confusion import Confusion

AVERAGED = (rates.precision, rates.recall, rates.specificity, rates.f1, rates.f_beta)

# With one label a row, each of these is the accuracy, and must have the same interval.
_ACCURACIES = {"precision_micro", "recall_micro", "f1_micro", "f_beta_micro", "recall_weighted"}


def _by_class(rate: Metric, confusion: Confusion) -> Floats:
    """An undefined class counts as 0, and in every resample too."""
    values = np.array(rate(confusion.by_class))
    values[np.isnan(rate(confusion.observed.by_class))] = 0
    return values


def _macro(rate: Metric, confusion: Confusion) -> Real:
    return mean_among(_by_class(rate, confusion), confusion.in_either)


def _weighted(rate: Metric, confusion: Confusion) -> Real:
    support, among = confusion.by_class.support, confusion.in_actual
    return ratio(sum_among(_by_class(rate, confusion) * support, among), sum_among(support, among))


def _micro(rate: Metric, confusion: Confusion) -> Real:
    return rate(confusion.by_class.pooled(confusion.in_either))


_Average = Callable[[Metric, Confusion], Real]
_AVERAGES: dict[str, tuple[_Average, str, str]] = {
    "macro": (_macro, "mean of each class's {}", "with every class counting equally"),
    "weighted": (_weighted, "Σ support · {} / Σ support", "with each class counting by its size"),
    "micro": (_micro, "{} of the classes' summed counts", "over all the classes' counts together"),
}


def _averaged(rate: Metric, kind: str) -> Metric:
    average, formula, how = _AVERAGES[kind]

    def function(confusion: Confusion, **options: Any) -> Real:
        return average(rate.bound("multiclass", options), confusion)

    name = f"{rate.name}_{kind}"
    twin = rate.scikit_learn if rate is not rates.specificity else None
    averaged = replace(
        rate,
        name=name,
        meaning=f"{rate.name.replace('_', '-').capitalize()}, {how}.",
        function=function,
        source=SOURCES["confusion"],
        tasks=MULTICLASS,
        formula=formula.format(rate.name),
        interval=Method.CELLS,
        same_rows=False,
        undefined_when="there is only one class" if name == "specificity_micro" else None,
        scikit_learn=twin and f'{twin}(average="{kind}")',
    )
    if name in _ACCURACIES:
        return replace(averaged, interval=Method.WILSON, follows=(agreement.accuracy, unchanged))
    return averaged


def averages() -> Iterator[Metric]:
    return (_averaged(rate, kind) for rate in AVERAGED for kind in _AVERAGES)
