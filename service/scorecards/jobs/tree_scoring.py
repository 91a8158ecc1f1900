"""Scorecards of predictions that the service made itself, which need no reading or checking."""

from scorecards.columns import Floats, Labels, Weights
from scorecards.evaluation.classes import Classes
from scorecards.evaluation.predictions import Classified, ModelOutput, Numbers, Rows
from scorecards.evaluation.scorecard import build_scorecard
from scorecards.evaluation.study import Group, Setup, Study
from scorecards.jobs.planning import make_plan
from scorecards.labels import Label
from scorecards.limits import UNLIMITED
from scorecards.results.scorecard import Scorecard
from scorecards.schemas.scorecard import JudgingOptions


def score_numbers(actual: Floats, predicted: Floats, weights: Weights) -> Scorecard:
    setup = Setup(job="regression", inputs=("predicted",), weighted=weights.weight is not None)
    return _score(setup, None, Numbers(actual, predicted), weights)


def score_classes(
    actual: Labels,
    predicted: Labels,
    probabilities: Floats,
    weights: Weights,
    positive_label: Label | None,
) -> Scorecard:
    """`probabilities` is classes × rows, in the order of `actual.values`."""
    classes = Classes.decide(actual.values, (), positive_label, needs_positive=False)
    scores = probabilities
    if classes.positive is not None:
        scores = probabilities[[label == classes.positive for label in actual.values]].sum(axis=0)
    model = Classified(classes.count, classes.codes(actual), classes.codes(predicted), scores, True)
    inputs = ("predicted", "probabilities")
    setup = Setup(job="classification", inputs=inputs, weighted=weights.weight is not None)
    return _score(setup, classes, model, weights)


def _score(
    setup: Setup, classes: Classes | None, model: ModelOutput, weights: Weights
) -> Scorecard:
    whole = Group.of_rows(None, weights.size, lambda: Rows(model, None, weights), {})
    study = Study(setup=setup, classes=classes, are_probabilities=bool(classes), whole=whole)
    return build_scorecard(study, make_plan(JudgingOptions(), study, UNLIMITED))
