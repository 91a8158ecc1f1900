"""What the mean losses of predicted probabilities are made of."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from scorecards.contract.columns import Floats, Ints, Weights
from scorecards.statistics.moments import Moments

LOG, BRIER = range(2)
TERM_COUNT = 2
SMALLEST_PROBABILITY = 2.0**-52
_WORST_LOG_LOSS = -np.log(SMALLEST_PROBABILITY)


@dataclass(frozen=True)
class Losses:
    moments: Moments
    clipped: bool
    """Whether a certain prediction was wrong."""

    @classmethod
    def of(cls, actual: Ints, probabilities: Floats, weights: Weights) -> Self:
        worst = 0.0

        def terms(rows: slice) -> Floats:
            nonlocal worst
            block = row_terms(actual[rows], probabilities[..., rows])
            worst = max(worst, block[LOG].max())
            return block

        moments = Moments.of(terms, weights, width=TERM_COUNT + 3 * probabilities[..., 0].size)
        return cls(moments, bool(worst >= _WORST_LOG_LOSS))

    def merge(self, other: Self) -> Self:
        return type(self)(self.moments.merge(other.moments), self.clipped or other.clipped)

    def with_unseen(self, share: float) -> list[Self]:
        """What these would be if a `share` of rows, none yet seen, were certain: right or wrong."""
        mean = self.moments.mean
        return [
            replace(self, moments=replace(self.moments, mean=mean + share * (unseen - mean)))
            for unseen in (np.zeros(TERM_COUNT), np.array([_WORST_LOG_LOSS, 1]))
        ]


def row_terms(actual: Ints, probabilities: Floats) -> Floats:
    """Terms × rows, from the positive class's probability or from classes × rows."""
    terms = np.empty((TERM_COUNT, len(actual)))
    if probabilities.ndim == 1:
        truth = actual.astype(np.float64)
        np.square(truth - probabilities, out=terms[BRIER])
        of_truth = np.abs(1 - truth - probabilities)
    else:
        cells = actual, np.arange(len(actual))
        of_truth, misses = probabilities[cells], probabilities.copy()
        misses[cells] -= 1
        np.einsum("kn,kn->n", misses, misses, out=terms[BRIER])
    np.subtract(0, np.log(np.maximum(of_truth, SMALLEST_PROBABILITY)), out=terms[LOG])
    return terms
