"""All the statistics of one model on some rows."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Self

from scorecards.contract.columns import Floats
from scorecards.statistics.absolute_errors import AbsoluteErrors
from scorecards.statistics.calibration import Calibration
from scorecards.statistics.confusion import Confusion
from scorecards.statistics.histogram import MIN_BINS
from scorecards.statistics.losses import Losses
from scorecards.statistics.ranking import Ranking
from scorecards.statistics.residuals import Residuals


@dataclass(frozen=True)
class Evidence:
    """A statistic is `None` where the inputs do not give it, or there are no rows."""

    rows: int = 0
    residuals: Residuals | None = None
    absolute_errors: AbsoluteErrors | None = None
    confusion: Confusion | None = None
    top_k: Confusion | None = None
    """Binary: every row is a positive, predicted so if its class is among the top k."""
    losses: Losses | None = None
    calibration: Calibration | None = None
    rankings: tuple[Ranking, ...] | None = None
    """One for a binary task; otherwise one for each class, against the rest."""
    pairwise_areas: Floats | None = None

    @cached_property
    def rankings_or_labels(self) -> tuple[Ranking, ...] | None:
        """For a binary task with no scores, the hard predictions stand in."""
        if self.rankings or not self.confusion:
            return self.rankings
        return (Ranking.from_labels(self.confusion.positive, self.confusion.squared.positive),)

    @property
    def means(self) -> Residuals | Losses:
        """The one statistic of its task that is made of moments."""
        means = self.residuals or self.losses
        assert means
        return means

    def totals(self) -> list[float]:
        """The sum of the weights according to each statistic. They agree, but for rounding."""
        return [
            *(each.moments.mass for each in (self.residuals, self.losses) if each),
            *(float(each.mass.sum()) for each in (self.confusion, self.top_k) if each),
            *(each.positives.total + each.negatives.total for each in self.rankings or ()),
            *([self.absolute_errors.weights.total] if self.absolute_errors else []),
            *([float(self.calibration.support.sum())] if self.calibration else []),
        ]

    def binned(self, bins_each: int, bins_in_all: int) -> Self:
        """The form that is small enough to keep, and that merges."""
        rankings = self.rankings or ()
        capacity = max(min(bins_each, bins_in_all // max(len(rankings), 1)), MIN_BINS)
        return replace(
            self,
            absolute_errors=self.absolute_errors and self.absolute_errors.binned(capacity),
            rankings=tuple(ranking.binned(capacity) for ranking in rankings) or None,
            pairwise_areas=None,
        )

    def merge(self, other: Self) -> Self:
        """Of binned evidence. A statistic that either side lacks is lacking in the whole."""
        if not (self.rows and other.rows):
            return self if self.rows else other
        statistics = (field.name for field in fields(self) if field.name != "rows")
        merged = {name: _merge(getattr(self, name), getattr(other, name)) for name in statistics}
        return type(self)(self.rows + other.rows, **merged)


def _merge(ours: Any, theirs: Any) -> Any:
    if ours is None or theirs is None:
        return None
    if isinstance(ours, tuple):
        return tuple(a.merge(b) for a, b in zip(ours, theirs, strict=True))
    return ours.merge(theirs)
