"""The split search beside brute force, and its behaviour at the edges of arithmetic."""

from collections import defaultdict
from decimal import Decimal, localcontext

import numpy as np
import pytest

import scorecards
from tests.trees.common import best_two_way_gain, gain, limited, messy_table, records, walk

TARGETS = [("gini", 2), ("gini", 4), ("entropy", 2), ("entropy", 3), ("variance", 0)]
# So many classes are tallied, and not swept one by one.
TARGETS += [("gini", 9), ("gini", 24), ("entropy", 24)]


def rows_by_node(tree, rows):
    parent = {child: node["id"] for node in tree["nodes"] for child in node["children"]}
    arrived = defaultdict(list)
    for row in rows:
        node = walk(tree, row)["id"]
        while node is not None:
            arrived[node].append(row)
            node = parent.get(node)
    return arrived


def pairs(rows):
    return [(row["target"], row["w"]) for row in rows]


def best_gain(criterion, rows, branching, fewest):
    gains = []
    for name in ("size", "age", "colour"):
        values = [row[name] for row in rows]
        if name == "colour" and branching == "multiway":
            branches = [pairs(row for row in rows if row[name] == value) for value in set(values)]
            if len(branches) > 1 and min(map(len, branches)) >= fewest:
                gains.append(gain(criterion, branches))
        else:
            options = {"numeric": name != "colour", "fewest": fewest}
            gains.append(best_two_way_gain(criterion, values, pairs(rows), **options))
    return max((each for each in gains if each is not None), default=None)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("branching", ["binary", "multiway"])
@pytest.mark.parametrize(("criterion", "classes"), TARGETS)
def test_every_node_has_the_best_split_there_is(criterion, classes, branching, seed):
    random = np.random.default_rng(seed)
    table, fewest = messy_table(random, 70, classes), [1, 4][seed % 2]
    table["w"] = (random.uniform(0.1, 5, 70) if seed > 1 else np.ones(70)).tolist()
    options = {"criterion": criterion, "branching": branching, "min_samples_leaf": fewest}
    weight = "w" if seed > 1 else None
    grown = scorecards.tree(table, weight=weight, exclude="w", max_depth=0, **options)
    tree = grown.tree.to_dict()
    arrived = rows_by_node(tree, records(table))
    for node in tree["nodes"]:
        rows = arrived[node["id"]]
        assert node["rows"] == len(rows) >= fewest
        best = best_gain(criterion, rows, branching, fewest)
        if node["children"]:
            ours = gain(criterion, [pairs(arrived[child]) for child in node["children"]])
            assert ours == pytest.approx(best, abs=1e-12)
        else:
            assert best is None or len({row["target"] for row in rows}) == 1


@pytest.mark.parametrize(("criterion", "classes"), [("gini", 2), ("entropy", 2), ("variance", 0)])
def test_sorting_finds_the_best_grouping_of_many_categories(criterion, classes):
    random = np.random.default_rng(1)
    target = messy_table(random, 40, classes)["target"]
    values = [f"c{row % 13}" for row in range(40)]
    options = {"criterion": criterion, "branching": "binary"}
    (split,) = scorecards.splits({"x": values}, target=target, **options).features
    ours = {"gini": split.gini_gain, "entropy": split.information_gain}
    best = best_two_way_gain(criterion, values, [(each, 1) for each in target], numeric=False)
    assert ours.get(criterion, split.variance_reduction) == pytest.approx(best)


def test_many_categories_of_many_classes_are_grouped_by_class():
    table = {"x": [f"c{row % 30}" for row in range(300)], "target": list("abc") * 100}
    grown = scorecards.tree(table, branching="binary")
    assert (grown.leaves, grown.training.metrics["accuracy"]) == (3, 1)


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
@pytest.mark.parametrize("rows_of_a_rare_class", [1, 40])
def test_the_categories_of_a_common_class_are_set_apart_among_many(criterion, rows_of_a_rare_class):
    pairs = [(f"c{2 * place}", "common") for place in range(20)] * rows_of_a_rare_class * 2
    pairs += [(f"c{2 * place + 1}", f"rare{place}") for place in range(20)] * rows_of_a_rare_class
    x, target = zip(*pairs, strict=True)
    options = {"criterion": criterion, "branching": "binary", "features": "x", "max_depth": 1}
    left, _ = scorecards.tree({"x": x}, target=target, **options).tree.nodes[0].categories
    assert set(left) == {f"c{2 * place}" for place in range(20)}


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
@pytest.mark.parametrize("weighted", [False, True])
def test_among_many_classes_a_cut_of_the_last_row_ties_with_one_of_the_first(criterion, weighted):
    x = np.arange(20_000.0)
    options = {"target": [f"k{row % 200}" for row in range(20_000)], "criterion": criterion}
    options |= {"weight": np.full(20_000, 0.1) if weighted else None, "max_depth": 1}
    for table in [{"a": x, "b": -x}, {"a": -x, "b": x}]:
        root = scorecards.tree(table, **options).tree.nodes[0]
        assert root.feature == "a"
        assert root.threshold <= np.median(table["a"])


