"""The best way to merge items into a few bins, as the longest path through a graph.

A vertex is a set of items, and holds their totals. An arc adds one bin: the items that its end has
and its start lacks. A path from no items to all of them is then a partition.
"""

from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np
from numpy.typing import NDArray

from scorecards.contract.columns import Bools, Floats, Ints
from scorecards.trees.criteria import lowest_tie


@dataclass(frozen=True)
class Graph:
    totals: Floats
    """Quantities × vertices. The first vertex is empty, and the last has every item."""
    starts: Ints
    ends: Ints

    @classmethod
    def of_runs(cls, items: Floats, floating: Floats | None = None) -> Self:
        """Bins of neighbours. Vertex k has the first k items.

        A `floating` item may join any one bin. The vertices then come twice: without it, and with.
        """
        totals = np.column_stack([np.zeros(len(items)), items.cumsum(axis=1)])
        size = totals.shape[1]
        ends, starts = np.nonzero(np.tri(size, k=-1, dtype=bool))
        if floating is None:
            return cls(totals, starts, ends)
        return cls(
            np.hstack([totals, totals + floating]),
            np.concatenate([starts, starts, starts + size]),
            np.concatenate([ends, ends + size, ends + size]),
        )

    @classmethod
    def of_subsets(cls, items: Floats) -> Self:
        """Bins of any items. A vertex's bits say which it has."""
        totals = np.zeros((len(items), 1))
        for item in items.T:
            totals = np.hstack([totals, totals + item[:, np.newaxis]])
        return cls(totals, *_subset_arcs(items.shape[1]))

    def in_bins(self, per_vertex: Floats) -> Floats:
        """How much of a quantity each arc's bin holds."""
        return per_vertex.take(self.ends) - per_vertex.take(self.starts)

    def only(self, arcs: Bools) -> Self:
        return type(self)(self.totals, self.starts[arcs], self.ends[arcs])

    def longest_path(self, gains: Floats, rising: Floats, most: int) -> tuple[float, Ints]:
        """The gain and the vertices of the best path of up to `most` arcs; −inf if there is none.

        Along it, `rising` never falls. Of equal paths, the one of fewest arcs wins.
        """
        # In this order, the arcs that may come before a given one lie side by side.
        arrivals = _pairs(self.ends, rising)
        order = arrivals.argsort(kind="stable")
        starts, ends, gains = self.starts[order], self.ends[order], gains[order]
        before = arrivals[order].searchsorted(_pairs(starts, rising[order]), side="right") - 1
        onward = np.where((before >= 0) & (ends[before] == starts), gains, -np.inf)
        # For each number of arcs, the gain of the best path that ends with each arc.
        layers = [np.where(starts == 0, gains, -np.inf)]
        for _ in range(most - 1):
            layers.append(np.maximum.accumulate(_pairs(ends, layers[-1])).imag[before] + onward)
        vertex, last = self.totals.shape[1] - 1, len(ends) - 1
        complete = [layer[ends.searchsorted(vertex) :].max(initial=-np.inf) for layer in layers]
        if (best := float(max(complete))) == -np.inf:
            return best, np.empty(0, dtype=np.intp)
        path = [vertex]
        for layer in layers[int(np.argmax(np.array(complete) >= lowest_tie(best, 1.0))) :: -1]:
            first = int(ends.searchsorted(path[-1]))
            arc = first + int(layer[first : last + 1].argmax())
            path.append(int(starts[arc]))
            last = int(before[arc])
        return best, np.array(path[::-1])


def _pairs(first: Ints, second: Floats) -> NDArray[np.complex128]:
    """numpy orders complex numbers as pairs: by the real part, then by the imaginary."""
    pairs = first.astype(np.complex128)
    pairs.imag = second
    return pairs


@cache
def _subset_arcs(items: int) -> tuple[Ints, Ints]:
    """Each bin takes the first item that is left, so that a partition has only one path."""
    vertices = np.arange(2**items)
    needed = vertices | (vertices + 1)
    ends, starts = np.nonzero(vertices[:, np.newaxis] & needed == needed)
    return starts, ends
