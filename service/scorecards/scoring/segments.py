"""Splitting rows into groups by the values of columns."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Self

import numpy as np

from scorecards.contract.columns import MISSING, Floats, Ints, Labels, Weights
from scorecards.contract.labels import spelled
from scorecards.scoring.predictions import Rows
from scorecards.scoring.study import Group, KeyT, Where
from scorecards.statistics.distribution import Distribution
from scorecards.statistics.runs import grouped

MAX_UNCUT_VALUES = 20
_FIFTHS = np.arange(1, 5) / 5


def has_many_values(numbers: Floats) -> bool:
    def distinct(some: Floats) -> int:
        return len(np.unique(some[~np.isnan(some)]))

    # The first few rows nearly always settle it.
    return distinct(numbers[:1000]) > MAX_UNCUT_VALUES or distinct(numbers) > MAX_UNCUT_VALUES


@dataclass(frozen=True)
class Fifths:
    """Ranges that hold a fifth of the rows each, or fewer ranges where values tie."""

    edges: Floats

    @classmethod
    def of(cls, numbers: Floats, weights: Weights) -> Self:
        known = Distribution.of(
            numbers, Weights(weights.size, None, weights.count), ~np.isnan(numbers)
        )
        # An edge at the largest value would leave nothing above it.
        runner_up = known.values[known.values.searchsorted(known.values[-1]) - 1]
        return cls(np.unique(np.minimum(known.quantiles(_FIFTHS), runner_up)))

    def labels(self, numbers: Floats) -> Labels:
        edges = [repr(edge).removesuffix(".0") for edge in self.edges.tolist()]
        names = (f"<= {edges[0]}", *(f"({a}, {b}]" for a, b in pairwise(edges)), f"> {edges[-1]}")
        codes = np.where(np.isnan(numbers), MISSING, np.searchsorted(self.edges, numbers))
        return Labels(codes, names)


def crossed(columns: Sequence[Labels]) -> tuple[Ints, int]:
    """Each row's segment, in the order of the labels with missing last; and the most there are."""
    codes: Ints = np.zeros(len(columns[0]), dtype=np.intp)
    size = 1
    for column in columns:
        width = len(column.values) + 1
        codes *= width
        codes += column.codes
        codes[column.codes == MISSING] += width
        size *= width
        if size > len(codes):
            used, codes = np.unique(codes, return_inverse=True)
            size = len(used)
    return codes, size


def where(columns: Mapping[str, Labels], row: int) -> Where:
    return tuple(
        (name, None if column.codes[row] == MISSING else column.values[column.codes[row]])
        for name, column in columns.items()
    )


def describe(segment: Where) -> str:
    return " and ".join(
        f"{name} is missing" if value is None else f"{name} = {spelled(value)}"
        for name, value in segment
    )


def split(
    rows: Rows, codes: Ints, keys: Mapping[int, KeyT], dropped: Sequence[dict[str, int]]
) -> Iterator[Group[KeyT]]:
    """A group for each code in `keys`. One sort finds the rows of all of them, in their order."""
    order, runs = grouped(codes, len(dropped))
    for code, key in keys.items():
        own = order[runs.firsts[code] : runs.lasts[code] + 1]
        yield Group.of_rows(key, len(own), partial(rows.__getitem__, own), dropped[code])
