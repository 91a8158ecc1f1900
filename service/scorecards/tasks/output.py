"""A classifier's columns, and the model that they make."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from scorecards.contract.columns import Feature, Floats, Labels
from scorecards.contract.results.base import Notice
from scorecards.scoring.classes import Classes
from scorecards.scoring.task import threshold_for
from scorecards.statistics.models import Classifier, most_probable
from scorecards.tables import Column
from scorecards.tasks.confidence import of_positive, warn_of_chances, warn_of_confidence
from scorecards.tasks.inputs import Selection
from scorecards.tasks.label_checks import (
    warn_of_other_labels,
)
from scorecards.tasks.probabilities import Probabilities


@dataclass
class Output:
    """The model's predictions, or the baseline's, for every row sent."""

    predicted: tuple[Column, Labels] | None = None
    score: tuple[Column, Floats] | None = None
    probabilities: Probabilities | None = None
    score_is_predicted: bool = False

    def needed(self) -> Iterator[tuple[Column, Feature]]:
        yield from filter(None, (self.predicted, self.score))
        if self.probabilities:
            yield from self.probabilities.by_label.values()

    def warnings(
        self, actual: Labels, classes: Classes, selection: Selection, listed: bool
    ) -> Iterator[Notice]:
        says_positive = None
        if self.predicted:
            labels = selection.take(self.predicted[1])
            says_positive = classes.codes(labels) == 1 if self.score else None
            yield from (
                () if listed else warn_of_other_labels(actual, labels, self.predicted[0].field)
            )
        if self.score:
            field, scores = self.score[0].field, selection.take(self.score[1])
            if not self.score_is_predicted:
                yield from warn_of_confidence(field, scores, says_positive)
            elif says_positive is not None:
                yield from warn_of_chances(field, scores, says_positive)

    def classifier(
        self, classes: Classes, selection: Selection, threshold: float | None, top_k: int | None
    ) -> Classifier:
        scores = selection.take(self.score[1]) if self.score else None
        if self.probabilities and classes.positive is None:
            scores = np.array([self.probabilities.of(label, selection) for label in classes.shown])
        elif self.probabilities and classes.positive is not None:
            scores = self.probabilities.of(classes.positive, selection)
        are_probabilities = bool(self.probabilities) or (
            scores is not None and bool(scores.min(initial=0) >= 0 and scores.max(initial=0) <= 1)
        )
        threshold = threshold_for(threshold, are_probabilities)
        predicted = classes.codes(selection.take(self.predicted[1])) if self.predicted else None
        if self.score_is_predicted:
            assert scores is not None
            assert predicted is not None
            scores = of_positive(scores, predicted == 1)
        if predicted is None and scores is not None and scores.ndim == 2:
            predicted = most_probable(scores)[0]
        elif predicted is None and scores is not None and threshold is not None:
            predicted = (scores >= threshold).view(np.int8)
        return Classifier(classes.count, predicted, scores, are_probabilities, top_k)
