"""How often weak spots are invented, and how often found: python -m benchmarks.weak_spots [RUNS]

Exits with 1 if noise yields a spot in over 5% of runs, or a region with a goal is missed too often.
"""

import operator
import sys

import numpy as np

import scorecards

ROWS = 5_000
TESTS = {"<=": operator.le, ">": operator.gt, "in": np.isin}
REGIONS = {
    "two numbers": lambda t: (t["a"] > 0.6) & (t["b"] <= 0.2),
    "a number and a category": lambda t: (t["a"] > 0.68) & (t["plan"] == "p"),
    "two categories": lambda t: (t["plan"] == "p") & np.isin(t["shop"], list("ABCDEFGH")),
}


def features(random):
    """Five numbers, and categories of 2, 4 and 25 values."""
    return {name: random.random(ROWS) for name in "abcde"} | {
        "sex": random.choice(list("fm"), ROWS),
        "plan": random.choice(list("pqrs"), ROWS),
        "shop": random.choice(list("ABCDEFGHIJKLMNOPQRSTUVWXY"), ROWS),
    }


def wrong(random, table, rate, **options):
    """The weak spots of a classifier that errs at this rate."""
    actual = random.random(ROWS) < 0.5
    predicted = actual ^ (random.random(ROWS) < rate)
    if "baseline" in options:
        options["baseline_predicted"] = actual ^ (random.random(ROWS) < options.pop("baseline"))
    options |= {"metrics": "accuracy", "include": "weak_spots"}
    return scorecards.classification(
        table, actual=actual, predicted=predicted, **options
    ).weak_spots


def off_by(table, errors):
    options = {"metrics": "mae", "include": "weak_spots"}
    return scorecards.regression(table, actual=errors, predicted=0 * errors, **options).weak_spots


NOISE = {
    "15% wrong": lambda r, t: wrong(r, t, 0.15),
    "1% wrong": lambda r, t: wrong(r, t, 0.01),
    "15% wrong, log-normal weights": lambda r, t: wrong(r, t, 0.15, weight=r.lognormal(size=ROWS)),
    "15% wrong, and so is the baseline": lambda r, t: wrong(r, t, 0.15, baseline=0.15),
    "regression errors from t with 2 degrees of freedom": lambda r, t: off_by(
        t, r.standard_t(2, ROWS)
    ),
}
PLANTED = [
    *((f"50% wrong against 15%: {name}", name, 0.5, {}, 0.85) for name in REGIONS),
    ("the same, beside a baseline 15% wrong throughout", "two numbers", 0.5, {"baseline": 0.15}, 0),
    ("30% wrong against 15%", "two numbers", 0.3, {}, 0),
]


def overlap(table, spot, region):
    """Jaccard's index of a spot's rows and the region's."""
    passing = [TESTS[each.op](table[each.feature], each.value) for each in spot.conditions]
    inside = np.all(passing, axis=0)
    return (inside & region).sum() / (inside | region).sum()


def recovered(random, table, region, rate, options):
    region = REGIONS[region](table)
    spots = wrong(random, table, np.where(region, rate, 0.15), **options)
    return any(overlap(table, spot, region) >= 0.5 for spot in spots)


def rate_of(happens, runs, *arguments):
    randoms = map(np.random.default_rng, range(runs))
    return np.mean([bool(happens(random, features(random), *arguments)) for random in randoms])


def main(runs=1_000):
    met = True
    print("| Pure noise | Runs with a weak spot |\n|---|---|")
    for name, spots in NOISE.items():
        rate = rate_of(spots, runs)
        met &= rate <= 0.05
        print(f"| {name} | {rate:.1%} |")
    print("\n| Planted in 8% of the rows | Recovered |\n|---|---|")
    for name, *arguments, goal in PLANTED:
        rate = rate_of(recovered, runs, *arguments)
        met &= rate >= goal
        print(f"| {name} | {rate:.1%} |")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
