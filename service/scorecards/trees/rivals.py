"""The features that a tree did not ask about, and what they would have gained."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from scorecards.contract.columns import MISSING, Feature, Labels
from scorecards.contract.results.trees import Rival, RivalBranch
from scorecards.trees.criteria import lowest_tie
from scorecards.trees.growth import Fitted
from scorecards.trees.notation import TimeUnit
from scorecards.trees.readout import describe
from scorecards.trees.routing import LEAF
from scorecards.trees.stumps import Stumps

# A table that someone may work through by hand. Each rival costs a search of its own.
_MOST_ROWS, _MOST_FEATURES, _MOST_NODES = 100, 10, 10


def rivals(
    tree: Fitted, whole: Stumps, names: Sequence[str], times: Mapping[str, TimeUnit]
) -> list[Rival] | None:
    """At the first nodes of a small table's tree, each other feature's best split, best first."""
    sample, budget = whole.sample, whole.budget
    if sample.weights.size > _MOST_ROWS or len(names) > _MOST_FEATURES:
        return None
    reached = np.zeros((len(tree.parent), sample.weights.size), dtype=bool)
    reached[0] = True
    for rows, _, nodes in tree.router.descend(sample.features, sample.weights.size, budget):
        reached[nodes, rows] = True
    found: list[Rival] = []
    for node in np.flatnonzero(tree.router.feature != LEAF)[:_MOST_NODES].tolist():
        stumps = replace(whole, sample=sample[reached[node]])
        others = dict(zip(names, stumps.sample.features, strict=True))
        del others[names[tree.router.feature[node]]]
        found += _at(node, stumps, others, times)
    return found


def _at(
    node: int, stumps: Stumps, features: dict[str, Feature], times: Mapping[str, TimeUnit]
) -> list[Rival]:
    found, merits = [], []
    for name, feature in features.items():
        if len(division := stumps.best(feature)) > 1:
            census = stumps.census(division)
            rules = division.rules(name, division.notation(times.get(name)))
            groups = zip(rules, describe(stumps.sample, census, stumps.budget), strict=True)
            branches = [RivalBranch(rule=stumps.budget.write(r), **group) for r, group in groups]
            found.append(Rival(node=node, feature=name, branches=branches))
            merits.append(stumps.merit(census))
    return [found[place] for place in stumps.best_first(np.array(merits))] if found else []


def barred_from_root(whole: Stumps, chosen: int) -> Iterator[tuple[int, int, int]]:
    """The features that would beat the `chosen` one, but for a category under min_samples_leaf.

    Each comes as its column, and the code and the rows of its rarest category.
    """
    sample, growth = whole.sample, whole.growth
    if growth.binary or growth.min_samples_leaf == 1:
        return
    unbarred = replace(whole, growth=replace(growth, min_samples_leaf=1))
    to_beat = None
    for column, feature in enumerate(sample.features):
        if not isinstance(feature, Labels):
            continue
        sizes = np.bincount(feature.codes.astype(np.intp) - MISSING, sample.weights.count)
        rarest = int(np.where(sizes > 0, sizes, np.inf).argmin())
        if sizes[rarest] >= growth.min_samples_leaf:
            continue
        # With most of its rows in rare categories, a feature would win on noise alone.
        if 2 * sizes[sizes >= growth.min_samples_leaf].sum() <= sizes.sum():
            continue
        if to_beat is None:
            to_beat = 0.0 if chosen == LEAF else _merit(whole, sample.features[chosen])
        if lowest_tie(_merit(unbarred, feature)) > to_beat:
            yield column, rarest + MISSING, int(sizes[rarest])


def _merit(stumps: Stumps, feature: Feature) -> float:
    return stumps.merit(stumps.census(stumps.best(feature)))
