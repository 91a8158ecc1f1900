"""The sizes of a regression's errors, in order."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from scorecards.statistics.distribution import Distribution
from scorecards.statistics.histogram import Histogram


@dataclass(frozen=True)
class AbsoluteErrors:
    sizes: Distribution
    largest: float
    histogram: Histogram | None = None
    """What `sizes` was read from, in a summary."""

    @classmethod
    def from_histogram(cls, histogram: Histogram, largest: float) -> Self:
        return cls(histogram.distribution(0), largest, histogram)

    def binned(self, capacity: int) -> Self:
        return self.from_histogram(Histogram.of([self.sizes], capacity), self.largest)

    def merge(self, other: Self) -> Self:
        assert self.histogram, "only binned errors merge"
        assert other.histogram, "only binned errors merge"
        largest = max(self.largest, other.largest)
        return self.from_histogram(self.histogram.merge(other.histogram), largest)

    def extremes(self) -> list[Self]:
        """The errors at their lowest and highest that the bins allow; none if not binned."""
        if not self.histogram:
            return []
        lows = self.histogram.lows
        highs = np.where(self.histogram.mixed, np.append(lows[1:], self.largest), lows)
        return [self, replace(self, sizes=replace(self.histogram, lows=highs).distribution(0))]
