"""A labelled table → every feature's best split, ranked."""

from scorecards.contract.columns import Labels
from scorecards.contract.errors import listing
from scorecards.contract.labels import Label
from scorecards.contract.limits import Limits
from scorecards.contract.requests.trees import SplitsRequest
from scorecards.contract.results.base import Notice
from scorecards.contract.results.trees import Splits
from scorecards.tasks.labelled import Labelled, read_labelled
from scorecards.trees.budget import TreeBudget
from scorecards.trees.criteria import CRITERIA
from scorecards.trees.growth import Growth
from scorecards.trees.splits import FeatureRanking, describe


def run(request: SplitsRequest, limits: Limits) -> Splits:
    data = read_labelled(request, limits)
    target = data.sample.target
    classes = target.values if isinstance(target, Labels) else ()
    positive = classes.index(data.positive_label) if data.positive_label in classes else None
    growth = Growth(criterion=CRITERIA[data.criterion], binary=request.branching == "binary")
    ranking = FeatureRanking(data.sample, growth, positive, TreeBudget(limits))
    features = ranking.best_first(data.names)
    return Splits(
        task=data.task,
        target=data.target,
        criterion=data.criterion,
        **describe(data.sample, ranking.root, ranking.budget)[0],
        dropped=data.dropped,
        positive_label=data.positive_label,
        best=features[0].feature if len(features[0].branches) > 1 else None,
        features=features,
        warnings=[*data.warnings, *_about_evidence(data, classes)],
    )


def _about_evidence(data: Labelled, classes: tuple[Label, ...]) -> list[Notice]:
    if data.positive_label is None and len(classes) == 2:
        message = f"woe needs a positive class. Set positive_label to one of {listing(classes)}."
        return [Notice(code="no_positive_label", message=message)]
    if data.positive_label is not None and len(classes) > 2:
        rest = listing(label for label in classes if label != data.positive_label)
        message = f"woe and information_value set {listing([data.positive_label])} against {rest}."
        return [Notice(code="one_against_rest", message=message)]
    return []