def test_a_slight_class_is_found_among_many_beside_one_that_is_nearly_all():
    target = ["heavy"] * 3 + ["slight"] + [f"k{row}" for row in range(10)]
    weight = [1e14] * 3 + [100.0] + [1.0] * 10
    x = [1, 2, 3, 4] + [0] * 10
    assert scorecards.tree({"x": x}, target=target, weight=weight).tree.nodes[0].threshold == 3.5


def test_thousands_of_classes_cost_no_more_than_a_hundred():
    table = {"x": np.arange(6000), "target": [f"k{row // 2}" for row in range(6000)]}
    assert limited("splits", {"max_tree_steps": 100 * 6000}, table=table).best == "x"


@pytest.mark.parametrize("branching", ["binary", "multiway"])
def test_features_searched_together_split_as_they_do_alone(branching):
    tables = [messy_table(np.random.default_rng(seed), 50, 3) for seed in range(4)]
    target, *_ = [table.pop("target") for table in tables]
    options = {"target": target, "branching": branching}
    wide = {f"{name}{at}": own[name] for at, own in enumerate(tables) for name in own}
    for split in scorecards.splits(wide, **options).features:
        assert [split] == scorecards.splits(wide, features=split.feature, **options).features


@pytest.mark.parametrize("criterion", ["gini", "entropy", "gain_ratio", "variance"])
def test_equal_gains_go_to_the_first_column_then_the_lowest_threshold(criterion):
    x = np.arange(21.0)
    options = {
        "target": np.where(abs(x - 10) > 7, 1, 0),
        "weight": 0.1 + abs(x - 10) / 7,
        "criterion": criterion,
        "task": "regression" if criterion == "variance" else None,
    }
    for table, threshold in [({"a": x, "b": -x}, 2.5), ({"a": -x, "b": x}, -17.5)]:
        root = scorecards.tree(table, **options).tree.nodes[0]
        assert (root.feature, root.threshold) == ("a", threshold)
        assert scorecards.splits(table, **options).best == "a"


@pytest.mark.parametrize("criterion", ["gini", "entropy", "gain_ratio"])
def test_xor_is_reached_through_a_split_that_gains_exactly_nothing(criterion):
    table = {"a": [0, 0, 1, 1] * 3, "b": list("pq") * 6, "target": [0, 1, 1, 0] * 3}
    options = {"criterion": criterion, "weight": [0.1] * 12}
    for split in scorecards.splits(table, **options).features:
        assert (split.information_gain, split.gini_gain, split.gain_ratio) == (0, 0, 0)
        assert (split.information_value, split.p_value) == (0, 1)
    assert scorecards.tree(table, **options).training.metrics["accuracy"] == 1
    assert scorecards.tree(table, min_gain=1e-9, **options).leaves == 1


@pytest.mark.parametrize(("shift", "scale"), [(2.0**40, 1), (0, 1e-200), (0, 1e90)])
def test_the_targets_offset_and_scale_change_no_split(shift, scale):
    random = np.random.default_rng(0)
    table = {"a": random.random(200), "b": random.random(200)}
    target = random.integers(0, 4000, 200) / 64

    def questions(values):
        nodes = scorecards.tree(table, target=values, max_depth=0).tree.nodes
        return [(node.feature, node.threshold) for node in nodes]

    assert questions(target * scale + shift) == questions(target)


def test_a_huge_node_does_not_drown_its_small_neighbour():
    table = {"x": list(range(8)), "target": [1e15, 3e15, 1e15, 4e15, 1e-9, 1e-9, 5e-9, 5e-9]}
    table["w"] = [1e12] * 4 + [1e3] * 4
    grown = scorecards.tree(table, weight="w", max_depth=0)
    assert grown.leaves == 6
    assert scorecards.predict({"x": [5, 6]}, tree=grown).predictions == [1e-9, 5e-9]


