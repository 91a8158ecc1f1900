"""Predicted probabilities beside what happened, in ten bins of equal width."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from scorecards.contract.columns import Floats
from scorecards.statistics.arithmetic import ratio
from scorecards.statistics.distribution import Distribution
from scorecards.statistics.ranking import Ranking

BINS = 10
EDGES = np.arange(BINS + 1) / BINS
"""A bin holds its lower edge; the last one holds 1 too."""


@dataclass(frozen=True)
class Calibration:
    support: Floats
    expected: Floats
    """The weighted sum of the probabilities in each bin."""
    observed: Floats
    """The weight of the rows in each bin for which the event happened."""

    @classmethod
    def of(cls, ranking: Ranking) -> Self:
        """From the sorted scores, in which each bin is a slice."""
        happened, expected = _bin_sums(ranking.positives)
        did_not, more_expected = _bin_sums(ranking.negatives)
        return cls(happened + did_not, expected + more_expected, happened)

    @property
    def gaps(self) -> Floats:
        """What was expected less what happened, in each bin, as a share of all the rows."""
        return ratio(self.expected - self.observed, self.support.sum())

    def merge(self, other: Self) -> Self:
        return type(self)(
            self.support + other.support,
            self.expected + other.expected,
            self.observed + other.observed,
        )


def _bin_sums(scores: Distribution) -> tuple[Floats, Floats]:
    cuts = [0, *np.searchsorted(scores.values, EDGES[1:-1]).tolist(), len(scores.values)]
    used = [place for place, (start, end) in enumerate(pairwise(cuts)) if start < end]
    starts = [cuts[place] for place in used]
    mass, sums = np.zeros((2, BINS))
    if used and scores.mass is None:
        mass[:], sums[used] = np.diff(cuts), np.add.reduceat(scores.values, starts)
    elif used and scores.mass is not None:
        mass[used] = np.add.reduceat(scores.mass, starts)
        sums[used] = np.add.reduceat(scores.values * scores.mass, starts)
    return mass, sums
