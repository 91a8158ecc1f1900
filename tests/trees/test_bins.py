"""Bins, against brute force and against optbinning's figures."""

import math
from itertools import combinations, pairwise

import numpy as np
import pytest

import scorecards
from scorecards import InputError, LimitError
from tests.reference import shared_file
from tests.trees.common import gain, limited

VALLEY = {"x": [1, 1, 2, 2, 3, 3], "target": [1, 0] * 3, "n": [30, 70, 5, 95, 30, 70]}


def best(table, **options):
    return scorecards.splits(table, **options).features[0]


def information_value(bins):
    """Of lists of (target, weight); `None` if one lacks a class."""
    sums = np.array([[sum(w for y, w in each if y == c) for c in (0, 1)] for each in bins])
    if not sums.all():
        return None
    return sum((n - p) * math.log(n / p) for n, p in sums / sums.sum(axis=0))


def partitions(items):
    if not items:
        yield []
        return
    for rest in partitions(items[1:]):
        yield [[items[0]], *rest]
        for place, group in enumerate(rest):
            yield [*rest[:place], [items[0], *group], *rest[place + 1 :]]


def intervals(values):
    for size in range(len(values)):
        for cuts in combinations(range(1, len(values)), size):
            yield [values[a:b] for a, b in pairwise([0, *cuts, len(values)])]


def brute_force(values, pairs, criterion, bins, share, monotonic):
    def rows_of(group):
        return [pair for value, pair in zip(values, pairs, strict=True) if value in group]

    def is_bin(group):
        rows = rows_of(group)
        has_both = criterion != "value" or len({y for y, _ in rows}) == 2
        return rows and len(rows) >= share * len(values) - 1e-9 and has_both

    def is_monotonic(groups):
        columns = [np.array(rows_of(group)).T for group in groups]
        rates = [
            np.average(y if criterion == "variance" else y == 1, weights=w) for y, w in columns
        ]
        return (np.diff(rates) >= -1e-12).all() or (np.diff(rates) <= 1e-12).all()

    present = sorted(set(values) - {None})
    is_number = not isinstance(present[0], str)
    apart = [[None]] if is_bin([None]) and is_bin(present) else []
    ways = list(intervals(present) if is_number else partitions(present))
    if None in values and not apart:
        ways = [
            [*way[:host], [*way[host], None], *way[host + 1 :]]
            for way in ways
            for host in range(len(way))
        ] + ([] if is_number else [[*way, [None]] for way in ways])
    found = []
    for way in ways:
        is_valid = len(way) <= bins and all(map(is_bin, way))
        if is_valid and (not (monotonic and is_number) or is_monotonic(way)):
            rows = [rows_of(group) for group in way + apart]
            found.append(information_value(rows) if criterion == "value" else gain(criterion, rows))
    return max(found)


@pytest.mark.parametrize("is_number", [True, False])
@pytest.mark.parametrize(
    ("criterion", "field"),
    [
        ("value", "information_value"),
        ("gini", "gini_gain"),
        ("entropy", "information_gain"),
        ("variance", "variance_reduction"),
    ],
)
def test_small_cases_equal_brute_force(criterion, field, is_number):
    for random in map(np.random.default_rng, range(30)):
        rows, lacking = 40, random.choice([0, 0.05, 0.3])
        pool = list(range(7)) if is_number else list("abcde")
        values = [
            None if random.random() < lacking else random.choice(pool).item() for _ in range(rows)
        ]
        target = random.integers(0, 2 if criterion == "value" else 3, rows)
        target = target + random.normal(size=rows) if criterion == "variance" else target
        weight = random.lognormal(sigma=random.integers(2), size=rows)
        bins, share = int(random.integers(2, 6)), random.choice([0, 0.1, 0.2]).item()
        monotonic = bool(random.random() < 0.5)
        split = best(
            {"x": values},
            target=target,
            weight=weight,
            criterion=None if criterion == "value" else criterion,
            positive_label=None if criterion == "variance" else 1,
            bins=bins,
            min_bin_share=share,
            monotonic=monotonic,
        )
        pairs = list(zip(target.tolist(), weight.tolist(), strict=True))
        expected = brute_force(values, pairs, criterion, bins, share, monotonic)
        assert getattr(split, field) == pytest.approx(expected, abs=1e-12)
        assert sum(branch.rows for branch in split.branches) == rows


def test_bins_find_a_valley_that_one_cut_misses():
    assert best(VALLEY, count="n").information_value == pytest.approx(0.115, abs=5e-4)
    split = best(VALLEY, count="n", bins=3)
    assert split.information_value == pytest.approx(0.6865, abs=5e-5)
    assert (split.edges, split.threshold, split.p_value < 0.001) == ([1.5, 2.5], None, True)
    assert [each.rule for each in split.branches] == ["x <= 1.5", "1.5 < x <= 2.5", "x > 2.5"]
    assert len(best(VALLEY, count="n", bins=3, monotonic=True).edges) == 1


