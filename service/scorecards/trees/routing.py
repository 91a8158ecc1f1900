"""Sending rows down a tree."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scorecards.contract.columns import MISSING, Feature, Floats, Ints, Labels
from scorecards.trees.budget import OVERHEAD, TreeBudget

LEAF = -1
"""The feature of a node that asks nothing."""
NOWHERE = -1
"""The child for an answer that a node has no branch for."""
AT_MOST, ABOVE = 0, 1
"""The answers to "x <= threshold?", besides `MISSING`."""
_ANSWERS = 2**32
"""More than a question can have, so that a node and an answer pack into one key."""


def _answers(column: Feature, rows: Ints, threshold: Floats) -> Ints:
    """The rows' categories; for numbers, `AT_MOST` or `ABOVE`; or `MISSING`."""
    if isinstance(column, Labels):
        return column.codes[rows]
    values = column[rows]
    return np.where(np.isnan(values), MISSING, values > threshold)


@dataclass(frozen=True)
class Router:
    """Each node's question, and the child that each answer leads to."""

    feature: Ints
    threshold: Floats
    node: Ints
    answer: Ints
    child: Ints
    """With `node` and `answer`, one entry for each route."""

    @cached_property
    def _lookup(self) -> tuple[Ints, Ints]:
        keys = _keys(self.node, self.answer)
        order = keys.argsort()
        # A last key that nothing matches keeps every search within the array.
        return np.append(keys[order], np.iinfo(np.int64).max), np.append(self.child[order], NOWHERE)

    @cached_property
    def _first_routes(self) -> Ints:
        return self._lookup[0].searchsorted(np.arange(len(self.feature)) * _ANSWERS)

    def step(self, features: Sequence[Feature], rows: Ints, nodes: Ints) -> Ints:
        """The child that each row goes to from its node, or `NOWHERE`."""
        asked = self.feature[nodes]
        given = np.zeros(len(rows), dtype=np.int64)
        for feature in np.flatnonzero(np.bincount(asked - LEAF)[1:]).tolist():
            here = np.flatnonzero(asked == feature)
            given[here] = _answers(features[feature], rows[here], self.threshold[nodes[here]])
        keys, (known, children) = _keys(nodes, given), self._lookup
        # A node's answers mostly follow one another, so a guess spares most rows the search.
        firsts = self._first_routes[nodes]
        places = np.clip(firsts + (keys - known[firsts]), 0, len(known) - 1)
        missed = np.flatnonzero(known[places] != keys)
        places[missed] = known.searchsorted(keys[missed])
        return np.where((known[places] == keys) & (asked != LEAF), children[places], NOWHERE)

    def descend(
        self, features: Sequence[Feature], size: int, budget: TreeBudget
    ) -> Iterator[tuple[Ints, Ints, Ints]]:
        """For each level, the rows that go a step further: (rows, from which node, to which)."""
        rows: Ints = np.arange(size)
        nodes: Ints = np.zeros(size, dtype=np.intp)
        while len(rows):
            budget.spend(len(rows) + OVERHEAD)
            children = self.step(features, rows, nodes)
            moving = np.flatnonzero(children != NOWHERE)
            rows, parents, nodes = rows[moving], nodes[moving], children[moving]
            yield rows, parents, nodes

    def ends(self, features: Sequence[Feature], size: int, budget: TreeBudget) -> Ints:
        """The node where each row stops."""
        ends = np.zeros(size, dtype=np.intp)
        for rows, _, nodes in self.descend(features, size, budget):
            ends[rows] = nodes
        return ends


def _keys(node: Ints, answer: Ints) -> Ints:
    return node.astype(np.int64) * _ANSWERS + answer - MISSING
