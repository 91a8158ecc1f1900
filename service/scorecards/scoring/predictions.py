"""One model's predictions beside the truth, and the statistics that they give."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from scorecards.contract.columns import Bools, Floats, Ints, Weights
from scorecards.statistics import losses, residuals
from scorecards.statistics.absolute_errors import AbsoluteErrors
from scorecards.statistics.calibration import Calibration
from scorecards.statistics.confusion import POSITIVE, Confusion
from scorecards.statistics.evidence import Evidence
from scorecards.statistics.losses import Losses
from scorecards.statistics.ranking import Ranking, pairwise_areas
from scorecards.statistics.residuals import Residuals


@dataclass(frozen=True)
class Numbers:
    actual: Floats
    predicted: Floats

    def __getitem__(self, rows: Ints) -> Self:
        return type(self)(self.actual.take(rows), self.predicted.take(rows))

    def evidence(self, weights: Weights, needs: Collection[str]) -> Evidence:
        """`needs` names the statistics to compute."""
        errors, found = self.actual - self.predicted, dict[str, Any]()
        if "residuals" in needs:
            found["residuals"] = Residuals.of(self.actual, self.predicted, errors, weights)
        if "absolute_errors" in needs:
            found["absolute_errors"] = AbsoluteErrors(np.abs(errors, out=errors), weights)
        return Evidence(weights.rows, **found)

    def row_terms(self, evidence: Evidence, rows: slice) -> Floats:
        """What the evidence's moments are the moments of."""
        assert evidence.residuals
        return residuals.row_terms(self.actual[rows], self.predicted[rows], evidence.residuals.axes)

    def row_losses(self) -> Floats:
        return np.abs(self.actual - self.predicted)


@dataclass(frozen=True)
class Classified:
    classes: int
    actual: Ints
    predicted: Ints | None
    """`None` when there are only scores, and no threshold."""
    scores: Floats | None = None
    """Of the positive class; for a multiclass task, classes × rows."""
    are_probabilities: bool = False
    top_k: int | None = None

    def __getitem__(self, rows: Ints) -> Self:
        return replace(
            self,
            actual=self.actual.take(rows),
            predicted=None if self.predicted is None else self.predicted.take(rows),
            scores=None if self.scores is None else self.scores.take(rows, axis=-1),
        )

    def evidence(self, weights: Weights, needs: Collection[str]) -> Evidence:
        """`needs` names the statistics to compute, of those that the inputs allow."""
        found: dict[str, Any] = {
            statistic: Confusion.of(*cells, weights)
            for statistic in ("confusion", "top_k")
            if statistic in needs and (cells := self.cells(statistic))
        }
        if self.scores is None:
            return Evidence(weights.rows, **found)
        if "rankings" in needs:
            found["rankings"] = Ranking.of_each(self.ranked(), weights)
        if "losses" in needs and self.are_probabilities:
            found["losses"] = Losses.of(self.actual, self.scores, weights)
        if "calibration" in needs and self.are_probabilities:
            found["calibration"] = self._calibration(found.get("rankings"), weights)
        if "pairwise_areas" in needs:
            found["pairwise_areas"] = pairwise_areas(self.actual, self.scores, weights)
        return Evidence(weights.rows, **found)

    def cells(self, statistic: str) -> tuple[int, Ints, Ints] | None:
        """The number of classes, and each row's actual and predicted one, for a confusion."""
        if statistic == "confusion":
            return None if self.predicted is None else (self.classes, self.actual, self.predicted)
        if self.top_k is None or self.scores is None:
            return None
        return 2, np.full(len(self.actual), POSITIVE, np.int8), self._in_top_k.view(np.int8)

    @cached_property
    def _in_top_k(self) -> Bools:
        assert self.scores is not None
        assert self.top_k
        own = self.scores[self.actual, np.arange(len(self.actual))]
        ahead = np.zeros(len(own), dtype=np.intp)
        for code, scores in enumerate(self.scores):
            ahead += (scores > own) | ((scores == own) & (self.actual > np.intp(code)))
        return ahead < self.top_k

    def ranked(self) -> Iterator[tuple[Bools, Floats]]:
        """Which rows are positive, and their scores, for each of the evidence's rankings."""
        if self.scores is None:
            assert self.predicted is not None
            yield self.actual == POSITIVE, self.predicted.astype(np.float64)
        elif self.scores.ndim == 1:
            yield self.actual == POSITIVE, self.scores
        else:
            yield from ((self.actual == code, scores) for code, scores in enumerate(self.scores))

    def _calibration(self, rankings: tuple[Ranking, ...] | None, weights: Weights) -> Calibration:
        assert self.scores is not None
        if self.scores.ndim == 2:
            top, probability = most_probable(self.scores)
            return Calibration.of(*Ranking.of_each([(top == self.actual, probability)], weights))
        return Calibration.of((rankings or Ranking.of_each(self.ranked(), weights))[0])

    def row_terms(self, evidence: Evidence, rows: slice) -> Floats:
        """What the evidence's moments are the moments of."""
        assert self.scores is not None
        return losses.row_terms(self.actual[rows], self.scores[..., rows])

    def row_losses(self) -> Floats:
        return np.not_equal(self.actual, self.predicted).astype(np.float64)  # type: ignore[arg-type]


def most_probable(probabilities: Floats) -> tuple[Ints, Floats]:
    """Each row's top class, the earlier of equals, and its probability.

    `argmax` along the classes would first copy the whole matrix into another order.
    """
    highest = probabilities.max(axis=0)
    codes = np.zeros(len(highest), dtype=np.int32)
    searching = np.ones(len(highest), dtype=bool)
    for of_class in probabilities[:-1]:
        searching &= of_class != highest
        codes += searching
    return codes, highest


ModelOutput = Numbers | Classified


@dataclass(frozen=True)
class Rows:
    model: ModelOutput
    baseline: ModelOutput | None
    weights: Weights

    def __getitem__(self, rows: Ints) -> Self:
        baseline = None if self.baseline is None else self.baseline[rows]
        return type(self)(self.model[rows], baseline, self.weights[rows])
