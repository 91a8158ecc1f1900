"""How far the reference's own windows stray from it, and so how far a later one may.

A window's PSI is about a sum of squared deviations, so its ratio to the mean PSI of the reference's
windows is about F-distributed. With one degree of freedom that is Student's prediction interval.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import special

from scorecards.contract.columns import Floats
from scorecards.contract.results.drift import ColumnProfile, WindowCounts
from scorecards.shift.binning import common_and_rare
from scorecards.shift.chance import NOISE_LEVEL, mean_noise, psi_terms


@dataclass(frozen=True)
class Spread:
    excess: float
    """The mean PSI of a window, less its sampling noise."""
    noise: float
    cycle: float
    """The mean PSI of a part of every window, such as all Mondays, less its sampling noise."""
    directions: float
    """In about how many independent ways the windows vary: the degrees of freedom of one PSI."""
    windows: float

    @classmethod
    def of(cls, column: ColumnProfile, own: Sequence[WindowCounts]) -> Self:
        """Each window is set against the rest of the reference."""
        counts, noise = _against_the_rest(column, own)
        terms = psi_terms(counts)
        psi = terms.sum(axis=-1)
        # The PSI of an unusually small window is mostly noise, and says little of the excess.
        expected = max(np.mean(psi - noise), 0) + noise + np.finfo(float).tiny
        weights = np.minimum(np.median(expected) / expected, 1) ** 2
        others, shares = counts / counts.sum(axis=-1, keepdims=True)
        deviations = np.sign(shares - others) * np.sqrt(np.abs(terms) * weights[:, None])
        return cls(
            excess=max(float(np.average(psi - noise, weights=weights)), 0),
            noise=float(np.average(noise, weights=weights)),
            cycle=_cycle(column),
            directions=_directions(deviations),
            windows=float(weights.sum() ** 2 / (weights**2).sum()),
        )

    def judge(self, counts: Floats, covered: float) -> tuple[float, float]:
        """The p-value and noise floor of a window, whose rows cover this share of its time."""
        sizes = counts.sum(axis=1)
        # A larger window than the reference's gets no less room: their noise may hide an excess.
        extra = max(float(mean_noise(sizes, counts[0] / sizes[0])) - self.noise, 0)
        # A smaller one's extra noise is spread over all the bins, so most of it hardly varies.
        unsure = extra / math.sqrt(max(counts.shape[1] - 2, 1))
        usual = self.excess / covered + self.cycle * (1 - covered) + self.noise
        offset, scale = extra - unsure, max(usual + unsure, np.finfo(float).eps)
        freedom = self.directions, self.directions * (self.windows - 1)
        p_value = special.fdtrc(*freedom, max(psi_terms(counts).sum() - offset, 0) / scale)
        return float(p_value), float(offset + scale * special.fdtri(*freedom, NOISE_LEVEL))


def _cycle(column: ColumnProfile) -> float:
    counts, noise = _against_the_rest(column, column.parts or [])
    rows = counts[1].sum(axis=-1)
    return max(float(np.average(psi_terms(counts).sum(axis=-1) - noise, weights=rows)), 0)


def _against_the_rest(column: ColumnProfile, own: Sequence[WindowCounts]) -> tuple[Floats, Floats]:
    """For each, the counts of the rest of the reference over its own, and their sampling noise."""
    binned = _binned_as_a_tally([column, *own])
    whole, each = binned[0], binned[1:]
    counts = np.array([whole - each, each])
    return counts, mean_noise(counts.sum(axis=-1), whole / whole.sum())


def _binned_as_a_tally(counted: Sequence[ColumnProfile | WindowCounts]) -> Floats:
    """A row for each. The first decides which bins are rare."""
    counts = np.array([[*each.counts, each.missing] for each in counted], dtype=np.float64)
    kept, rare = common_and_rare(counts[0, :-1])
    other = [counts[:, rare].sum(axis=1)] if len(rare) else []
    return np.column_stack([counts[:, kept], *other, counts[:, -1]])


def _directions(deviations: Floats) -> float:
    """Satterthwaite's count, lowered, since the largest direction alone makes the far tail.

    Simulation set how far, so that false alarms stay at their level over many columns.
    """
    covariance = deviations.T @ deviations
    squares = (covariance**2).sum()
    count = float(np.trace(covariance) ** 2 / squares) if squares else 1
    return max(count - 1, math.sqrt(count))
