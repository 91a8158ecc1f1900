"""A labelled table → a decision tree, and how well it does."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from scorecards.contract.columns import Labels, Weights
from scorecards.contract.errors import bad_option
from scorecards.contract.limits import Limits
from scorecards.contract.requests.trees import TreeRequest
from scorecards.contract.results.scorecard import Scorecard
from scorecards.contract.results.trees import GrownTree, Node, Tree
from scorecards.jobs.tree_scoring import score_classes, score_numbers
from scorecards.jobs.tree_warnings import overfit, rare_categories
from scorecards.tasks.labelled import Labelled, read_labelled
from scorecards.trees.budget import TreeBudget
from scorecards.trees.criteria import CRITERIA
from scorecards.trees.growth import Fitted, Growth, grow
from scorecards.trees.pruning import Pruning, prunings
from scorecards.trees.readout import Readout, rule
from scorecards.trees.rivals import rivals
from scorecards.trees.routing import LEAF
from scorecards.trees.sample import TreeSample
from scorecards.trees.stumps import Stumps
from scorecards.trees.validation import PRUNING_FOLDS, best_alpha, each_fold

Columns = dict[str, NDArray[Any]]
"""What a scorecard is made from, with the rows along the last axis."""


@dataclass(frozen=True)
class _Learner:
    """Growth and pruning as one step, so that validation tests both."""

    growth: Growth
    ccp_alpha: float | Literal["cv"]
    seed: int
    budget: TreeBudget

    def learn(self, sample: TreeSample) -> tuple[Fitted, float, Pruning]:
        pruning = prunings(grow(sample, self.growth, self.budget))
        alpha = self.ccp_alpha
        if alpha == "cv":
            alpha = best_alpha(pruning, sample, self.growth, self.seed, self.budget)
        return pruning.at(alpha), alpha, pruning


def run(request: TreeRequest, limits: Limits) -> GrownTree:
    trees = (1 + (request.folds or 0)) * (1 + PRUNING_FOLDS if request.ccp_alpha == "cv" else 1)
    data = read_labelled(request, limits, trees, request.cluster)
    sample, budget = data.sample, TreeBudget(limits)
    _check_scoring(request, sample, limits)
    growth = Growth(
        criterion=CRITERIA[data.criterion],
        binary=request.branching == "binary",
        max_depth=request.max_depth,
        min_samples_split=request.min_samples_split,
        min_samples_leaf=request.min_samples_leaf,
        min_gain=request.min_gain,
    )
    learner = _Learner(growth, request.ccp_alpha, request.seed, budget)
    fitted, alpha, pruning = learner.learn(sample)
    readout, stumps = (
        Readout(fitted, sample, data.names, data.times),
        Stumps(sample, growth, budget),
    )
    nodes, leaves = readout.nodes(budget), list(readout.leaves())
    rules = (rule(way, data.target, nodes[leaf], nodes[0]) for leaf, _, way in leaves)
    grown = GrownTree(
        tree=_stored(nodes, data, request),
        leaves=len(leaves),
        depth=max(depth for _, depth, _ in leaves),
        rules=[budget.write(each) for each in rules],
        importances=readout.importances(),
        rivals=rivals(fitted, stumps, data.names, data.times),
        weight_sums=None if sample.weights.weight is None else fitted.census.weight.tolist(),
        mixed_features=_mixed_features(nodes, data) or None,
        ccp_alpha=alpha,
        pruning_path=pruning.path,
        training=_scorecard([_predict(fitted, sample, budget)], data),
        warnings=[*data.warnings, *rare_categories(pruning.tree, stumps, data.names)],
    )
    if request.folds:
        grown = _validated(grown, data, learner, request.folds)
    return replace(grown, warnings=[*overfit(grown, request), *grown.warnings])


def _stored(nodes: list[Node], data: Labelled, request: TreeRequest) -> Tree:
    asked, target = {node.feature for node in nodes}, data.sample.target
    times = [name for name in data.times if name in asked]
    return Tree(
        format=2 if times else 1,
        task=data.task,
        target=data.target,
        criterion=data.criterion,
        classes=list(target.values) if isinstance(target, Labels) else None,
        missing_values=list(request.missing_values) or None,
        times=times or None,
        nodes=nodes,
    )


def _mixed_features(nodes: list[Node], data: Labelled) -> list[str]:
    asked = {node.feature for node in nodes}
    return [
        name
        for name, each in zip(data.names, data.sample.features, strict=True)
        if name in asked
        and isinstance(each, Labels)
        and len({isinstance(label, str) for label in each.values}) == 2
    ]


def _check_scoring(request: TreeRequest, sample: TreeSample, limits: Limits) -> None:
    size, rows, folds = sample.weights.size, sample.weights.rows, request.folds or 0
    units, unit = sample.weights.units, "rows" if request.cluster is None else "clusters"
    if folds > units:
        detail = f"{folds} folds need as many {unit}, and there are {units}. Ask for fewer folds."
        raise bad_option("folds", detail)
    left_to_grow_on = units - (math.ceil(units / folds) if folds else 0)
    if request.ccp_alpha == "cv" and request.cluster is not None and left_to_grow_on < 2:
        detail = (
            f"ccp_alpha=cv needs two clusters to grow each tree on, and there are {units} in all. "
            "Give ccp_alpha as a number, or send more clusters."
        )
        raise bad_option("ccp_alpha", detail)
    # A row with a count may fall in every fold.
    scored = min(rows, size * max(folds, 1))
    remedy = "Send fewer rows or classes, or use fewer folds."
    limits.enforce("max_rows", scored, "rows to score", remedy)
    limits.enforce("max_cells", scored * sample.width, "probabilities (rows × classes)", remedy)


def _validated(grown: GrownTree, data: Labelled, learner: _Learner, folds: int) -> GrownTree:
    roots: Counter[str] = Counter()
    predicted = []
    for rest, held in each_fold(data.sample, folds, learner.seed):
        fitted = learner.learn(rest)[0]
        predicted.append(_predict(fitted, held, learner.budget))
        if (root := fitted.router.feature[0]) != LEAF:
            roots[data.names[root]] += 1
    validation = _scorecard(predicted, data)
    return replace(grown, validation=validation, root_features=dict(roots.most_common()))


def _predict(tree: Fitted, sample: TreeSample, budget: TreeBudget) -> Columns:
    ends = tree.router.ends(sample.features, sample.weights.size, budget)
    target, census, weights = sample.target, tree.census, sample.weights
    columns: dict[str, NDArray[Any] | None] = {
        "weight": weights.weight,
        "count": weights.count,
        "cluster": weights.cluster,
    }
    if isinstance(target, Labels):
        columns |= {"actual": target.codes, "predicted": census.majority[ends]}
        columns["probabilities"] = census.shares[:, ends]
    else:
        columns |= {"actual": target, "predicted": census.totals[0, ends]}
    return {name: column for name, column in columns.items() if column is not None}


def _scorecard(parts: Sequence[Columns], data: Labelled) -> Scorecard:
    columns = {name: np.concatenate([part[name] for part in parts], axis=-1) for name in parts[0]}
    actual, predicted, target = columns["actual"], columns["predicted"], data.sample.target
    weights = Weights(len(actual), *map(columns.get, ("weight", "count", "cluster")))
    if isinstance(target, Labels):
        labels = Labels(actual, target.values), Labels(predicted, target.values)
        card = score_classes(*labels, columns["probabilities"], weights, data.positive_label)
    else:
        card = score_numbers(actual, predicted, weights)
    return replace(card, dropped=data.dropped)
