"""The weighted means of several per-row terms, and how much those means could vary."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Self

import numpy as np

from scorecards.contract.columns import Floats, Weights, effective_rows
from scorecards.statistics.arithmetic import blocks, near_one, sum_over_rows


@dataclass(frozen=True)
class Moments:
    """Below, `w` is a row's weight, and `d` is its terms less their means."""

    mass: float
    """Σ w"""
    squares: float
    """Σ w²"""
    mean: Floats
    """One for each term; NaN for a term that some row leaves undefined."""
    lean: Floats
    """Σ w² d. Merging needs it, to move `scatter` to another mean."""
    scatter: Floats
    """Σ w² d dᵀ"""

    @classmethod
    def of(
        cls,
        terms: Callable[[slice], Floats],
        weights: Weights,
        width: int,
        joint: Sequence[range] = (),
    ) -> Self:
        """`terms` gives a fresh terms × rows array for a block of rows, of `width` values each.

        Every term gets its variance, but covariances are kept only within each range of `joint`.
        """
        each = blocks(weights.size, width)
        pairs = [(term, slice(group[0], term)) for group in joint for term in group[1:]]
        whole = cls.pooled([cls._of_block(terms(rows), weights[rows], pairs) for rows in each])
        return replace(whole, mean=np.where(np.isinf(whole.mean), np.nan, whole.mean))

    @classmethod
    def _of_block(cls, terms: Floats, weights: Weights, pairs: list[tuple[int, slice]]) -> Self:
        if weights.mass is None or weights.squares is None:
            mass = squares = float(weights.size)
            mean = sum_over_rows(terms) / mass
            terms -= mean[:, None]
            weighted, lean = terms, np.zeros(len(mean))
        else:
            mass, squares = float(weights.mass.sum()), float(weights.squares.sum())
            shares = near_one(weights.mass, mass)
            mean = np.vecdot(terms, shares) / shares.sum()
            terms -= mean[:, None]
            weighted = terms * weights.squares
            lean = weighted.sum(axis=1)
        scatter = np.diag(np.vecdot(weighted, terms))
        # Twice as fast as one product of such flat matrices.
        for term, earlier in pairs:
            products = np.vecdot(terms[earlier], weighted[term])
            scatter[term, earlier] = scatter[earlier, term] = products
        return cls(mass, squares, mean, lean, scatter)

    @classmethod
    def pooled(cls, parts: Sequence[Self]) -> Self:
        """Each part moves to the common mean: raw sums of squares would cancel at a large one."""
        if len(parts) == 1:
            return parts[0]
        mass, squares, means, leans, scatters = (
            np.array([getattr(part, field.name) for part in parts]) for field in fields(cls)
        )
        heaviest = means[mass.argmax()]
        mean = heaviest + (mass / mass.sum()) @ (means - heaviest)
        gaps = means - mean
        moved = leans + squares[:, None] * gaps
        scatter = scatters.sum(axis=0) + gaps.T @ moved + leans.T @ gaps
        return cls(float(mass.sum()), float(squares.sum()), mean, moved.sum(axis=0), scatter)

    def merge(self, other: Self) -> Self:
        return self.pooled([self, other])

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
        return effective_rows(self.mass, self.squares)

    @property
    def overflowed(self) -> bool:
        """Whether some term has a mean, but a spread too large for a float."""
        return bool((np.isfinite(self.mean) & ~np.isfinite(self.scatter.diagonal())).any())

    @cached_property
    def covariance(self) -> Floats:
        """That of the means, with Bessel's correction; 0 for undefined terms and a lone row."""
        rows = self.effective_rows
        correction = rows / (rows - 1) if rows > 1 + 1e-9 else 0
        covariance = self.scatter / self.mass / self.mass * correction
        return np.where(np.isfinite(covariance), covariance, 0)

    @cached_property
    def errors(self) -> Floats:
        """The standard error of each mean."""
        return np.sqrt(np.maximum(self.covariance.diagonal(), 0))
