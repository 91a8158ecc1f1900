"""How often drift is reported when there is none, and when there is."""

import argparse

import numpy as np

import scorecards

COLUMNS = 10
MOST_FALSE_ALARMS = 0.06
LEAST_POWER = 0.95


def normal(random, rows):
    return random.normal(size=rows)


def mostly_zero(random, rows):
    values = random.poisson(0.3, rows).astype(float)
    return np.where(random.random(rows) < 0.02, np.nan, values)


def long_tail(random, rows):
    return np.char.add("c", np.minimum(random.zipf(1.6, rows), 400).astype(str))


# What is drawn, reference rows, batch rows, the shift of one column, and the part of the runs.
CASES = [
    (normal, 1_000, 100, 0.0, 1),
    (normal, 1_000, 30, 0.0, 0.2),
    (normal, 100, 1_000, 0.0, 0.2),
    (mostly_zero, 1_000, 100, 0.0, 0.2),
    (long_tail, 1_000, 100, 0.0, 0.1),
    (normal, 1_000, 1_000, 0.5, 0.2),
    (normal, 1_000, 100, 0.5, 0.2),
]


def simulate(draw, reference_rows, rows, shift, runs):
    """The shares of runs that drifted, and of unshifted columns over 0.1 and over their floor."""
    random = np.random.default_rng(0)
    names = [f"x{place}" for place in range(COLUMNS)]
    drifted, columns = 0, []
    for _ in range(runs):
        reference, batch = (
            {name: draw(random, size) for name in names} for size in (reference_rows, rows)
        )
        if shift:
            batch["x0"] += shift
        result = scorecards.drift(batch, reference=reference)
        drifted += result.columns[0].drifted if shift else result.drifted
        columns += [(each.psi > 0.1, each.psi > each.noise_floor) for each in result.columns[1:]]
    return drifted / runs, *np.mean(columns, axis=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5_000)
    most_runs = parser.parse_args().runs
    print("| Columns | Reference | Batch | Shift | Runs | `drifted` | PSI > 0.1 | PSI > floor |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    missed = []
    for draw, reference_rows, rows, shift, part in CASES:
        runs = max(1, round(most_runs * part))
        shares = simulate(draw, reference_rows, rows, shift, runs)
        sizes = f"{reference_rows:,} | {rows:,} | {shift:g} | {runs:,}"
        row = f"| {draw.__name__} | {sizes} | {' | '.join(f'{each:.1%}' for each in shares)} |"
        print(row, flush=True)
        too_many = part == 1 and shares[0] > MOST_FALSE_ALARMS
        if too_many or (shift and rows == 1_000 and shares[0] < LEAST_POWER):
            missed.append(row)
    if missed:
        raise SystemExit("\n".join(["Short of the target:", *missed]))


if __name__ == "__main__":
    main()
