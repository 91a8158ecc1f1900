"""How often each class was taken for each other."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from scorecards.contract.columns import Bools, Floats, Ints, Weights
from scorecards.statistics.arithmetic import sum_among, sum_of_others

POSITIVE = 1
"""The code of a binary task's positive class, whatever its label. The other is 0."""

_MAX_DENSE_CELLS = 2**16
_FEW_CELLS = 8


@dataclass(frozen=True)
class Outcomes:
    """Sums of weights for one class against the rest; or arrays of them, classes first."""

    tp: Floats
    fp: Floats
    fn: Floats
    tn: Floats

    def __getitem__(self, places: int | Ints) -> "Outcomes":
        return Outcomes(self.tp[places], self.fp[places], self.fn[places], self.tn[places])

    def pooled(self, among: Bools) -> "Outcomes":
        return Outcomes(*(sum_among(each, among) for each in (self.tp, self.fp, self.fn, self.tn)))

    @property
    def support(self) -> Floats:
        return self.tp + self.fn


@dataclass(frozen=True)
class Confusion:
    """The cells that hold rows, as a list: a matrix of 10,000 classes would take 800 MB."""

    classes: int
    actual: Ints
    predicted: Ints
    mass: Floats
    """Σ w for each cell. Resamples add a second axis."""
    squares: Floats
    """Σ w² for each cell."""
    original: Self | None = None
    """What was observed, when `mass` is a resample or otherwise made up."""

    @classmethod
    def of(cls, classes: int, actual: Ints, predicted: Ints, weights: Weights) -> Self:
        codes, mass, squares = count_cells(
            classes, (actual, predicted), weights.mass, weights.squares
        )
        return cls(classes, codes[0], codes[1], mass, squares)

    def merge(self, other: Self) -> Self:
        actual, predicted, mass, squares = (
            np.concatenate([getattr(self, part), getattr(other, part)])
            for part in ("actual", "predicted", "mass", "squares")
        )
        codes, mass, squares = count_cells(self.classes, (actual, predicted), mass, squares)
        return type(self)(self.classes, codes[0], codes[1], mass, squares)

    def recoded(self, classes: int, new_codes: Ints) -> Self:
        actual, predicted = new_codes[self.actual], new_codes[self.predicted]
        codes, mass, squares = count_cells(classes, (actual, predicted), self.mass, self.squares)
        return type(self)(classes, codes[0], codes[1], mass, squares)

    def reweighed(self, mass: Floats) -> Self:
        """The same cells with other weights. Averages still cover the classes that were seen."""
        return replace(self, mass=mass, original=self.observed)

    @property
    def observed(self) -> Self:
        return self.original or self

    @cached_property
    def squared(self) -> Self:
        """Whatever sums `mass` here gives the variance of that sum."""
        return self.reweighed(self.squares)

    @cached_property
    def by_class(self) -> Outcomes:
        right = self.actual == self.predicted
        tp = self._sum_by(self.actual, right)
        fn, fp = self._sum_by(self.actual, ~right), self._sum_by(self.predicted, ~right)
        return Outcomes(tp, fp, fn, sum_of_others(tp) + np.maximum(sum_of_others(fn) - fp, 0))

    @cached_property
    def positive(self) -> Outcomes:
        return self.by_class[POSITIVE]

    @property
    def in_actual(self) -> Bools:
        return self.observed.by_class.support > 0

    @property
    def in_either(self) -> Bools:
        return self.in_actual | (self.observed.by_class.fp > 0)

    def _sum_by(self, codes: Ints, among: Bools) -> Floats:
        if self.mass.ndim == 1:
            return np.bincount(codes, self.mass * among, self.classes).astype(np.float64)
        sums = np.zeros((self.classes, self.mass.shape[1]))
        cells = np.flatnonzero(among)
        # Loop over the shorter axis.
        if len(cells) < sums.shape[1]:
            for cell in cells:
                sums[codes[cell]] += self.mass[cell]
        else:
            for draw, mass in enumerate(self.mass.T):
                sums[:, draw] = np.bincount(codes, mass * among, self.classes)
        return sums


def count_cells(
    classes: int, columns: Sequence[Ints], mass: Floats | None, squares: Floats | None
) -> tuple[Sequence[Ints], Floats, Floats]:
    """Each combination of codes that occurs, in order, with its Σ w and Σ w²."""
    shape = (classes,) * len(columns)
    size = classes ** len(columns)
    keys: Any = columns[0].astype(np.int8 if size <= _FEW_CELLS else np.int64)
    for codes in columns[1:]:
        keys *= classes
        keys += codes
    cells: Ints
    if size > _MAX_DENSE_CELLS:
        cells, keys = np.unique(keys, return_inverse=True)
    else:
        cells = np.arange(size)
    if mass is None and size <= _FEW_CELLS:
        # Ten times as fast as bincount, which first widens every key to 64 bits.
        totals = np.array([np.count_nonzero(keys == cell) for cell in range(size)], np.float64)
    else:
        totals = np.bincount(keys, mass, len(cells)).astype(np.float64)
    variances = totals if squares is mass else np.bincount(keys, squares, len(cells))
    used = totals > 0
    return np.unravel_index(cells[used], shape), totals[used], variances[used].astype(np.float64)
