"""Sums and quotients that stay right at the edges."""

from collections.abc import Iterator

import numpy as np

from scorecards.columns import Floats

Real = Floats | np.float64
"""One value, or one for each class or resample."""

# A dozen arrays of this length fit the processor's cache, which makes row sums twice as fast.
_BLOCK_ROWS = 8192


def ratio(numerator: Real | float, denominator: Real | float) -> Floats:
    """NaN where the denominator is 0: no epsilon, and no invented value."""
    return np.asarray(numerator / np.where(denominator == 0, np.nan, denominator))


def dot(left: Floats, right: Floats) -> np.float64:
    """Not `@`, whose BLAS threads stall for milliseconds on a busy server."""
    return np.float64(np.einsum("i,i", left, right))


def sum_of_others(values: Floats) -> Floats:
    """For each place on the first axis, the sum of the rest. `total − own` would cancel."""
    if len(values) == 2:
        return values[::-1]
    others = np.zeros_like(values)
    others[1:] = np.cumsum(values[:-1], axis=0)
    others[:-1] += np.cumsum(values[:0:-1], axis=0)[::-1]
    return others


def blocks(size: int) -> Iterator[slice]:
    return (slice(start, start + _BLOCK_ROWS) for start in range(0, size, _BLOCK_ROWS))
