"""The sizes of a regression's errors."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from scorecards.contract.columns import Floats, Weights
from scorecards.statistics.distribution import Distribution
from scorecards.statistics.histogram import Histogram


@dataclass(frozen=True)
class AbsoluteErrors:
    sizes: Floats
    weights: Weights
    histogram: Histogram | None = None
    """What `sizes` was read from, in a summary."""
    largest: float = 0
    """The upper end of the histogram's last bin."""

    @classmethod
    def from_histogram(cls, histogram: Histogram, largest: float) -> Self:
        weights = Weights(len(histogram.lows), histogram.mass[0])
        return cls(histogram.lows, weights, histogram, largest)

    def binned(self, capacity: int) -> Self:
        in_order = Distribution.of(self.sizes, self.weights)
        return self.from_histogram(Histogram.of([in_order], capacity), float(in_order.values[-1]))

    def merge(self, other: Self) -> Self:
        assert self.histogram, "only binned errors merge"
        assert other.histogram, "only binned errors merge"
        largest = max(self.largest, other.largest)
        return self.from_histogram(self.histogram.merge(other.histogram), largest)

    def extremes(self) -> list[Self]:
        """The errors at their highest that the bins allow, as `sizes` are their lowest."""
        if not self.histogram:
            return []
        next_lows = np.append(self.sizes[1:], self.largest)
        return [replace(self, sizes=np.where(self.histogram.mixed, next_lows, self.sizes))]
