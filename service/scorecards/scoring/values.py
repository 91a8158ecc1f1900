"""The metrics' values on some evidence, or why they have none."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self

from scorecards.contract.results.scorecard import Bounds
from scorecards.metrics.metric import Metric
from scorecards.statistics.evidence import Evidence

NO_ROWS = "there are no rows"
TOO_LARGE = "the value is too large for a 64-bit float"


@dataclass(frozen=True)
class Values:
    by_name: dict[str, float | None] = field(default_factory=dict)
    undefined: dict[str, str] = field(default_factory=dict)
    bounds: dict[str, Bounds] = field(default_factory=dict)
    """For the metrics that read a binned statistic."""

    @classmethod
    def of(cls, metrics: Iterable[Metric], evidence: Evidence) -> Self:
        values = cls()
        for metric in metrics:
            statistic = metric.statistic(evidence)
            if statistic is None:
                values.lack(metric.name, metric.source.absent_when if evidence.rows else NO_ROWS)
                continue
            value = values.record(metric, float(metric.of(statistic)))
            if value is not None and (extremes := metric.source.extremes(statistic)):
                could_be = [value, *(metric.clip(float(metric(view))) for view in extremes)]
                values.bounds[metric.name] = Bounds(low=min(could_be), high=max(could_be))
        return values

    def record(self, metric: Metric, value: float) -> float | None:
        if math.isfinite(value):
            self.by_name[metric.name] = metric.clip(value)
        else:
            reason = metric.undefined_when if math.isnan(value) else None
            self.lack(metric.name, reason or TOO_LARGE)
        return self.by_name[metric.name]

    def lack(self, name: str, reason: str) -> None:
        self.by_name[name], self.undefined[name] = None, reason
