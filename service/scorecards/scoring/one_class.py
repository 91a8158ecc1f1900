"""One class against the rest as a binary task, for the checks that name a class."""

from dataclasses import replace

import numpy as np

from scorecards.contract.columns import Ints
from scorecards.statistics.dataset import Dataset, Model
from scorecards.statistics.models import Classifier
from scorecards.statistics.ranking import Rankings
from scorecards.statistics.statistic import Statistics


def rows_against_rest(data: Dataset, code: int) -> Dataset:
    def is_own(codes: Ints) -> Ints:
        return np.asarray(codes == np.intp(code)).view(np.int8)

    def binary(model: Model) -> Classifier:
        assert isinstance(model, Classifier)
        scores = model.scores[code] if model.scores is not None and model.scores.ndim == 2 else None
        return Classifier(2, None if model.predicted is None else is_own(model.predicted), scores)

    models = {name: binary(model) for name, model in data.models.items()}
    return replace(data, actual=is_own(data.actual), models=models)


def statistics_against_rest(statistics: Statistics, code: int) -> Statistics:
    """Of one group of a summary."""
    found = {}
    if confusion := statistics.get("confusion"):
        found["confusion"] = confusion.recoded(2, 1 * (np.arange(confusion.classes) == code))
    if (rankings := statistics.get("rankings")) and len(rankings.by_class) > 1:
        found["rankings"] = Rankings((rankings.by_class[code],))
    return found
