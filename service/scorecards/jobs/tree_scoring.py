"""Scorecards of predictions that the service made itself, which need no reading or checking."""

from scorecards.contract.columns import Floats, Labels, Weights
from scorecards.contract.labels import Label
from scorecards.contract.limits import UNLIMITED
from scorecards.contract.requests.scorecard import JudgingOptions
from scorecards.contract.results.scorecard import Scorecard
from scorecards.jobs.planning import make_plan
from scorecards.scoring.classes import Classes
from scorecards.scoring.predictions import Classified, ModelOutput, Numbers, Rows
from scorecards.scoring.scorecard import build_scorecard
from scorecards.scoring.study import Group, Setup, Study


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
