"""Sums and quotients that stay right at the edges."""

import math
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np

from scorecards.contract.columns import Bools, Floats

Real = Floats | np.float64
"""One value, or one for each class or resample."""

ItemT = TypeVar("ItemT")
ResultT = TypeVar("ResultT")

# So many floats fit the processor's cache, which makes sums over rows twice as fast.
_BLOCK_VALUES = 2**17
# BLAS shares a longer product among threads, which is 20 times as slow on a busy machine.
_BLOCK_ROWS = 10_000
# With fewer rows, starting threads takes longer than they save.
_ROWS_WORTH_THREADS = 50_000


def ratio(numerator: Real | float, denominator: Real | float) -> Floats:
    """NaN where the denominator is 0: no epsilon, and no invented value."""
    if isinstance(denominator, int | float):  # The usual case, ten times as fast as `where`.
        return np.asarray(numerator / (denominator or np.nan))
    return np.asarray(numerator / np.where(denominator == 0, np.nan, denominator))


def dot(left: Floats, right: Floats) -> np.float64:
    return np.float64(left @ right if len(left) <= _BLOCK_ROWS else np.einsum("i,i", left, right))


def sum_over_rows(values: Floats) -> Floats:
    """Over the last axis; twice as fast as `sum`."""
    return np.asarray(np.einsum("...r->...", values))


def near_one(values: Floats, total: float) -> Floats:
    """Scaled by a power of two, which is exact, so that `total` would be just under 1."""
    return np.ldexp(values, -math.frexp(total)[1])


def sum_among(values: Floats, among: Bools) -> Floats:
    """Over the classes, which are the first axis. `among` may differ from resample to resample."""
    return np.asarray(np.where(among.T, values.T, 0).sum(axis=-1))


def mean_among(values: Floats, among: Bools) -> Floats:
    return ratio(sum_among(values, among), among.sum(axis=0))


def sum_of_others(values: Floats) -> Floats:
    """For each place on the first axis, the sum of the rest. `total − own` would cancel."""
    if len(values) == 2:
        return values[::-1]
    others = np.zeros_like(values)
    others[1:] = np.cumsum(values[:-1], axis=0)
    others[:-1] += np.cumsum(values[:0:-1], axis=0)[::-1]
    return others


def blocks(rows: int, values_in_a_row: int) -> Iterator[slice]:
    step = min(max(_BLOCK_VALUES // values_in_a_row, 256), _BLOCK_ROWS)
    return (slice(start, start + step) for start in range(0, rows, step))


def across_cores(
    function: Callable[[ItemT], ResultT], items: Iterable[ItemT], rows: int
) -> list[ResultT]:
    """`map` for work such as sorting so many rows, during which numpy lets other threads run."""
    if rows < _ROWS_WORTH_THREADS:
        return [function(item) for item in items]
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        return list(pool.map(function, items))
