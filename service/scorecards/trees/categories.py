"""The best split of categories: a branch for each, or two groups."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from scorecards.contract.columns import MISSING, Bools, Floats, Ints, Labels
from scorecards.statistics.runs import Runs, grouped
from scorecards.trees.budget import TreeBudget
from scorecards.trees.criteria import lowest_tie, surprise
from scorecards.trees.level import BLOCK, LEAST_SHARE, Level, Offer, Routes, two_way_information

_MOST_TRIED_IN_FULL = 12
"""Up to this many categories in a node, every grouping is tried if a sweep could miss the best."""
_MOST_SWEEPS = 8


@dataclass(frozen=True)
class _Cells:
    """Each category that occurs in each node."""

    nodes: Runs
    code: Ints
    rows: Floats
    part: Floats
    """Of the node's weight."""
    surplus: Floats
    """Classes × cells."""
    shares: Floats
    """Classes × nodes."""


class CategorySearch:
    """A categorical feature, with its rows in order of category, and missing values last."""

    def __init__(
        self, labels: Labels, budget: TreeBudget, *, binary: bool, handicap: bool = False
    ) -> None:
        self.codes, self.budget, self.binary, self.handicap = labels.codes, budget, binary, handicap
        last = len(labels.values)
        places = np.where(self.codes == MISSING, last, self.codes.astype(np.intp))
        self.orders: list[Ints] = [grouped(places, last + 1)[0]]

    def offer(self, level: Level) -> Offer:
        cells = self._cells(level)
        nodes = cells.nodes
        gain, information, branch = (self._in_two if self.binary else _apart)(level, cells)
        if self.handicap:
            # What picking among the groupings gains from noise alone.
            gain = gain - np.maximum(nodes.sizes - 2, 0) * level.impurity / level.census.rows
            gain[gain < 0] = -np.inf
        routes = Routes(nodes.owner, cells.code, branch)
        return Offer(gain, information, np.full(len(nodes), np.nan), routes)

    def _cells(self, level: Level) -> _Cells:
        order = self.orders[0]
        codes = self.codes.take(order)
        ends_cell = np.append(codes[:-1] != codes[1:], True)
        ends_cell[level.nodes.lasts] = True
        cells = Runs.ending(ends_cell)
        self.budget.hold(len(cells) * level.sample.width)
        blocks = [(cells.sum(deviation), shares) for deviation, shares in level.deviations(order)]
        surplus, shares = (np.concatenate(each) for each in zip(*blocks, strict=True))
        return _Cells(
            nodes=Runs(np.bincount(level.nodes.owner[cells.firsts])),
            code=codes[cells.firsts],
            rows=cells.sum(level.counts(order)),
            part=np.maximum(cells.sum(level.parts(order)), LEAST_SHARE),
            surplus=surplus,
            shares=shares,
        )

    def _in_two(self, level: Level, cells: _Cells) -> tuple[Floats, Floats, Ints]:
        nodes = cells.nodes
        gain, is_left = _sweep_by_rate(level, cells)
        if level.sample.width > 2 or level.min_rows > 1:
            for size in np.unique(nodes.sizes).tolist():
                if 2 < size <= _MOST_TRIED_IN_FULL:
                    self._try_every_grouping(level, cells, size, gain, is_left)
        # The first branch is the one with the first category.
        branch = (is_left != nodes.spread(is_left[nodes.firsts])).astype(np.intp)
        return gain, two_way_information(nodes.sum(cells.part * is_left)), branch

    def _try_every_grouping(
        self, level: Level, cells: _Cells, size: int, gain: Floats, is_left: Bools
    ) -> None:
        """Overwrite `gain` and `is_left` for the nodes that have `size` categories."""
        groupings, chosen = _groupings(size), np.flatnonzero(cells.nodes.sizes == size)
        work = len(cells.surplus) * groupings.shape[1]
        self.budget.spend(work * len(chosen))
        step = max(1, BLOCK // work)
        for nodes in np.split(chosen, range(step, len(chosen), step)):
            members = cells.nodes.firsts[nodes, np.newaxis] + np.arange(size)
            rows = cells.rows[members]
            left = cells.part[members] @ groupings
            sides = level.sides_from(left, rows @ groupings, rows @ (1 - groupings))
            surplus = cells.surplus[:, members] @ groupings
            gains = level.two_way_gain(surplus, sides, cells.shares[:, nodes, np.newaxis])
            gains[~sides.allowed] = -np.inf
            gain[nodes] = gains.max(axis=1)
            lowest = lowest_tie(gain[nodes], level.impurity[nodes])
            best = (gains >= lowest[:, np.newaxis]).argmax(axis=1)
            is_left[members] = groupings.T[best]


def _apart(level: Level, cells: _Cells) -> tuple[Floats, Floats, Ints]:
    nodes = cells.nodes
    terms = level.criterion.gain(cells.surplus, cells.part, nodes.spread(cells.shares))
    allowed = (nodes.sizes > 1) & (nodes.reduce(np.minimum, cells.rows) >= level.min_rows)
    gain = np.where(allowed, nodes.sum(terms.sum(axis=0)), -np.inf)
    branch = np.arange(len(cells.code)) - nodes.spread(nodes.firsts)
    return gain, nodes.sum(surprise(cells.part)), branch


def _sweep_by_rate(level: Level, cells: _Cells) -> tuple[Floats, Bools]:
    """The best cut of the categories when sorted by their mean, or by their rate of one class.

    For numbers and two classes that is the best of all groupings (Fisher 1958; Breiman et al.
    1984). With more classes, each of a node's commonest gets a sweep.
    """
    nodes, places = cells.nodes, np.arange(len(cells.code))
    gain, is_left = np.full(len(nodes), -np.inf), np.zeros(len(places), dtype=bool)
    sweeps = _MOST_SWEEPS if level.sample.width > 2 else 1
    for classes in np.argsort(-cells.shares, axis=0, kind="stable")[:sweeps]:
        rate = cells.surplus[nodes.spread(classes), places] / cells.part
        order = np.lexsort((rate, nodes.owner))
        sides = level.sides(nodes, cells.part[order], cells.rows[order])
        cut = level.best_cut(nodes, [(cells.surplus[:, order], cells.shares)], sides, sides.barred)
        wins = gain < lowest_tie(cut.gain, level.impurity)
        gain[wins] = cut.gain[wins]
        moved = nodes.spread(wins)
        is_left[order[moved]] = (places <= nodes.spread(cut.last_left))[moved]
    return gain, is_left


@cache
def _groupings(size: int) -> Floats:
    """Categories × groupings: 1 on the left. The last category is always on the right."""
    bits = np.arange(1, 2 ** (size - 1)) >> np.arange(size)[:, np.newaxis] & 1
    return bits.astype(float)
