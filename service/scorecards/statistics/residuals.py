"""What regression metrics are made of."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from scorecards.contract.columns import Floats, Weights
from scorecards.statistics.arithmetic import Real, dot, near_one, sum_over_rows
from scorecards.statistics.moments import Moments

# The terms, in their stored order. Actual, predicted and error on their axes, and their products:
Y, P, E, YY, PP, EE, YP = range(7)
# error², |error| and |actual| in their axes' units:
SQUARED, ABSOLUTE, SIZE = range(7, 10)
# Those that have no unit:
RELATIVE, SQUARED_RELATIVE, SYMMETRIC, SQUARED_LOG = range(10, 14)
TERM_COUNT = 14
# A formula may combine terms only within one of these: other covariances are not worth their time.
_JOINT = range(Y, SQUARED + 1), range(ABSOLUTE, SIZE + 1)
_PRODUCTS = {YY: (Y, Y), PP: (P, P), EE: (E, E), YP: (Y, P)}
_SMALLEST_UNIT = 2.0**-1000


@dataclass(frozen=True)
class Axis:
    """Measures a column from its mean, so that squares neither cancel nor overflow."""

    low: float
    high: float
    origin: float

    @classmethod
    def of(cls, values: Floats, shares: Floats | None) -> Self:
        mean = (
            sum_over_rows(values) / len(values)
            if shares is None
            else dot(values, shares) / shares.sum()
        )
        return cls._around(float(values.min()), float(values.max()), float(mean))

    @classmethod
    def _around(cls, low: float, high: float, mean: float) -> Self:
        # Held inside the range, so that a constant column measures exactly 0.
        return cls(low, high, min(max(mean, low), high))

    def merge(self, other: Self, share: float) -> Self:
        mean = self.origin + (other.origin - self.origin) * share
        return self._around(min(self.low, other.low), max(self.high, other.high), mean)

    @property
    def reach(self) -> float:
        return max(abs(self.low), abs(self.high))

    @cached_property
    def unit(self) -> float:
        """A power of two, so that scaling by it is exact."""
        return math.ldexp(1, math.frexp(max(self.reach, _SMALLEST_UNIT))[1])


Axes = tuple[Axis, Axis, Axis]


@dataclass(frozen=True)
class Residuals:
    axes: Axes
    """Of the actual values, the predicted ones and the errors."""
    moments: Moments

    @classmethod
    def of(cls, actual: Floats, predicted: Floats, errors: Floats, weights: Weights) -> Self:
        shares = None if weights.mass is None else near_one(weights.mass, weights.total)
        y, p, e = (Axis.of(values, shares) for values in (actual, predicted, errors))
        axes = y, p, e
        moments = Moments.of(
            lambda rows: row_terms(actual[rows], predicted[rows], axes), weights, TERM_COUNT, _JOINT
        )
        return cls(axes, moments)

    def merge(self, other: Self) -> Self:
        share = other.moments.mass / (self.moments.mass + other.moments.mass)
        y, p, e = (a.merge(b, share) for a, b in zip(self.axes, other.axes, strict=True))
        axes = y, p, e
        return type(self)(axes, self._moments_on(axes).merge(other._moments_on(axes)))

    def _moments_on(self, axes: Axes) -> Moments:
        """On other axes each value is `scale·z + shift`, so each term is linear in the old ones."""
        pairs = list(zip(self.axes, axes, strict=True))
        scale = [old.unit / new.unit for old, new in pairs]
        shift = [(old.origin - new.origin) / new.unit for old, new in pairs]
        matrix, offset = np.eye(TERM_COUNT), np.zeros(TERM_COUNT)
        for term in (Y, P, E):
            matrix[term, term], offset[term] = scale[term], shift[term]
        for term, (a, b) in _PRODUCTS.items():
            matrix[term, term], offset[term] = scale[a] * scale[b], shift[a] * shift[b]
            matrix[term, a] += scale[a] * shift[b]
            matrix[term, b] += scale[b] * shift[a]
        for term, factor in ((SQUARED, scale[E] ** 2), (ABSOLUTE, scale[E]), (SIZE, scale[Y])):
            matrix[term, term] = factor
        return self.moments.mapped(matrix, offset)

    def mean(self, term: int) -> Real:
        mean: Real = self.moments.mean[term]
        return mean

    def covariance(self, product: int) -> Real:
        """The variance (`YY`, `PP`, `EE`) or covariance (`YP`), in the axes' units."""
        a, b = _PRODUCTS[product]
        return self.mean(product) - self.mean(a) * self.mean(b)

    @property
    def error_unit(self) -> float:
        return self.axes[E].unit

    @property
    def error_unit_in_actual(self) -> float:
        return self.axes[E].unit / self.axes[Y].unit

    def with_unseen(self, share: float) -> list[Self]:
        """What these would be if a `share` of rows, none yet seen, were right or far off."""
        actual = max(self.axes[Y].low, self.axes[Y].high, key=abs)
        spread = max(self.axes[Y].high - self.axes[Y].low, 2 * self.axes[E].reach)
        miss = spread or abs(actual) or 1
        truth = np.array([actual])
        weights = Weights(1, np.array([self.moments.mass * share / (1 - share)]))
        return [
            self.merge(self.of(truth, guess, truth - guess, weights))
            for guess in (truth - miss, truth, truth + miss)
        ]


def row_terms(actual: Floats, predicted: Floats, axes: Axes) -> Floats:
    """Terms × rows. Each is written in place, which halves the time."""
    terms = np.empty((TERM_COUNT, len(actual)))
    y, p, e, yy, pp, ee, yp, squared, miss, size, relative, squared_relative, symmetric, log = terms
    np.abs(np.subtract(actual, predicted, out=e), out=miss)
    np.square(np.divide(miss, np.abs(actual, out=size), out=relative), out=squared_relative)
    np.divide(miss, np.add(size, np.abs(predicted, out=symmetric), out=symmetric), out=symmetric)
    symmetric *= 2
    if min(axes[Y].low, axes[P].low) < 0:
        log[:] = np.nan
    else:
        # One logarithm of the ratio: the difference of two would cancel for large values.
        np.add(np.minimum(actual, predicted, out=log), 1, out=log)
        np.square(np.log1p(np.divide(miss, log, out=log), out=log), out=log)
    for values, centred, square, axis in zip(
        (actual, predicted, e), (y, p, e), (yy, pp, ee), axes, strict=True
    ):
        np.subtract(values, axis.origin, out=centred)
        np.square(np.multiply(centred, 1 / axis.unit, out=centred), out=square)
    np.multiply(y, p, out=yp)
    np.square(np.multiply(miss, 1 / axes[E].unit, out=miss), out=squared)
    size *= 1 / axes[Y].unit
    return terms
