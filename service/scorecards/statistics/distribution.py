"""Values in order, with their weights."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from scorecards.contract.columns import Bools, Floats, Ints, Weights, effective_rows

_ROUNDING = 1e-12
_SAMPLE_ROWS = 8191


@dataclass(frozen=True)
class Distribution:
    values: Floats
    """From low to high. They may repeat."""
    mass: Floats | None = None
    squares: Floats | None = None
    """Σ w and Σ w² at each value; `None` stands for ones."""

    @classmethod
    def of(cls, values: Floats, weights: Weights, among: Bools | None = None) -> Self:
        if weights.mass is None or weights.squares is None:
            # `sort` is four times as fast as `argsort`, and `compress` as indexing by a mask.
            chosen = values.copy() if among is None else values.compress(among)
            chosen.sort()
            return cls(chosen)
        rows = np.arange(len(values)) if among is None else np.flatnonzero(among)
        rows = rows[np.argsort(values[rows])]
        return cls(values[rows], weights.mass[rows], weights.squares[rows])

    @classmethod
    def around_median(cls, values: Floats, weights: Weights) -> Self:
        """One with the same median, found by sorting only the values that a sample puts near it."""
        step = len(values) // _SAMPLE_ROWS
        if step < 4:
            return cls.of(values, weights)
        sample = cls.of(values[::step], weights[::step])
        low, high = sample.quantiles(np.array([0.48, 0.52]))
        below, above = values < low, values > high
        sides = [
            np.count_nonzero(x) if weights.mass is None else weights.mass[x].sum()
            for x in (below, above)
        ]
        near = cls.of(values, weights, ~(below | above))
        if abs(sides[0] - sides[1]) > 0.99 * near.total:
            return cls.of(values, weights)
        mass = np.concatenate([sides[:1], near.sums()[0], sides[1:]])
        return cls(np.concatenate([[low], near.values, [high]]), mass, mass)

    @cached_property
    def _mass_from(self) -> Floats | None:
        return _sums_from(self.mass)

    @cached_property
    def _squares_from(self) -> Floats | None:
        return _sums_from(self.squares)

    def mass_from(self, places: Ints) -> Floats:
        """Σ w of the values at each place and after it."""
        return self._from(self._mass_from, places)

    def squares_from(self, places: Ints) -> Floats:
        return self._from(self._squares_from, places)

    def _from(self, sums: Floats | None, places: Ints) -> Floats:
        if sums is None:
            return np.subtract(len(self.values), places, dtype=np.float64)
        return sums[places]

    @property
    def total(self) -> float:
        return len(self.values) if self._mass_from is None else float(self._mass_from[0])

    @property
    def total_squares(self) -> float:
        return len(self.values) if self._squares_from is None else float(self._squares_from[0])

    @property
    def effective_rows(self) -> float:
        return effective_rows(self.total, self.total_squares)

    def at_least(self, thresholds: Floats) -> Floats:
        """Σ w of the values that reach each threshold."""
        return self.mass_from(np.searchsorted(self.values, thresholds))

    def span(self, values: Floats) -> tuple[Ints, Ints]:
        """Where the run of each of `values` starts and ends here. Fastest if they are in order."""
        start = np.searchsorted(self.values, values)
        tied = np.flatnonzero(self.values.take(start, mode="clip") == values)
        if not len(tied):
            return start, start
        end = start.copy()
        end[tied] = np.searchsorted(self.values, values[tied], side="right")
        return start, end

    def share_below(self, values: Floats) -> Floats:
        """The share of the weight under each of `values`, counting equal ones as half."""
        order = np.argsort(values)
        start, end = self.span(values[order])
        shares = np.empty(len(values))
        shares[order] = 1 - (self.mass_from(start) + self.mass_from(end)) / (2 * self.total)
        return shares

    def distinct(self) -> Self:
        """Each value once."""
        first = np.ones(len(self.values), dtype=bool)
        np.not_equal(self.values[1:], self.values[:-1], out=first[1:])
        if first.all():
            return self
        starts = np.flatnonzero(first)
        if self.mass is None or self.squares is None:
            counts = np.diff(starts, append=len(first)).astype(np.float64)
            return type(self)(self.values[starts], counts, counts)
        mass, squares = (np.add.reduceat(each, starts) for each in (self.mass, self.squares))
        return type(self)(self.values[starts], mass, squares)

    def sums(self) -> tuple[Floats, Floats]:
        """Σ w and Σ w² at each value, as arrays not to be written."""
        if self.mass is None or self.squares is None:
            ones = np.broadcast_to(1.0, len(self.values))
            return ones, ones
        return self.mass, self.squares

    def quantiles(self, shares: Floats) -> Floats:
        """The lowest value that has each share of the weight at or under it."""
        cumulative = np.cumsum(self.sums()[0])
        places: Ints = np.searchsorted(cumulative, shares * cumulative[-1] * (1 - _ROUNDING))
        return self.values[places]

    def median(self) -> np.float64:
        """Halfway between two values, where the weight splits evenly there."""
        if self.mass is None:
            low, high = (len(self.values) - 1) // 2, len(self.values) // 2
        else:
            # Both sides are summed from their own ends, so equal weights round alike.
            below = np.cumsum(self.mass)
            above = self.mass_from(np.arange(1, len(below) + 1))
            slack = _ROUNDING * self.total
            low, high = (int(np.argmax(below - above > gap)) for gap in (-slack, slack))
        return np.float64((self.values[low] + self.values[high]) / 2)


def _sums_from(values: Floats | None) -> Floats | None:
    return None if values is None else np.append(np.cumsum(values[::-1])[::-1], 0)
