"""The best threshold on a number."""

import numpy as np

from scorecards.columns import MISSING, Floats, Ints
from scorecards.trees.criteria import tie_floor
from scorecards.trees.level import Cut, Level, Offer, Routes, two_way_information

AT_MOST, ABOVE = 0, 1
"""The answers to "x <= threshold?", besides `MISSING`."""
_NO_BRANCH = -1


class NumberSearch:
    """A number feature, sorted once. Growth keeps the orders sorted within each node."""

    def __init__(self, values: Floats) -> None:
        missing = np.isnan(values)
        # As infinities, missing values sort last and can be cut from the rest like any number.
        self.values = np.where(missing, np.inf, values) if missing.any() else values
        self.orders: list[Ints] = [self.values.argsort()]
        if missing.any():
            self.orders.append(np.roll(self.orders[0], np.count_nonzero(missing)))

    def offer(self, level: Level) -> Offer:
        cut, threshold = self._sweep(level, self.orders[0])
        gain, left = cut.gain, cut.left
        has_missing = self.values[self.orders[0][level.nodes.lasts]] == np.inf
        missing_branch = np.where(has_missing, 1, _NO_BRANCH)
        if has_missing.any():
            other, lower = self._sweep(level, self.orders[1])
            is_better = gain < tie_floor(other.gain, level.impurity)
            is_equal = (other.gain >= tie_floor(gain, level.impurity)) & (other.gain > -np.inf)
            wins = has_missing & (is_better | is_equal & (lower < threshold))
            gain, left = np.where(wins, other.gain, gain), np.where(wins, other.left, left)
            threshold = np.where(wins, lower, threshold)
            missing_branch[wins] = 0
        return Offer(gain, two_way_information(left), threshold, _routes(threshold, missing_branch))

    def _sweep(self, level: Level, order: Ints) -> tuple[Cut, Floats]:
        values, sides = self.values.take(order), level.row_sides(order)
        allowed = sides.allowed.copy()
        allowed[:-1] &= values[:-1] < values[1:]
        cut = level.best_cut(level.nodes, level.deviations(order), sides, allowed)
        return cut, midpoint(values[cut.last_left], values.take(cut.last_left + 1, mode="clip"))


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
