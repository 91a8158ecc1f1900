"""Intervals for observed over expected, and for the calibration slope."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from scorecards.contract.columns import Floats
from scorecards.statistics.arithmetic import effective_size
from scorecards.statistics.calibration import Calibration
from scorecards.statistics.models import Classifier
from scorecards.uncertainty import shapes
from scorecards.uncertainty.estimator import Estimator
from scorecards.uncertainty.shapes import Intervals, Shape
from scorecards.uncertainty.variance import Influence, class_exposure


class _OfOutcomes(Estimator):
    def _of_all_rows(self, values: Floats) -> Iterator[Influence]:
        """These metrics rest on the rarer class."""
        data = self.design.data
        cells = data.actual.astype(np.intp), data.groups.owner
        support = np.zeros((2, len(data.groups)))
        np.add.at(support, cells, 1 if data.weights.combined is None else data.weights.combined)
        [block] = data.groups.blocks(data.weights.size + 1)
        yield self.of_rows(block, values[None], class_exposure(support)[None, *cells])

    def _student(self, method: str) -> Shape:
        """From the spread of the influences, on as many degrees as the rarer class has rows."""
        data, dependence = self.design.data, self.dependence.cautious()
        weight, squares = (
            data.groups.sum(
                np.array([data.actual == 0, data.actual == 1]) * (1.0 if x is None else x)
            )
            for x in (data.weights.combined, data.weights.squares)
        )
        degrees = dependence.with_degrees(effective_size(weight, squares).min(axis=0))
        errors = np.sqrt(self.variance.independent * dependence.design_effect)
        name = f"paired_{method}" if self.paired else method
        return partial(shapes.student, self.value, errors, degrees, name)


class SlopeEstimator(_OfOutcomes):
    def influences(self) -> Iterator[Influence]:
        return self._of_all_rows(self.contrast([each.influence for each in self.statistics]))

    def shape(self) -> Shape:
        return self._student("sandwich")


class RatioEstimator(_OfOutcomes):
    """Wilson's interval of the prevalence, over the mean score.

    The scores foresee some of the outcomes' variance, which counts as having more rows. The bins
    say how much, so this takes no pass through the rows.
    """

    def influences(self) -> Iterator[Influence]:
        data, found = self.design.data, []
        for name, bins, [value] in zip(self.models, self.statistics, self.values, strict=True):
            model, spread = data.models[name], data.groups.broadcast
            assert isinstance(model, Classifier)
            assert model.scores is not None
            found.append((data.actual - spread(value) * model.scores) / spread(bins.totals[1]))
        return self._of_all_rows(self.contrast(found))

    def shape(self) -> Shape:
        if self.paired:
            return self._student("delta")
        bins: Calibration = self.statistics[0]
        [ranking] = self.design.sample.statistics[self.models[0]]["rankings"].by_class
        ups, downs, (total, expected, observed) = ranking.positives, ranking.negatives, bins.totals
        # Each class gets one more typical row, lest a few light rows stand for one not yet seen.
        typical = (ups.total_squares + downs.total_squares) / total
        up, down = ((x.total_squares + typical**2) / (x.total + typical) for x in (ups, downs))
        share, others = observed / total, bins.support - bins.observed
        said = self.value * bins.expected / np.where(bins.support > 0, bins.support, 1)
        left = (up * bins.observed * (1 - said) ** 2 + down * others * said**2).sum(axis=0)
        weight = (1 - share) * up + share * down
        unforeseen = (left + typical * weight) / (weight * (observed * (1 - share) + typical))
        dependence, mean_score = self.dependence.cautious(), expected / total
        rows = total / (weight * unforeseen * dependence.design_effect)

        def scaled(alpha: float) -> Intervals:
            low, high, *_ = shapes.wilson(share, rows, dependence.degrees, alpha)
            return Intervals(low / mean_score, high / mean_score, "wilson_ratio")

        return scaled
