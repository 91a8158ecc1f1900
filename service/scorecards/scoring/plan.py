"""What to report about a study."""

from dataclasses import dataclass, field
from typing import Literal

from scorecards.metrics.metric import Metric

MERGEABLE_STATISTICS = frozenset(
    {"residuals", "absolute_errors", "confusion", "top_k", "losses", "calibration", "rankings"}
)


@dataclass(frozen=True)
class Check:
    """`[each.][delta.]METRIC[.low|.high] OP NUMBER`"""

    text: str
    each: bool
    delta: bool
    metric: str
    end: Literal["low", "high"] | None
    op: Literal["<", "<=", ">", ">="]
    target: float

    @property
    def seeks_harm(self) -> bool:
        """Whether it passes unless the whole interval is on the wrong side."""
        return self.end == ("high" if self.op.startswith(">") else "low")


@dataclass(frozen=True, kw_only=True)
class Plan:
    metrics: tuple[Metric, ...]
    confidence: float = 0.95
    seed: int = 0
    resamples: int = 0
    bootstrapped: tuple[Metric, ...] = ()
    """The metrics that get a row bootstrap."""
    checks: tuple[Check, ...] = ()
    min_segment_rows: int = 30
    curves: bool = False
    incomparable: dict[str, str] = field(default_factory=dict)
    """Why a metric of the model has no counterpart in the baseline."""
    baseline_lacks: frozenset[str] = frozenset()
    """The metrics that the baseline's inputs do not allow at all."""

    @property
    def alpha(self) -> float:
        return 1 - self.confidence

    @property
    def needs(self) -> frozenset[str]:
        """The statistics to compute. Warnings and per-class results read the cheap ones too."""
        return MERGEABLE_STATISTICS | {metric.source.statistic for metric in self.metrics}
