"""The weighted means of several per-row terms, and how much those means could vary."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Self

import numpy as np

from scorecards.columns import Floats, Weights
from scorecards.statistics.arithmetic import blocks


@dataclass(frozen=True)
class Moments:
    """With `d` for a row's terms less their means, and `w` for its weight:"""

    mass: float
    """Σ w"""
    squares: float
    """Σ w²"""
    mean: Floats
    """One for each term; NaN for a term that some row leaves undefined."""
    lean: Floats
    """Σ w² d, which a change of mean needs."""
    scatter: Floats
    """Σ w² d dᵀ"""

    @classmethod
    def of(cls, terms: Callable[[slice], Floats], weights: Weights) -> Self:
        """`terms` gives a fresh terms × rows array for a block of rows."""
        parts = (cls._of_block(terms(rows), weights[rows]) for rows in blocks(weights.size))
        return reduce(cls.merge, parts)

    @classmethod
    def _of_block(cls, terms: Floats, weights: Weights) -> Self:
        if weights.mass is None or weights.squares is None:
            mean = terms.mean(axis=1)
            mean[np.isinf(mean)] = np.nan
            terms -= mean[:, None]
            return cls(weights.size, weights.size, mean, np.zeros_like(mean), terms @ terms.T)
        mass = float(weights.mass.sum())
        mean = terms @ (weights.mass / mass)
        mean[np.isinf(mean)] = np.nan
        terms -= mean[:, None]
        weighted = terms * weights.squares
        squares = float(weights.squares.sum())
        return cls(mass, squares, mean, weighted.sum(axis=1), weighted @ terms.T)

    def merge(self, other: Self) -> Self:
        """Pairwise, as Chan, Golub and LeVeque do: raw sums of squares cancel at a large mean."""
        heavy, light = (self, other) if self.mass >= other.mass else (other, self)
        mass = self.mass + other.mass
        mean = heavy.mean + (light.mean - heavy.mean) * (light.mass / mass)
        (lean, scatter), (more_lean, more_scatter) = self._about(mean), other._about(mean)
        squares = self.squares + other.squares
        return type(self)(mass, squares, mean, lean + more_lean, scatter + more_scatter)

    def _about(self, mean: Floats) -> tuple[Floats, Floats]:
        gap = self.mean - mean
        lean = self.lean + self.squares * gap
        return lean, self.scatter + gap[:, None] * lean + self.lean[:, None] * gap

    def mapped(self, matrix: Floats, offset: Floats) -> Self:
        """The moments of the terms `matrix @ terms + offset`. An undefined term stays so."""
        mean = matrix @ np.nan_to_num(self.mean) + offset
        return replace(
            self,
            mean=np.where(np.isnan(self.mean), np.nan, mean),
            lean=matrix @ np.nan_to_num(self.lean),
            scatter=matrix @ np.nan_to_num(self.scatter) @ matrix.T,
        )

    @property
    def effective_rows(self) -> float:
        """Kish's size: the number of rows itself, when they weigh the same."""
        return self.mass / self.squares * self.mass if self.squares else 1

    @cached_property
    def covariance(self) -> Floats:
        """That of the means, with Bessel's correction; 0 for undefined terms and a lone row."""
        rows = self.effective_rows
        correction = rows / (rows - 1) if rows > 1 + 1e-9 else 0
        covariance = self.scatter / self.mass / self.mass * correction
        return np.where(np.isfinite(covariance), covariance, 0)
