"""Arithmetic on many groups at once, each a run of neighbours in one array."""

from functools import cached_property
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from scorecards.contract.columns import Bools, Floats, Ints

ScalarT = TypeVar("ScalarT", bound=np.generic)


class Runs:
    """Consecutive runs, none of them empty, along the last axis of an array."""

    def __init__(self, sizes: Ints) -> None:
        self.sizes = sizes
        self.lasts: Ints = sizes.cumsum() - 1
        self.firsts: Ints = self.lasts - sizes + 1

    @classmethod
    def ending(cls, is_last: Bools) -> Self:
        return cls(np.diff(np.flatnonzero(is_last), prepend=-1))

    def __len__(self) -> int:
        return len(self.sizes)

    @cached_property
    def owner(self) -> Ints:
        """The run that each item is in."""
        return self.spread(np.arange(len(self)))

    def spread(self, per_run: NDArray[ScalarT]) -> NDArray[ScalarT]:
        """Each run's value, for each of its items."""
        return per_run.repeat(self.sizes, axis=-1)

    def reduce(self, how: np.ufunc, values: NDArray[ScalarT]) -> NDArray[ScalarT]:
        reduced: NDArray[ScalarT] = how.reduceat(values, self.firsts, axis=-1)
        return reduced

    def sum(self, values: NDArray[ScalarT]) -> NDArray[ScalarT]:
        return self.reduce(np.add, values)

    def running(self, values: Floats) -> Floats:
        """Running sums that start afresh in each run.

        One sum passes through all the runs. So that they cost each other no precision, each run's
        values must be whole numbers or add up to about 0.
        """
        totals = values.cumsum(axis=-1)
        if len(self) > 1:
            carried = totals[..., self.firsts - 1]
            carried[..., 0] = 0
            totals -= self.spread(carried)
        return totals

    def first_where(self, found: Bools) -> Ints:
        """The place of each run's first true item. Every run must have one."""
        places = np.flatnonzero(found)
        return places[places.searchsorted(self.firsts)]


def grouped(keys: NDArray[Any], groups: int) -> tuple[Ints, Runs]:
    """The order that puts keys from 0 up to `groups` in runs, and those runs."""
    # On 8 and 16 bits, numpy's stable sort is a radix sort.
    order = keys.astype(np.min_scalar_type(groups)).argsort(kind="stable")
    return order, Runs(np.bincount(keys, minlength=groups))
