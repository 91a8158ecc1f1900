"""A stored tree and new rows → predictions."""

import numpy as np

from scorecards.columns import Feature, Ints
from scorecards.errors import bad_option, listing
from scorecards.labels import spelled
from scorecards.limits import Limits
from scorecards.results.base import Notice
from scorecards.results.trees import Predictions, Tree
from scorecards.schemas.trees import PredictRequest
from scorecards.tables import Table, load_table
from scorecards.trees.applying import class_shares, router_for
from scorecards.trees.budget import Budget

_FEWER_ROWS = "Send fewer rows at once."
_CELLS_OF_A_VALUE = 4
"""A value in the answer is a Python object, and takes the memory of this many cells of a table."""


def run(request: PredictRequest, limits: Limits) -> Predictions:
    if isinstance(nodes := request.tree.get("nodes"), list):
        limits.enforce("max_nodes", len(nodes), "nodes", "Grow a smaller tree.")
    tree, budget = request.stored, Budget(limits)
    classes = [] if tree.task == "regression" else tree.classes or []
    budget.allow_nodes(len(tree.nodes), len(classes))
    table = _read_table(request, limits, len(classes))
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


def _read_table(request: PredictRequest, limits: Limits, classes: int) -> Table:
    if request.table is None:
        raise bad_option("table", "Send a table of the rows to predict.", "missing_table")
    table = load_table(request.table, request.wanted(), limits, request.missing_values)
    if not table.rows:
        raise bad_option("table", "table has no rows. Send at least one.", "no_rows")
    cells = table.rows * (classes + 2) * _CELLS_OF_A_VALUE
    limits.enforce("max_cells", cells, "cells of memory for the answer", _FEWER_ROWS)
    return table


def _read_features(tree: Tree, table: Table) -> dict[str, Feature]:
    """Each column is read as the tree uses it, whatever this batch alone would suggest."""
    is_numeric = {
        node.feature: node.categories is None for node in tree.nodes if node.feature is not None
    }
    columns = {name: table.column(name, "tree") for name in is_numeric}
    return {
        name: column.numbers() if is_numeric[name] else column.labels()
        for name, column in columns.items()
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
