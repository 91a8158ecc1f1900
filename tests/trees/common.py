"""Small tables, and textbook formulas in plain Python to check the engine against."""

import math
from collections import Counter
from itertools import combinations

from scorecards import jobs
from scorecards.contract.limits import Limits

WEATHER_COUNTS = {
    "outlook": ["Sunny", "Sunny", "Overcast", "Rain", "Rain"],
    "play": ["No", "Yes", "Yes", "No", "Yes"],
    "days": [3, 2, 4, 1, 4],
}


def limited(job, limits, **options):
    job = getattr(jobs, job.upper())
    return job.run(job.request.parse(options), Limits(**limits))


def impurity(criterion, pairs):
    """Of (target, weight) pairs."""
    total = sum(weight for _, weight in pairs)
    if criterion == "variance":
        mean = sum(value * weight for value, weight in pairs) / total
        return sum(weight * (value - mean) ** 2 for value, weight in pairs) / total
    shares = Counter()
    for value, weight in pairs:
        shares[value] += weight / total
    if criterion == "gini":
        return 1 - sum(share**2 for share in shares.values())
    return -sum(share * math.log2(share) for share in shares.values())


def gain(criterion, branches):
    whole = [pair for branch in branches for pair in branch]
    total = sum(weight for _, weight in whole)
    return impurity(criterion, whole) - sum(
        sum(weight for _, weight in branch) / total * impurity(criterion, branch)
        for branch in branches
    )


def every_left_side(values, numeric):
    """Each set of values that a two-way split may send left. `None` is missing."""
    distinct = list(dict.fromkeys(values))
    if not numeric:
        return [set(c) for size in range(len(distinct)) for c in combinations(distinct, size)]
    numbers = sorted(value for value in distinct if value is not None)
    lows = [set(numbers[: end + 1]) for end in range(len(numbers))]
    return lows + [low | {None} for low in lows]


def best_two_way_gain(criterion, values, pairs, *, numeric, fewest=1):
    """By brute force; `None` if no split is allowed."""
    gains = []
    for left in every_left_side(values, numeric):
        sides = [
            [pair for value, pair in zip(values, pairs, strict=True) if (value in left) == side]
            for side in (True, False)
        ]
        if min(map(len, sides)) >= fewest:
            gains.append(gain(criterion, sides))
    return max(gains, default=None)


def walk(tree, row):
    """The node where a row ends, by the documented format alone."""
    nodes = {node["id"]: node for node in tree["nodes"]}
    node = tree["nodes"][0]
    while node["children"]:
        value = row[node["feature"]]
        if value is None:
            child = node.get("missing")
        elif "categories" in node:
            branches = zip(node["categories"], node["children"], strict=True)
            child = next((child for group, child in branches if value in group), None)
        else:
            child = node["children"][node["threshold"] is not None and value > node["threshold"]]
        if child is None:
            break
        node = nodes[child]
    return node


def messy_table(random, rows, classes):
    """Tied numbers, categories and blanks, with a target of `classes` classes, or 0 for numbers."""

    def blanked(values):
        return [None if random.random() < 0.15 else value for value in values.tolist()]

    labels = list("wxyzABCDEFGHIJKLMNOPQRST")[:classes]
    return {
        "size": blanked(random.integers(0, 8, rows) / 2),
        "age": random.integers(0, 30, rows).tolist(),
        "colour": blanked(random.choice(list("abcdef"), rows)),
        "target": (random.choice(labels, rows) if classes else random.normal(size=rows)).tolist(),
    }


def records(table):
    return [dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True)]
