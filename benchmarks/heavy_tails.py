"""How the interval of a mean loss fares when a few rows carry it, and whether the warning says so.

Run with `python -m benchmarks.heavy_tails [RUNS]`. It fails if a target is missed.
"""

import sys
from functools import partial

import numpy as np
from scipy import stats

import scorecards
from benchmarks.simulation import Simulation, header, percentages

ANY = (0, 1)
# The errors, the rows, and the targets for coverage and for the warning.
DESIGNS = {
    "normal": (stats.norm(), 500, (0.93, 0.97), (0, 0.02)),
    "normal, 30 rows": (stats.norm(), 30, ANY, (0, 0.02)),
    "normal, 150 rows": (stats.norm(), 150, ANY, (0, 0.02)),
    "t(5)": (stats.t(5), 500, ANY, ANY),
    "t(3)": (stats.t(3), 500, (0.83, 1), (0.9, 1)),
    "lognormal": (stats.lognorm(1), 500, (0.88, 1), ANY),
}


def warns(card):
    return any(each.code == "heavy_tails" for each in card.warnings)


def of_errors(errors, rows, run):
    random = np.random.default_rng([1, run])
    predicted = 2 * random.normal(size=rows)
    drawn = errors.rvs(rows, random_state=random) - errors.mean()
    card, truth = scorecards.regression(actual=predicted + drawn, predicted=predicted), errors.var()
    ours, plain = card.intervals["mse"], stats.ttest_1samp(drawn**2, 0).confidence_interval()
    return ours.low <= truth <= ours.high, plain.low <= truth <= plain.high, warns(card)


def of_rare_class(run):
    random = np.random.default_rng([2, run])
    score = random.beta(0.5, 24.5, 100_000)
    return warns(scorecards.classification(actual=random.random(len(score)) < score, score=score))


def tails(simulation):
    header("Errors", "Coverage of mse", "By Student's t", "heavy_tails")
    for name, (errors, rows, coverage, warning) in DESIGNS.items():
        shares = simulation.runs(partial(of_errors, errors, rows)).mean(axis=0)
        print(f"| {name} | {percentages(shares)} |", flush=True)
        simulation.expect(f"{name}: coverage", shares[0], *coverage)
        simulation.expect(f"{name}: heavy_tails", shares[2], *warning)
    share = simulation.runs(of_rare_class, share=0.1).mean()
    print(f"\nThe log loss of 100,000 calibrated rows, 2% positive: heavy_tails in {share:.1%}")
    simulation.expect("a rare class: heavy_tails", share, 0, 0.02)


if __name__ == "__main__":
    sys.exit(Simulation.main([tails], runs=4000))
