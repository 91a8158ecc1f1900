"""How much of a window's time its rows cover, in a form that summaries can keep and merge."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from scorecards.contract.columns import Floats, Ints

_NEARLY_WHOLE = 0.98
_MOSTLY_WHOLE = 0.8
"""For a window between two others, which only an outage or late labels can cut short."""
# Of rows that arrive at random, one gap in a hundred is so many times the mean.
_LONG_GAP = 4.6


class Extent(NamedTuple):
    """Where a window's rows lie, in seconds from its start."""

    first: int
    last: int
    step: int
    """The rows lie whole steps apart, such as hours or days. It is 0 if all are at one time."""
    rows: int

    @classmethod
    def of_each(cls, seconds: Ints, windows: Ints, count: int) -> list[Self | None]:
        """`windows` has each row's, from 0 up to `count`."""
        first, last = np.full(count, np.iinfo(np.int64).max), np.zeros(count, np.int64)
        np.minimum.at(first, windows, seconds)
        np.maximum.at(last, windows, seconds)
        step, rows = np.zeros(count, np.int64), np.bincount(windows, minlength=count)
        # A sample settles nearly every step, and a remainder is far quicker to find than a divisor.
        sample = slice(None, None, len(seconds) // (32 * count) + 1)
        np.gcd.at(step, windows[sample], seconds[sample] - first[windows[sample]])
        if (step[first < last] != 1).any():
            after = seconds - first[windows]
            stray = after % np.where(step > 0, step, last + 1)[windows] > 0
            np.gcd.at(step, windows[stray], after[stray])
        found = map(cls._make, np.array([first, last, step, rows]).T.tolist())
        return [each if each.rows else None for each in found]

    def merge(self, other: Self) -> Self:
        step = math.gcd(self.step, other.step, self.first - other.first)
        ends = min(self.first, other.first), max(self.last, other.last)
        return type(self)(*ends, step, self.rows + other.rows)


def covered(extents: Sequence[Extent], starts: Ints, lengths: Ints) -> Floats:
    """The share of each window that its rows cover: exactly 1 if it is whole.

    A window is whole if its rows start as early and end as late as those of the others, give or
    take their spacing. So Monday to Friday is a whole week where no weekend has rows.
    """
    late, last, steps, rows = np.array(extents).T
    if len(extents) > 1 and not steps.any():  # Such as dates in daily windows.
        return np.ones(len(extents))
    step = np.gcd.reduce(steps) or _unit_of(int(starts[0] + late[0]))
    early, gap = lengths - last, (last - late).sum() / rows.sum()
    spacing = step if gap <= 2 * step else _LONG_GAP * gap
    if len(extents) > 1:
        usually_late, usually_early = np.median(late[1:]), np.median(early[:-1])
    else:
        usually_late, usually_early = late[0] % step, step - late[0] % step
    excess = np.array([late - usually_late, early - usually_early])
    whole = np.maximum(lengths - usually_late - usually_early, 0) + spacing
    shares = np.maximum(whole - excess.sum(axis=0, where=excess >= spacing), spacing) / whole
    enough = np.full(len(extents), _MOSTLY_WHOLE)
    enough[[0, -1]] = _NEARLY_WHOLE
    return np.where(shares < enough, shares, 1)


def _unit_of(instant: int) -> int:
    """A lone time stands for its day, hour or minute."""
    return next(unit for unit in (86_400, 3600, 60, 1) if instant % unit == 0)
