"""Trees and pruning paths beside scikit-learn's, where its own do not depend on its seed."""

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import scorecards

SETTINGS = [
    {"max_depth": 3},
    {"max_depth": 0, "min_samples_leaf": 25},
    {"max_depth": 4, "min_samples_split": 90},
    {"max_depth": 0, "min_samples_leaf": 10, "min_gain": 0.008},
    {"max_depth": 4, "min_samples_leaf": 15, "ccp_alpha": 0.01},
]


def their_tree(criterion, settings, seed):
    names = {"min_gain": "min_impurity_decrease"}
    options = {names.get(name, name): value or None for name, value in settings.items()}
    if criterion == "variance":
        return DecisionTreeRegressor(random_state=seed, **options)
    return DecisionTreeClassifier(criterion=criterion, random_state=seed, **options)


def their_shape(tree, node=0):
    if tree.children_left[node] < 0:
        return int(tree.n_node_samples[node])
    children = tree.children_left[node], tree.children_right[node]
    return (
        f"x{tree.feature[node]}",
        tree.threshold[node],
        *(their_shape(tree, c) for c in children),
    )


def our_shape(nodes, place=0):
    node = nodes[place]
    if not node.children:
        return node.rows
    return (node.feature, node.threshold, *(our_shape(nodes, child) for child in node.children))


def unambiguous_problem(criterion, classes, settings, weighted):
    for seed in range(50):
        random = np.random.default_rng(seed)
        x = random.integers(-200, 200, (400, 4)) / 64
        y = x[:, 0] * x[:, 1] / 2 + x[:, 2] / 2 + random.normal(size=400)
        if classes:
            y = np.digitize(y, np.quantile(y, np.arange(1, classes) / classes))
        weight = random.uniform(0.5, 2, 400) if weighted else None
        fits = [their_tree(criterion, settings, s).fit(x, y, weight) for s in range(12)]
        if len({their_shape(fit.tree_) for fit in fits}) == 1:
            return x, y, weight, fits[0]
    raise AssertionError("scikit-learn's tree depends on its seed in every table tried")


def test_a_table_large_enough_to_be_searched_on_several_cores():
    random = np.random.default_rng(0)
    x = random.integers(-(2**15), 2**15, (120_000, 2)) / 64
    y = x[:, 0] + abs(x[:, 1]) > random.normal(0, 300, len(x))
    ours = scorecards.tree({"x0": x[:, 0], "x1": x[:, 1]}, target=y, max_depth=2)
    theirs = DecisionTreeClassifier(max_depth=2).fit(x, y)
    assert our_shape(ours.tree.nodes) == their_shape(theirs.tree_)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("settings", SETTINGS, ids=str)
@pytest.mark.parametrize(
    ("criterion", "classes"),
    [("gini", 2), ("gini", 4), ("entropy", 2), ("entropy", 3), ("variance", 0)],
)
def test_same_tree_path_and_predictions(criterion, classes, settings, weighted):
    x, y, weight, theirs = unambiguous_problem(criterion, classes, settings, weighted)
    table = {f"x{column}": values for column, values in enumerate(x.T)}
    ours = scorecards.tree(table, target=y, weight=weight, criterion=criterion, **settings)

    assert our_shape(ours.tree.nodes) == their_shape(theirs.tree_)
    assert (ours.leaves, ours.depth) == (theirs.get_n_leaves(), theirs.get_depth())
    assert [ours.importances[name] for name in table] == pytest.approx(theirs.feature_importances_)

    path = theirs.cost_complexity_pruning_path(x, y, weight)
    assert [step.alpha for step in ours.pruning_path] == pytest.approx(path.ccp_alphas, abs=1e-12)
    assert [step.impurity for step in ours.pruning_path] == pytest.approx(path.impurities)

    predicted = scorecards.predict(table, tree=ours)
    assert predicted.predictions == pytest.approx(theirs.predict(x))
    if classes:
        shares = np.array(list(predicted.probabilities.values())).T
        assert shares == pytest.approx(theirs.predict_proba(x))
