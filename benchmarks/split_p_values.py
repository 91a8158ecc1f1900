"""How often a feature of pure noise gets p < 0.05: python -m benchmarks.split_p_values [RUNS]"""

import sys

import numpy as np

import scorecards

BINS = 5
FEATURES = {
    "Number": lambda r, n: r.random(n),
    "5 values, some missing": lambda r, n: np.where(r.random(n) < 0.2, np.nan, r.integers(0, 5, n)),
    "4 categories": lambda r, n: r.choice(list("abcd"), n),
    "20 categories": lambda r, n: r.choice(list("abcdefghijklmnopqrst"), n),
}
TARGETS = {
    "Two even classes, 30 rows": lambda r: {"target": r.random(30) < 0.5},
    "Two even classes": lambda r: {"target": r.random(500) < 0.5},
    "3% positive": lambda r: {"target": r.random(500) < 0.03},
    "Five classes": lambda r: {"target": r.integers(0, 5, 500)},
    "Two classes, log-normal weights": lambda r: {
        "target": r.random(500) < 0.3,
        "weight": r.lognormal(size=500),
    },
    "Normal numbers": lambda r: {"target": r.normal(size=500)},
    "Log-normal numbers": lambda r: {"target": r.lognormal(sigma=2, size=500)},
    "Numbers, 95% of them 0": lambda r: {"target": r.lognormal(size=500) * (r.random(500) < 0.05)},
}


def false_alarms(target, runs, features, bins=None):
    alarms = dict.fromkeys(features, 0)
    for random in map(np.random.default_rng, range(runs)):
        options = target(random)
        table = {name: draw(random, len(options["target"])) for name, draw in FEATURES.items()}
        for split in scorecards.splits(
            table, features=list(features), bins=bins, **options
        ).features:
            alarms[split.feature] += split.p_value < 0.05
    return [count / runs for count in alarms.values()]


def main(runs=1_000):
    """With bins, categories get the same test as without, so only the numbers are shown again."""
    numbers = list(FEATURES)[:2]
    header = [*FEATURES, *(f"{name}, {BINS} bins" for name in numbers)]
    print(f"| Target | {' | '.join(header)} |\n|---{'|---' * len(header)}|")
    for name, target in TARGETS.items():
        rates = false_alarms(target, runs, FEATURES) + false_alarms(target, runs, numbers, BINS)
        print(f"| {name} | {' | '.join(f'{rate:.1%}' for rate in rates)} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
