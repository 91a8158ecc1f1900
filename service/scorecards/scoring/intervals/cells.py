"""Intervals from redrawn confusion cells, whose cost does not grow with the rows."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from scorecards.contract.columns import Floats, Ints, effective_rows
from scorecards.metrics.metric import Metric
from scorecards.scoring.intervals.estimate import Estimate, from_draws, from_error
from scorecards.statistics.arithmetic import dot, ratio
from scorecards.statistics.confusion import Confusion, count_cells

DRAWS = 2000
# Past these, many cells hold a row or two. Gamma draws of those drag averages down, and miss how
# classes come and go from one sample to the next.
_MOST_CLASSES, _FEWEST_ROWS_A_CLASS = 20, 20 - 1e-9
_FEWEST_HALVES = 40
CELLS_AT_ONCE = 1_000_000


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

    def confusions(self, mass: Floats) -> list[Confusion]:
        return [
            Confusion(original.classes, self.codes[0], predicted, mass, self.squares, original)
            for original, predicted in zip(self.observed, self.codes[1:], strict=True)
        ]

    def estimates(
        self, values: dict[Metric, float], alpha: float, seed: int
    ) -> dict[str, Estimate | None]:
        """Of each metric for one model; of its difference for two."""
        method = self._by_halves if self._are_sparse() else self._by_gamma_draws
        found = method(values, alpha, np.random.default_rng(seed))
        return {metric.name: estimate for metric, estimate in zip(values, found, strict=True)}

    def _are_sparse(self) -> bool:
        classes = self.observed[0].classes
        if not 2 < classes <= _MOST_CLASSES:
            return classes > _MOST_CLASSES
        _, mass, squares = self._of_classes()
        return min(map(effective_rows, mass, squares)) < _FEWEST_ROWS_A_CLASS

    def _by_gamma_draws(
        self, values: dict[Metric, float], alpha: float, random: np.random.Generator
    ) -> Iterator[Estimate | None]:
        """A gamma draw has the mean and the variance of a sum of weights, and is never negative."""
        codes, rows, typical = self._with_unseen(len(self.observed))
        codes, mass, squares = count_cells(
            self.observed[0].classes,
            codes,
            np.concatenate([self.mass, rows * typical]),
            np.concatenate([self.squares, rows * typical**2]),
        )
        # Rounded, as a shape just under 1 gets other draws, and the weights' scale must not matter.
        shapes = np.minimum(mass / squares * mass, 1e30).astype(np.float32)
        draws = np.array([random.standard_gamma(shape, DRAWS) for shape in shapes.tolist()])
        draws *= (mass / shapes)[:, None]
        redrawn = type(self)(self.observed, codes, mass, squares).confusions(draws)
        for value, each in zip(values.values(), _values(values, redrawn), strict=True):
            yield from_draws(value, each, alpha, "resampled_cells")

    def _by_halves(
        self, values: dict[Metric, float], alpha: float, random: np.random.Generator
    ) -> Iterator[Estimate | None]:
        """Half the rows, counted twice, stray from the whole as that does from the truth: bias too.

        So each cell goes up or down by its standard deviation, and a lone row doubles or goes.
        """
        # With no wrong row seen, this many leave about the room that Wilson's interval does.
        codes, rows, typical = self._with_unseen(1.5 if len(self.observed) == 1 else 2)
        classes, deviations = self.observed[0].classes, np.sqrt(self.squares)[:, None]
        batch = min(max(CELLS_AT_ONCE // max(len(codes[0]), classes), 1), DRAWS)

        def halves() -> Floats:
            signs = 2 * random.integers(2, size=(len(self.mass), batch), dtype=np.int8) - 1
            seen = np.maximum(self.mass[:, None] + deviations * signs, 0)
            mass = np.vstack([seen, typical[:, None] * random.poisson(rows, (len(typical), batch))])
            return _values(values, [Confusion(classes, codes[0], x, mass, mass) for x in codes[1:]])

        drawn = np.hstack([halves() for _ in range(math.ceil(_FEWEST_HALVES / batch))])
        size = effective_rows(self.mass.sum(), self.squares.sum())
        for value, each in zip(values.values(), drawn, strict=True):
            strayed = each[np.isfinite(each)] - value
            error = math.sqrt(ratio(dot(strayed, strayed), len(strayed)))
            degrees = max(min(len(strayed), size - 1), 1)
            yield from_error(value, error, degrees, alpha, "half_samples")

    def _of_classes(self) -> tuple[Ints, Floats, Floats]:
        """The classes in the truth, with their Σ w and Σ w²."""
        sums = np.array([np.bincount(self.codes[0], each) for each in (self.mass, self.squares)])
        present = np.flatnonzero(sums[0])
        return present, sums[0, present], sums[1, present]

    def _with_unseen(self, wrong_rows: float) -> tuple[Sequence[Ints], float, Floats]:
        """Made-up cells, so that an empty one does not look impossible.

        Each model gets so many wrong rows and as many right ones, shared among the classes. One
        for a binary model is Jeffreys' prior. Two wins and two losses keep the verdict on a handful
        of differing rows close to that of the exact test.

        Gives the codes of all cells, the rows in each made-up one, and their typical weights.
        """
        present, mass, squares = self._of_classes()
        own, typical = present.tolist(), (squares / mass).tolist()
        if len(own) == 1:
            own, typical = [*own, int(own[0] == 0)], typical * 2
        other = [*own[1:], own[0]]
        made_up = own + own, own + other, other + own
        codes = [np.concatenate(both) for both in zip(self.codes, made_up, strict=False)]
        return codes, wrong_rows / len(own), np.array(typical * 2)


def _values(metrics: Collection[Metric], confusions: Sequence[Confusion]) -> Floats:
    """Metrics × draws: of one model, or its difference from a second."""
    model, *baseline = (np.array([m.of(each) for m in metrics]) for each in confusions)
    return model - baseline[0] if baseline else model