@pytest.mark.parametrize(
    ("monotonic", "theirs"),
    [
        (False, {"duration": 0.2839, "credit_amount": 0.2489, "age": 0.1305}),
        (True, {"duration": 0.2839, "credit_amount": 0.1507, "age": 0.1002}),
    ],
)
def test_german_credit_reaches_optbinning(monotonic, theirs):
    table = shared_file("data/german_credit.csv")
    options = {"target": "class", "positive_label": "bad", "features": list(theirs)}
    ranking = scorecards.splits(table, bins=5, monotonic=monotonic, **options)
    assert [split.feature for split in ranking.features] == list(theirs)
    for split in ranking.features:
        assert split.information_value >= 0.99 * theirs[split.feature]
        assert len(split.branches) <= 5
        assert min(branch.rows for branch in split.branches) >= 50
        signs = set(np.sign(np.diff([branch.woe for branch in split.branches])))
        assert len(signs) == 1 or not monotonic


@pytest.mark.parametrize("zeros", [0, 200_000])
def test_steps_are_found_exactly_among_many_values(zeros):
    x = np.append(np.arange(1, 50_001), np.zeros(zeros))
    level = np.array([12_345.5, 20_002.5, 41_111.5]).searchsorted(x) % 2
    assert best({"x": x}, target=level + 0.5, bins=9, min_bin_share=0.01).edges == [
        12_345.5,
        20_002.5,
        41_111.5,
    ]


def test_many_categories_are_grouped_by_their_rate():
    names = [f"c{place}" for place in range(300)]
    bad = [(1, 5, 9)[place % 3] for place in range(300)]
    table = {"x": names * 2, "target": [1] * 300 + [0] * 300}
    split = best(table, count=bad + [10 - each for each in bad], bins=6)
    assert sorted(branch.counts["1"] for branch in split.branches) == [100, 500, 900]


@pytest.mark.parametrize(
    ("missing", "rules"),
    [
        ([1, 0] * 10, ["x <= 1.5", "x > 1.5", "x is missing"]),
        ([1] * 20, ["x <= 1.5 or missing", "x > 1.5"]),
        ([0, 0, 0, 1], ["x <= 1.5", "x > 1.5 or missing"]),
    ],
)
def test_missing_values_keep_their_own_branch_where_they_make_a_bin(missing, rules):
    table = {
        "x": [1] * 50 + [2] * 50 + [None] * len(missing),
        "target": [1] * 40 + [0] * 50 + [1] * 10 + missing,
    }
    assert [branch.rule for branch in best(table, bins=2).branches] == rules


@pytest.mark.parametrize("x", [[None] * 4, [1] * 4, ["a"] * 4, [1, 1, 2, 2], list("aabb")])
@pytest.mark.parametrize("target", [[0, 0, 1, 1], [1] * 4])
def test_a_feature_that_makes_no_two_bins_stays_whole(x, target):
    ranking = scorecards.splits({"x": x, "target": target}, bins=3, monotonic=True)
    assert (ranking.best, ranking.features[0].branches[0].rule) == (None, "all rows")
    assert "all rows" in scorecards.render(ranking, "html")


def test_noise_is_rarely_significant():
    random = np.random.default_rng(0)
    table = {f"x{place}": random.random(150) for place in range(400)}
    splits = scorecards.splits(table, target=random.random(150) < 0.3, bins=5).features
    assert 0 < np.mean([split.p_value < 0.05 for split in splits]) <= 0.06


def test_one_stray_row_is_explained_and_bins_merge_it_away():
    table = {"x": list("aabbc"), "target": [1, 0, 1, 0, 1], "n": [40, 10, 10, 40, 1]}
    ranking = scorecards.splits(table, count="n")
    reason = ranking.features[0].undefined["information_value"]
    assert ("'x = c'" in reason, "bins" in reason) == (True, True)
    assert [warning.code for warning in ranking.warnings] == ["empty_cell"]
    binned = scorecards.splits(table, count="n", bins=5)
    assert [each.rule for each in binned.features[0].branches] == ["x in {a, c}", "x = b"]
    assert (binned.features[0].undefined, binned.warnings) == (None, [])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"bins": 1}, "bins"),
        ({"bins": 21}, "20"),
        ({"bins": 3, "min_bin_share": 5}, "0.5"),
        ({"monotonic": True}, "Set bins"),
        ({"min_bin_share": 0.1}, "Set bins"),
        ({"bins": 3, "branching": "binary"}, "Keep one"),
        ({"bins": 3, "monotonic": True, "target": list("abcabc")}, "Set positive_label"),
    ],
)
def test_refusals_name_the_remedy(options, message):
    with pytest.raises(InputError, match=message):
        scorecards.splits(VALLEY, **options)


def test_the_search_counts_against_the_limit():
    table = {"x": range(200), "target": [0, 1] * 100}
    limited("splits", {"max_tree_steps": 10**5}, table=table)
    with pytest.raises(LimitError, match="MAX_TREE_STEPS"):
        limited("splits", {"max_tree_steps": 5 * 10**5}, table=table, bins=5)
