"""Runs seeded simulations on all cores, prints their tables, and holds them to their targets."""

import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np


class Simulation:
    def __init__(self, pool, runs):
        self._pool, self._runs, self._missed = pool, runs, []

    def runs(self, function, share=1):
        """Runs first: what `function` gives for each run's number, which is its seed."""
        return np.array([*self._pool.map(function, range(int(share * self._runs)), chunksize=25)])

    def expect(self, name, found, least, most):
        if not least <= np.min(found) <= np.max(found) <= most:
            self._missed.append(f"{name} is {np.round(found, 3)}, not {least} to {most}")

    @classmethod
    def main(cls, parts, runs):
        """The arguments may give the number of runs, and name the parts to run."""
        names = [each for each in sys.argv[1:] if not each.isdigit()]
        runs = next((int(each) for each in sys.argv[1:] if each.isdigit()), runs)
        with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
            simulation = cls(pool, runs)
            for part in parts:
                if not names or part.__name__ in names:
                    part(simulation)
        return "\n".join(["Missed:", *simulation._missed]) if simulation._missed else 0


def header(*titles):
    print(f"\n| {' | '.join(titles)} |\n{'|---' * len(titles)}|")


def percentages(shares):
    return " | ".join(f"{100 * share:.1f}" for share in shares)
