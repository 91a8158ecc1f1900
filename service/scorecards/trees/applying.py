"""Applying a stored tree to new rows."""

import math
from collections.abc import Iterator, Mapping

import numpy as np

from scorecards.contract.columns import MISSING, Feature, Floats, Labels
from scorecards.contract.labels import Label, canonical, spelled
from scorecards.contract.results.trees import Node, Tree
from scorecards.trees.notation import as_numbers
from scorecards.trees.routing import ABOVE, AT_MOST, LEAF, Router


def router_for(tree: Tree, features: Mapping[str, Feature]) -> Router:
    """The tree's questions, in terms of these columns and their own codes for categories."""
    place_of = {node.id: place for place, node in enumerate(tree.nodes)}
    column_of = {name: column for column, name in enumerate(features)}
    codes = {
        name: {label: code for code, label in enumerate(feature.values)}
        for name, feature in features.items()
        if isinstance(feature, Labels)
    }
    routes = [
        (place, answer, place_of[child])
        for place, node in enumerate(tree.nodes)
        if node.feature is not None
        for answer, child in _routes(node, codes.get(node.feature, {}))
    ]
    return Router(
        np.array(
            [LEAF if node.feature is None else column_of[node.feature] for node in tree.nodes]
        ),
        np.array([_as_number(node.threshold) for node in tree.nodes]),
        *np.array(routes, dtype=np.intp).reshape(-1, 3).T,
    )


def _as_number(threshold: float | str | None) -> float:
    if isinstance(threshold, str):
        return float(as_numbers(np.array(threshold.removesuffix("Z"), dtype="datetime64[us]")))
    return math.inf if threshold is None else threshold


def _routes(node: Node, codes: Mapping[Label, int]) -> Iterator[tuple[int, int]]:
    if node.missing is not None:
        yield MISSING, node.missing
    if node.categories is None:
        yield from zip((AT_MOST, ABOVE), node.children, strict=True)
        return
    for group, child in zip(node.categories, node.children, strict=True):
        yield from ((codes[label], child) for label in map(canonical, group) if label in codes)


def class_shares(tree: Tree) -> Floats:
    """Classes × nodes."""
    place_of = {spelled(label): place for place, label in enumerate(tree.classes or [])}
    counts = np.zeros((len(place_of), len(tree.nodes)))
    for column, node in enumerate(tree.nodes):
        for name, count in (node.counts or {}).items():
            counts[place_of[name], column] = count
    shares: Floats = counts / counts.sum(axis=0)
    return shares
