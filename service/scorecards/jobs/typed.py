"""Scorecards of predictions that the service made itself, which need no reading or checking."""

from scorecards.columns import Floats, Labels, Weights
from scorecards.evaluation.classes import Classes
from scorecards.evaluation.predictions import Classified, Numbers, Predictions, Rows
from scorecards.evaluation.scorecard import build_scorecard
from scorecards.evaluation.study import Group, Study, Terms
from scorecards.jobs.planning import make_plan
from scorecards.labels import Label
from scorecards.limits import UNLIMITED
from scorecards.results.scorecard import Scorecard
from scorecards.schemas.scorecard import JudgingOptions


def score_numbers(actual: Floats, predicted: Floats, weights: Weights) -> Scorecard:
    terms = Terms(job="regression", inputs=("predicted",), weighted=weights.weight is not None)
    return _score(terms, None, Numbers(actual, predicted), weights)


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
    terms = Terms(job="classification", inputs=inputs, weighted=weights.weight is not None)
    return _score(terms, classes, model, weights)


def _score(
    terms: Terms, classes: Classes | None, model: Predictions, weights: Weights
) -> Scorecard:
    whole = Group.of_rows(None, weights.size, lambda: Rows(model, None, weights), {})
    study = Study(terms=terms, classes=classes, are_probabilities=bool(classes), whole=whole)
    return build_scorecard(study, make_plan(JudgingOptions(), study, UNLIMITED))
