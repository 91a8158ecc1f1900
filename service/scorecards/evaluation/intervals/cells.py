"""Intervals from redrawn confusion cells, whose cost does not grow with the rows."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from scorecards.columns import Floats, Ints
from scorecards.evaluation.intervals.estimate import Estimate, from_draws, from_error
from scorecards.metrics.metric import Metric
from scorecards.statistics.confusion import Confusion, count_cells

DRAWS = 2000
# With more classes, many cells hold a row or two, and redrawing those drags averages down.
_MAX_REDRAWN_CLASSES = 20
_NUDGE = 1e-5
_MIN_NUDGES = 40
_CELLS_AT_ONCE = 1_000_000


@dataclass(frozen=True)
class Cells:
    """The confusion of one model, or of two at once."""

    observed: Sequence[Confusion]
    """Each model's own."""
    codes: Sequence[Ints]
    """For each cell the actual class, then each model's predicted one."""
    mass: Floats
    squares: Floats

    @classmethod
    def of(cls, confusion: Confusion) -> Self:
        codes = confusion.actual, confusion.predicted
        return cls([confusion], codes, confusion.mass, confusion.squares)

    def confusions(self, mass: Floats) -> Iterator[Confusion]:
        for source, predicted in zip(self.observed, self.codes[1:], strict=True):
            yield Confusion(source.classes, self.codes[0], predicted, mass, self.squares, source)

    def estimates(
        self, values: dict[Metric, float], alpha: float, seed: int
    ) -> dict[str, Estimate | None]:
        """Of each metric for one model; of its difference for two."""
        random = np.random.default_rng(seed)
        if self.observed[0].classes > _MAX_REDRAWN_CLASSES:
            return self._by_nudging(values, alpha, random)
        cells = self._with_unseen(1)
        codes, mass, squares = count_cells(
            self.observed[0].classes, cells.codes, cells.mass, cells.squares
        )
        # A gamma draw has the mean and the variance of a sum of weights, and is never negative.
        scale = np.maximum(squares / mass, mass * 1e-300)
        draws = np.array([random.standard_gamma(shape, DRAWS) for shape in mass / scale])
        redrawn = type(self)(self.observed, codes, mass, squares)._values(
            values, draws * scale[:, None]
        )
        return {
            metric.name: from_draws(value, each, alpha, "resampled_cells")
            for (metric, value), each in zip(values.items(), redrawn, strict=True)
        }

    def _by_nudging(
        self, values: dict[Metric, float], alpha: float, random: np.random.Generator
    ) -> dict[str, Estimate | None]:
        """The delta method: move every cell a little, up or down, and see how far metrics move."""
        cells = self._with_unseen(4 if len(self.observed) == 1 else 1)
        size = len(cells.mass)
        mass = np.append(self.mass, np.zeros(size - len(self.mass)))[:, None]
        step = _NUDGE * np.sqrt(cells.squares)[:, None]
        batch = min(max(_CELLS_AT_ONCE // size, 1), DRAWS)
        batches = math.ceil(_MIN_NUDGES / batch)
        signs = (
            2 * random.integers(2, size=(size, batch), dtype=np.int8) - 1 for _ in range(batches)
        )
        moved = np.hstack([cells._values(values, mass + step * each) for each in signs])
        errors = np.sqrt(np.mean((moved - np.array([*values.values()])[:, None]) ** 2, axis=1))
        return {
            metric.name: from_error(value, error / _NUDGE, batch * batches, alpha, "delta")
            for (metric, value), error in zip(values.items(), errors.tolist(), strict=True)
        }

    def _values(self, metrics: dict[Metric, float], mass: Floats) -> Floats:
        model, *baseline = (
            np.array([m.of(each) for m in metrics]) for each in self.confusions(mass)
        )
        return model - baseline[0] if baseline else model

    def _with_unseen(self, strength: float) -> Self:
        """With a few made-up rows, so that an empty cell does not look impossible.

        One model gets one right and one wrong row, shared among the classes: Jeffreys' prior when
        there are two. Two models get two wins and two losses, which keeps the verdict on a handful
        of differing rows close to that of the exact test.
        """
        classes = self.observed[0].classes
        made_up = _right_and_wrong(classes)[: len(self.codes)]
        mass, squares = (np.bincount(self.codes[0], x, classes) for x in (self.mass, self.squares))
        typical = np.where(mass > 0, squares / mass, squares.sum() / mass.sum())[made_up[0]]
        rows = strength * len(self.observed) / classes
        return type(self)(
            self.observed,
            [np.concatenate(both) for both in zip(self.codes, made_up, strict=True)],
            np.concatenate([self.mass, rows * typical]),
            np.concatenate([self.squares, rows * typical**2]),
        )


def _right_and_wrong(classes: int) -> Ints:
    """Two rows of each class: the truth, a model that is right on the first, one on the second."""
    own, other = [*range(classes)], [*range(1, classes), 0]
    return np.array([own + own, own + other, other + own])
