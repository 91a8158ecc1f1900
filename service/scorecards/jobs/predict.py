"""A stored tree and new rows → predictions."""

import numpy as np

from scorecards.contract.columns import Feature, Ints
from scorecards.contract.errors import listing
from scorecards.contract.labels import Label, spelled
from scorecards.contract.limits import Limits
from scorecards.contract.requests.trees import PredictRequest
from scorecards.contract.results.base import Notice
from scorecards.contract.results.trees import Predictions, Tree
from scorecards.tables import Table
from scorecards.tasks.features import read_table
from scorecards.tasks.later_rows import find_columns, read_categories
from scorecards.trees.applying import class_shares, router_for
from scorecards.trees.budget import TreeBudget

_FEWER_ROWS = "Send fewer rows at once."
_CELLS_OF_A_VALUE = 4
"""A value in the answer is a Python object, and takes the memory of this many cells of a table."""


def run(request: PredictRequest, limits: Limits) -> Predictions:
    if isinstance(nodes := request.tree.get("nodes"), list):
        limits.enforce("max_nodes", len(nodes), "nodes", "Grow a smaller tree.")
    tree, budget = request.stored, TreeBudget(limits)
    classes = [] if tree.task == "regression" else tree.classes or []
    budget.allow_nodes(len(tree.nodes), len(classes))
    table = read_table(request, limits, missing_values=tree.missing_values)
    cells = table.rows * (len(classes) + 2) * _CELLS_OF_A_VALUE
    limits.enforce("max_cells", cells, "cells of memory for the answer", _FEWER_ROWS)
    features = _read_features(tree, table)
    ends = router_for(tree, features).ends(list(features.values()), table.rows, budget)
    lengths = np.array([len(spelled(node.prediction)) for node in tree.nodes])
    limits.enforce("max_body_bytes", int(lengths[ends].sum()), "bytes of predictions", _FEWER_ROWS)
    # Arrays of objects keep each label's type, and share one object among all its rows.
    answers = np.array([(node.prediction, node.id) for node in tree.nodes], dtype=object)
    probabilities = None
    if classes:
        columns = class_shares(tree).astype(object)[:, ends].tolist()
        probabilities = dict(zip(map(spelled, classes), columns, strict=True))
    return Predictions(
        predictions=answers[ends, 0].tolist(),
        probabilities=probabilities,
        leaf_ids=answers[ends, 1].tolist(),
        warnings=_stopped_early(tree, ends),
    )


def _read_features(tree: Tree, table: Table) -> dict[str, Feature]:
    """Each column is read as the tree uses it, whatever this batch alone would suggest."""
    categories: dict[str, set[Label]] = {}
    for node in tree.nodes:
        if node.feature is not None and node.categories is not None:
            categories.setdefault(node.feature, set()).update(*node.categories)
    names = dict.fromkeys(node.feature for node in tree.nodes if node.feature is not None)
    return {
        name: read_categories(column, categories[name]) if name in categories else column.numbers()
        for name, column in find_columns(table, names, "tree", "Send it too.").items()
    }


def _stopped_early(tree: Tree, ends: Ints) -> list[Notice]:
    arrivals = np.bincount(ends, minlength=len(tree.nodes)).tolist()
    stops = [(node, rows) for node, rows in zip(tree.nodes, arrivals, strict=True) if rows]
    early = [(node.feature, rows) for node, rows in stops if node.children]
    if not early:
        return []
    message = (
        f"{sum(rows for _, rows in early):,} of {len(ends):,} rows stopped short of a leaf, at a "
        f"category or missing value of {listing(dict.fromkeys(name for name, _ in early))} that "
        "training never met there. They take the prediction of the node where they stopped."
    )
    return [Notice(code="unseen_value", message=message)]
