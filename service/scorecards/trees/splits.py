"""Every feature's best split of the root, with the working shown."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from scorecards.contract.columns import Floats, Ints, Labels
from scorecards.contract.results.trees import Branch, FeatureSplit
from scorecards.trees.budget import TreeBudget
from scorecards.trees.criteria import decrease, entropy, gini_impurity, tie_floor
from scorecards.trees.growth import Fitted, Growth, grow
from scorecards.trees.readout import Readout, class_counts
from scorecards.trees.sample import Census, TreeSample
from scorecards.trees.significance import Significance


def describe(sample: TreeSample, census: Census, budget: TreeBudget) -> list[dict[str, Any]]:
    """For each node, the fields of a `TargetMeasures`."""
    columns: dict[str, Sequence[object]] = {"rows": census.rows.astype(np.int64).tolist()}
    if isinstance(sample.target, Labels):
        columns["counts"] = class_counts(sample, census.totals, budget)
        columns["entropy"] = entropy(census.shares).tolist()
        columns["gini_impurity"] = gini_impurity(census.shares).tolist()
    else:
        columns["mean"], columns["variance"] = census.totals[0].tolist(), census.impurity.tolist()
    return [dict(zip(columns, node, strict=True)) for node in zip(*columns.values(), strict=True)]


class FeatureRanking:
    """Splits one target by one feature after another."""

    def __init__(
        self, sample: TreeSample, growth: Growth, positive: int | None, budget: TreeBudget
    ) -> None:
        self.sample, self.positive, self.budget = sample, positive, budget
        self.growth = replace(growth, max_depth=1)
        self.root = grow(replace(sample, features=[]), self.growth, budget).census
        self._test = Significance(sample.target, sample.weights) if self.root.mixed[0] else None
        self._branches = 0

    def best_first(self, names: Sequence[str]) -> list[FeatureSplit]:
        """Of equal features the earlier is first; those that cannot be split are last."""
        splits = [self._split(name, column) for column, name in enumerate(names)]
        merits = np.array([self._merit(split) for split in splits])
        order = (-merits).argsort(kind="stable")
        floors = tie_floor(merits[order], self.root.impurity)
        rank = np.append(0, merits[order][1:] < floors[:-1]).cumsum()
        return [splits[column] for column in order[np.lexsort((order, rank))]]

    def _merit(self, split: FeatureSplit) -> float:
        criterion = self.growth.criterion
        if len(split.branches) == 1:
            return -np.inf
        if criterion.per_split_information:
            return split.gain_ratio or 0.0
        gain = split.gini_gain if criterion.is_quadratic else split.information_gain
        return gain or split.variance_reduction or 0.0

    def _split(self, name: str, column: int) -> FeatureSplit:
        feature = self.sample.features[column]
        sample = replace(self.sample, features=[feature])
        stump = grow(sample, self.growth, self.budget)
        self._branches += len(stump.parent)
        self.budget.allow_nodes(self._branches, sample.width)
        filters = Readout(stump, sample, [name]).filters
        rules = [self.budget.write(str(filters[child])) for child in sorted(filters)]
        census = stump.census[1:] if filters else stump.census
        woes, information_value = self._evidence(census)
        groups = describe(sample, census, self.budget)
        threshold = float(stump.router.threshold[0])
        return FeatureSplit(
            feature=name,
            kind="categorical" if isinstance(feature, Labels) else "numeric",
            threshold=threshold if np.isfinite(threshold) else None,
            **self._gains(census),
            information_value=information_value,
            p_value=self._p_value(sample, stump),
            branches=[
                Branch(rule=rule, woe=woe, **group)
                for rule, woe, group in zip(rules or ["all rows"], woes, groups, strict=True)
            ],
        )

    def _gains(self, branches: Census) -> dict[str, Any]:
        sizes = branches.mass / branches.mass.sum()

        def left_and_removed(before: Floats, after: Floats) -> tuple[float, float]:
            removed = float(decrease(before, after @ sizes)[0])
            return float(after @ sizes if removed else before[0]), removed

        if not isinstance(self.sample.target, Labels):
            left, removed = left_and_removed(self.root.impurity, branches.impurity)
            return {"weighted_variance": left, "variance_reduction": removed, "gain_ratio": None}
        before, after = self.root.shares, branches.shares
        bits_left, bits = left_and_removed(entropy(before), entropy(after))
        gini_left, gini = left_and_removed(gini_impurity(before), gini_impurity(after))
        split_information = float(entropy(sizes))
        return {
            "weighted_entropy": bits_left,
            "information_gain": bits,
            "gain_ratio": min(bits / split_information, 1.0) if split_information else None,
            "weighted_gini": gini_left,
            "gini_gain": gini,
        }

    def _evidence(self, branches: Census) -> tuple[list[float | None], float | None]:
        """Each branch's weight of evidence, and the information value."""
        unknown: list[float | None] = [None] * len(branches.rows)
        if self.sample.width < 2 or (self.positive is None and self.sample.width > 2):
            return unknown, None
        # The information value is the same whichever of two classes is the positive one.
        is_positive = np.arange(self.sample.width) == (self.positive or 0)
        sides = np.array(
            [branches.totals[rows].sum(axis=0) for rows in (~is_positive, is_positive)]
        )
        negatives, positives = sides / sides.sum(axis=1, keepdims=True)
        with np.errstate(divide="ignore", invalid="ignore"):
            woe = np.log(negatives) - np.log(positives)
        woe[abs(woe) < 1e-14] = 0
        value = abs(float((negatives - positives) @ woe)) if np.isfinite(woe).all() else None
        if self.positive is None:
            return unknown, value
        return [each if math.isfinite(each) else None for each in woe.tolist()], value

    def _p_value(self, sample: TreeSample, stump: Fitted) -> float:
        (feature,) = sample.features
        if self._test is None or not stump.removed[0]:
            return 1.0
        if isinstance(feature, Labels):
            return self._test.of_categories(feature)
        branch: Ints = stump.router.ends([feature], len(feature), self.budget) - 1
        return self._test.of_threshold(feature, branch)
