"""Bins beside optbinning's: python -m benchmarks.binning

Ours is the whole `splits` job, with every gain and p-value. Theirs is a fit of each feature.
"""

import numpy as np
from optbinning import OptimalBinning
from scipy.special import expit

import scorecards
from benchmarks.racing import Race, medians

ROWS, FEATURES, BINS, MIN_SHARE = 1_000_000, 20, 5, 0.05


def applicants():
    """Features whose effect is a slope, a valley or nothing; some are rounded."""
    random = np.random.default_rng(0)
    x = random.normal(size=(FEATURES, ROWS))
    x[::4] = np.round(10 * x[::4]) / 10
    risk = expit(0.3 * x[:7].sum(axis=0) + 0.15 * (x[7:14] ** 2).sum(axis=0) - 3)
    return {f"x{place}": values for place, values in enumerate(x)}, random.random(ROWS) < risk


def our_values(table, target):
    ranking = scorecards.splits(table, target=target, bins=BINS, min_bin_share=MIN_SHARE)
    return {split.feature: split.information_value for split in ranking.features}


def their_values(table, target):
    def information_value(values):
        fit = OptimalBinning(max_n_bins=BINS, min_bin_size=MIN_SHARE, monotonic_trend=None)
        bins = fit.fit(values, target).binning_table
        bins.build()
        return bins.iv

    return {name: information_value(values) for name, values in table.items()}


def binning():
    table, target = applicants()
    found = {}
    seconds = medians(
        lambda: found.update(ours=our_values(table, target)),
        lambda: found.update(theirs=their_values(table, target)),
        rounds=1,
    )
    for name, theirs in found["theirs"].items():
        # On pure noise, the value is under 0.0001, and its last digits are luck.
        if (ours := found["ours"][name]) < 0.99 * theirs - 1e-5:
            raise SystemExit(f"{name}: the information value is {ours} here, but {theirs} there")
    yield Race(f"Bins of {FEATURES} features, 1M rows", "optbinning", 3, *seconds)


if __name__ == "__main__":
    for race in binning():
        ratio = race.theirs / race.ours
        print(f"{race.work}: {race.ours:.1f} s, {race.peer} {race.theirs:.1f} s, {ratio:.1f}×")
