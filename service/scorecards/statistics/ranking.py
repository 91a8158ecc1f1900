"""How the scores of one class lie among those of the rest."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from scorecards.contract.columns import Bools, Floats, Weights
from scorecards.statistics.arithmetic import across_cores, dot, ratio
from scorecards.statistics.confusion import Outcomes
from scorecards.statistics.distribution import Distribution
from scorecards.statistics.histogram import Histogram


@dataclass(frozen=True)
class Steps:
    """The ROC curve at each distinct score of a positive row, from low to high.

    Between those scores the curve is flat, so the negatives' own scores need no step.
    """

    gained: Floats
    """The weight of the positives with this score."""
    tp: Floats
    """That of the positives with this score or more."""
    fp_above: Floats
    """That of the negatives with a higher score."""
    fp: Floats
    """That of the negatives with this score or more."""
    positives: float
    negatives: float
    precision: Floats

    @cached_property
    def outranked_by(self) -> Floats:
        """The weight of the negatives above each step, counting equal ones as half."""
        return self.fp if self.fp is self.fp_above else (self.fp + self.fp_above) / 2

    @cached_property
    def area(self) -> float:
        # As won / (won + lost), so that a perfect ranking is exactly 1 under any weights.
        lost = dot(self.gained, self.outranked_by)
        won = dot(self.gained, self.negatives - self.outranked_by)
        return float(ratio(won, won + lost))


@dataclass(frozen=True)
class Ranking:
    positives: Distribution
    negatives: Distribution
    histogram: Histogram | None = None
    """What the two were read from, in a summary."""

    @classmethod
    def of_each(cls, ranked: Iterable[tuple[Bools, Floats]], weights: Weights) -> tuple[Self, ...]:
        """From which rows are positive, and the scores."""
        sides = [(scores, among) for mask, scores in ranked for among in (~mask, mask)]
        found = across_cores(
            lambda side: Distribution.of(side[0], weights, side[1]), sides, weights.size
        )
        pairs = zip(found[::2], found[1::2], strict=True)
        return tuple(cls(positives.distinct(), negatives) for negatives, positives in pairs)

    @classmethod
    def from_labels(cls, mass: Outcomes, squares: Outcomes) -> Self:
        """Hard predictions, as the scores 0 and 1."""
        sums = (np.array([[each.fn, each.tp], [each.tn, each.fp]]) for each in (mass, squares))
        table = Histogram(2, 0, np.arange(2.0), np.zeros(2, dtype=bool), *sums)
        return cls(table.distribution(0), table.distribution(1))

    @classmethod
    def from_histogram(cls, histogram: Histogram) -> Self:
        return cls(histogram.distribution(0), histogram.distribution(1), histogram)

    def binned(self, capacity: int) -> Self:
        return self.from_histogram(Histogram.of([self.positives, self.negatives], capacity))

    def merge(self, other: Self) -> Self:
        assert self.histogram, "only binned rankings merge"
        assert other.histogram, "only binned rankings merge"
        return self.from_histogram(self.histogram.merge(other.histogram))

    @cached_property
    def _spans(self) -> tuple[np.ndarray, np.ndarray]:
        if not len(self.negatives.values):
            return (np.zeros(len(self.positives.values), dtype=np.intp),) * 2
        return self.negatives.span(self.positives.values)

    @cached_property
    def steps(self) -> Steps:
        start, end = self._spans
        tp = self.positives.mass_from(np.arange(len(start)))
        fp = self.negatives.mass_from(start)
        above = fp if end is start else self.negatives.mass_from(end)
        gained, totals = self.positives.sums()[0], (self.positives.total, self.negatives.total)
        return Steps(gained, tp, above, fp, *totals, tp / (tp + fp))

    @cached_property
    def area_variance(self) -> float:
        """DeLong's: that of each row's placement among the other class, class by class."""
        return float(
            self._scatter_of_positives() * _per_placement(self.positives) ** 2
            + self._scatter_of_negatives() * _per_placement(self.negatives) ** 2
        )

    def _scatter_of_positives(self) -> float:
        gaps = (1 - self.steps.area) - self.steps.outranked_by / self.steps.negatives
        return dot(self.positives.sums()[1] * gaps, gaps)

    def _scatter_of_negatives(self) -> float:
        """The negatives between two steps share a placement, and so do those tied with a step."""
        steps, (start, end) = self.steps, self._spans
        gaps = steps.tp / steps.positives - steps.area
        from_start = self.negatives.squares_from(start)
        from_end = from_start if end is start else self.negatives.squares_from(end)
        below = np.concatenate([[self.negatives.total_squares], from_end[:-1]])
        below -= from_start
        below *= gaps
        scatter: float = dot(below, gaps) + from_end[-1] * steps.area**2
        if end is not start:
            gaps -= steps.gained / (2 * steps.positives)
            scatter += dot((from_start - from_end) * gaps, gaps)
        return scatter

    def gaps(self, thresholds: Floats) -> Floats:
        """tpr − fpr at each threshold."""
        tpr, fpr = (
            ratio(x.at_least(thresholds), x.total) for x in (self.positives, self.negatives)
        )
        return tpr - fpr

    def influence(self, is_positive: Bools, scores: Floats) -> Floats:
        """Each row's pull on the area, per unit of weight: what paired DeLong compares."""
        area, pulls = self.steps.area, np.empty(len(scores))
        placements = self.negatives.share_below(scores[is_positive])
        pulls[is_positive] = (placements - area) * _per_placement(self.positives)
        placements = 1 - self.positives.share_below(scores[~is_positive])
        pulls[~is_positive] = (placements - area) * _per_placement(self.negatives)
        return pulls

    def extreme_steps(self) -> list[Steps]:
        """The curve if, in each bin, every positive came last or first; none if not binned."""
        if not self.histogram:
            return []
        steps, mixed = self.steps, self.histogram.mixed[self.histogram.mass[0] > 0]
        before = np.append(steps.tp[1:], 0)
        worst = replace(
            steps,
            fp_above=np.where(mixed, steps.fp, steps.fp_above),
            # Positives that come one by one each see a precision of at least that before the first.
            precision=np.where(
                mixed, np.nan_to_num(before / (before + steps.fp), nan=1), steps.precision
            ),
        )
        fp = np.where(mixed, steps.fp_above, steps.fp)
        return [worst, replace(steps, fp=fp, precision=steps.tp / (steps.tp + fp))]


def _per_placement(side: Distribution) -> float:
    """1 / the class's weight, with Bessel's correction."""
    rows = side.effective_rows
    return float(np.sqrt(rows / (rows - 1))) / side.total if rows > 1 + 1e-9 else 0


@dataclass(frozen=True)
class Areas:
    """The area under the ROC curve of each class in the truth; resamples add a second axis."""

    auc: Floats
    support: Floats

    @classmethod
    def of(cls, curves: list[Steps]) -> Self:
        present = [steps for steps in curves if steps.positives]
        return cls(np.array([s.area for s in present]), np.array([s.positives for s in present]))


def pairwise_areas(actual: np.ndarray, probabilities: Floats, weights: Weights) -> Floats:
    """For each ordered pair of classes in the truth, the first one's AUC against the second."""
    support = np.bincount(actual, weights.mass, len(probabilities))
    present = np.flatnonzero(support)
    areas = []
    for code in present:
        own = Distribution.of(probabilities[code], weights, actual == code)
        outranked = 1 - own.share_below(probabilities[code])
        wins = np.bincount(actual, outranked if weights.mass is None else outranked * weights.mass)
        others = present[present != code]
        areas.append(wins[others] / support[others])
    return np.concatenate(areas)
