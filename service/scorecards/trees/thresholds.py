"""The best threshold on a number."""

import numpy as np

from scorecards.contract.columns import MISSING, Floats, Ints
from scorecards.trees.criteria import lowest_tie
from scorecards.trees.level import Cut, Level, Offer, Routes, two_way_information
from scorecards.trees.routing import ABOVE, AT_MOST

_NO_BRANCH = -1


class NumberSearch:
    """A number feature, sorted once. Growth keeps the orders sorted within each node."""

    def __init__(self, values: Floats) -> None:
        missing = np.isnan(values)
        # As infinities, missing values sort last and can be cut from the rest like any number.
        self.values = np.where(missing, np.inf, values) if missing.any() else values
        self.orders: list[Ints] = [sorting_order(self.values)]
        # Equal values cannot be cut apart. Finding them all takes a third of a sweep, so it is
        # put off until a best cut first falls between two.
        self._ties_matter = False
        if missing.any():
            self.orders.append(np.roll(self.orders[0], np.count_nonzero(missing)))

    def offer(self, level: Level) -> Offer:
        cut, threshold = self._sweep(level, self.orders[0])
        gain, left = cut.gain, cut.left
        has_missing = self.values[self.orders[0][level.nodes.lasts]] == np.inf
        missing_branch = np.where(has_missing, 1, _NO_BRANCH)
        if has_missing.any():
            other, lower = self._sweep(level, self.orders[1])
            is_better = gain < lowest_tie(other.gain, level.impurity)
            is_equal = (other.gain >= lowest_tie(gain, level.impurity)) & (other.gain > -np.inf)
            wins = has_missing & (is_better | is_equal & (lower < threshold))
            gain, left = np.where(wins, other.gain, gain), np.where(wins, other.left, left)
            threshold = np.where(wins, lower, threshold)
            missing_branch[wins] = 0
        return Offer(gain, two_way_information(left), threshold, _routes(threshold, missing_branch))

    def _sweep(self, level: Level, order: Ints) -> tuple[Cut, Floats]:
        sides = level.row_sides(order)
        barred = sides.barred
        if self._ties_matter:
            values = self.values.take(order)
            barred = np.append(barred, np.flatnonzero(values[:-1] >= values[1:]))
        cut = level.best_cut(level.nodes, level.row_gains(order, sides), sides, barred)
        low, high = (self.values[order.take(cut.last_left + at, mode="clip")] for at in (0, 1))
        if not self._ties_matter and ((low >= high) & (cut.gain > -np.inf)).any():
            self._ties_matter = True
            return self._sweep(level, order)
        return cut, midpoint(low, high)


def sorting_order(values: Floats) -> Ints:
    """`argsort` in half the time: two radix passes on float32, then a sort of what is left over."""
    with np.errstate(over="ignore"):
        bits = values.astype(np.float32).view(np.int32)
    # With the sign flipped, and all of a negative's bits, floats sort as unsigned integers.
    keys = bits ^ (bits >> 31 | np.int32(-(2**31)))
    order = keys.astype(np.uint16).argsort(kind="stable")
    for finer in ((keys >> 16).astype(np.uint16), values):
        order = order.take(finer.take(order).argsort(kind="stable"))
    return order


def midpoint(low: Floats, high: Floats) -> Floats:
    """Halfway, or `low` where no float lies between; inf where `high` is."""
    middle = low / 2 + high / 2
    return np.where((low <= middle) & (middle < high) | (high == np.inf), middle, low)


def _routes(threshold: Floats, missing_branch: Ints) -> Routes:
    branches = np.zeros((len(threshold), 3), dtype=np.intp)
    branches[:, 0] = missing_branch
    branches[:, 2] = np.where(threshold < np.inf, 1, _NO_BRANCH)
    node, column = np.nonzero(branches != _NO_BRANCH)
    return Routes(node, np.array([MISSING, AT_MOST, ABOVE])[column], branches[node, column])
