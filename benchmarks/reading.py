"""How long it takes to turn arrays and files into typed columns.

python benchmarks/reading.py
"""

import io
import json
import time
import timeit

import numpy as np
import polars as pl

from scorecards.contract.limits import Limits
from scorecards.contract.wanted import Wanted
from scorecards.tables import Document, as_column, load_table

ROWS = 1_000_000
CHANCE = np.random.default_rng(0)


def report(name, work, runs=5):
    """The best run in processor time, which a busy machine disturbs least."""
    best = min(timeit.repeat(work, timer=time.process_time, number=1, repeat=runs))
    print(f"{name:<48}{best * 1000:>10.2f} ms")


def arrays():
    actual, score = CHANCE.integers(2, size=ROWS), CHANCE.random(ROWS)
    names = np.array([f"class_{n}" for n in range(10)])[CHANCE.integers(10, size=200_000)]
    moments = (np.datetime64("2026-01-01T00:00:00") + np.arange(ROWS)).astype(str).tolist()
    cases = {
        "1M float64": (score, "numbers"),
        "1M int64, 0 or 1": (actual, "labels"),
        "1M booleans": (actual.astype(bool), "labels"),
        "1M float64, 0 or 1": (actual.astype(float), "labels"),
        "200,000 numpy strings": (names, "labels"),
        "list of 1M floats": (score.tolist(), "numbers"),
        "list of 1M integers": (actual.tolist(), "labels"),
        "list of 1M strings": (names.tolist() * 5, "labels"),
        "list of 1M timestamps": (moments, "times"),
    }
    for name, (values, reading) in cases.items():
        report(f"{name} as {reading}", lambda v=values, r=reading: getattr(as_column(v, "x"), r)())


def files(rows):
    frame = pl.DataFrame({"actual": CHANCE.integers(2, size=rows), "score": CHANCE.random(rows)})
    bodies = {"JSON": json.dumps(frame.to_dict(as_series=False)).encode()}
    for name, write in {
        "CSV": "write_csv",
        "Parquet": "write_parquet",
        "Arrow": "write_ipc",
    }.items():
        getattr(frame, write)(sink := io.BytesIO())
        bodies[name] = sink.getvalue()
    for name, body in bodies.items():
        report(f"{rows:,} labels and scores from {name}", lambda body=body: read(body))


def read(body):
    table = load_table(Document(body), Wanted(required=("actual", "score")), Limits())
    return table.column("actual", "actual").labels(), table.column("score", "score").numbers()


if __name__ == "__main__":
    arrays()
    files(1000)
    files(ROWS)