@pytest.mark.parametrize(("values", "threshold"), [([1e308, 1.5e308], 1.25e308), ([0, 5e-324], 0)])
def test_a_midpoint_at_the_ends_of_the_floats(values, threshold):
    assert scorecards.splits({"x": values}, target=["a", "b"]).features[0].threshold == threshold


@pytest.mark.parametrize(
    "values", [[0.1 + 0.7, 0.8], [0.3, 0.1 + 0.2], [1.8e9 + 1e-6, 1.8e9 + 4e-6], [0.1, 0.2]]
)
def test_the_threshold_in_a_rule_divides_the_rows_as_the_tree_does(values):
    (split,) = scorecards.splits({"x": values}, target=["a", "b"]).features
    assert values[0] <= float(split.branches[0].rule.removeprefix("x <= ")) < values[1]


@pytest.mark.parametrize(("step", "threshold"), [(2**30, 2**60 + 3 * 2**29), (1, None)])
def test_nanoseconds_are_numbers_unless_floats_would_merge_them(step, threshold):
    x = [2**60 + step * row for row in range(4)]
    (split,) = scorecards.splits({"x": x}, target=list("aabb")).features
    assert (split.threshold, split.information_gain) == (threshold, 1)


def test_a_rule_hides_the_residue_of_a_midpoint():
    assert (
        scorecards.tree({"x": [0.1, 0.2]}, target=["a", "b"]).rules[0].startswith("if x <= 0.15 ")
    )


def test_rules_tell_means_apart_however_large_their_offset():
    assert scorecards.tree({"x": [0, 1]}, target=[4e9 + 0.5, 4e9 + 2.25]).rules == [
        "if x <= 0.5 then target = 4000000000.5 (1 row)",
        "if x > 0.5 then target = 4000000002.25 (1 row)",
    ]


@pytest.mark.parametrize("heavy", [3, 2**25, 10**13, 10**20])
def test_impurity_keeps_its_digits_when_one_class_is_nearly_all(heavy):
    splits = scorecards.splits({"x": [1, 2]}, target=["a", "b"], weight=[float(heavy), 1])
    with localcontext(prec=60):
        shares = [Decimal(weight) / (heavy + 1) for weight in (heavy, 1)]
        gini = 1 - sum(share**2 for share in shares)
        bits = -sum(share * share.ln() for share in shares) / Decimal(2).ln()
    expected = pytest.approx((float(gini), float(bits)), rel=1e-12, abs=0)
    assert (splits.gini_impurity, splits.entropy) == expected
    assert (splits.features[0].gini_gain, splits.features[0].information_gain) == expected


@pytest.mark.parametrize(
    ("target", "rules"),
    [
        ("aabbaa", ["x <= 2.5 or missing", "x > 2.5"]),
        ("aabbbb", ["x <= 2.5", "x > 2.5 or missing"]),
        ("aaaabb", ["x is not missing", "x is missing"]),
    ],
)
def test_where_missing_numbers_go(target, rules):
    (split,) = scorecards.splits({"x": [1, 2, 3, 4, None, None]}, target=list(target)).features
    assert [branch.rule for branch in split.branches] == rules


def test_features_that_cannot_be_split_come_last():
    table = {"same": [1] * 4, "blank": [None] * 4, "useless": list("ppqq"), "target": list("abab")}
    splits = scorecards.splits(table)
    assert [split.feature for split in splits.features] == ["useless", "same", "blank"]
    assert (splits.features[1].gain_ratio, splits.features[1].p_value) == (None, 1)
    assert scorecards.splits(table, exclude="useless").best is None


def test_a_best_gain_that_rounding_left_below_zero():
    table = {"x": [0, 0, None, 1, -9, 0], "kind": [None, "r", "r", None, "p", "r"]}
    weight = [3, 3, 1e-90, 3e-17, 3e90, 3e-17]
    grown = scorecards.tree(table, target=list("aaabbb"), weight=weight, criterion="entropy")
    assert all(node.rows for node in grown.tree.nodes)


def test_a_chain_deeper_than_the_recursion_limit():
    table = {"x": np.arange(1100), "target": np.arange(1100) % 2}
    grown = scorecards.tree(table, max_depth=0)
    assert (grown.depth, grown.leaves) == (1099, 1100)
    assert grown.rules[1] == "if 0.5 < x <= 1.5 then target = 1 (1 row, 100% right)"
    assert scorecards.predict(table, tree=grown.to_dict()).predictions == table["target"].tolist()
