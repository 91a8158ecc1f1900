"""Scores 10 to 100 million rows of partitioned Parquet on a local Dask cluster.

Run with `python -m benchmarks.dask_scale`. It needs about 1 GB of temporary disk.
"""

import resource
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import dask.dataframe as dd
import numpy as np
import polars as pl
from distributed import Client, LocalCluster
from scipy.special import expit, ndtr

import scorecards.dask

PARTITION_ROWS = 1_000_000
SEPARATION = 1.5
TRUE_AUC = ndtr(SEPARATION / 2**0.5)


def write_partition(folder, number):
    random = np.random.default_rng(number)
    actual = (random.random(PARTITION_ROWS) < 0.3).astype(np.int8)
    score = expit(SEPARATION * actual - 1.2 + random.normal(size=PARTITION_ROWS))
    path = Path(folder, f"part-{number:03}.parquet")
    pl.DataFrame({"actual": actual, "score": score}).write_parquet(path)
    return str(path)


def peak_gigabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9


def main():
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1"}
    with (
        LocalCluster(dashboard_address=None, **options) as cluster,
        Client(cluster) as client,
        TemporaryDirectory() as folder,
    ):
        files = [write_partition(folder, number) for number in range(100)]
        scorecards.dask.classification(dd.read_parquet(files[:4]))  # The workers load their code.
        print("| Rows | Seconds | Per million | Worker peak | AUC bounds |\n|---|---|---|---|---|")
        per_million = []
        for millions in (10, 30, 100):
            began = time.perf_counter()
            card = scorecards.dask.classification(dd.read_parquet(files[:millions]))
            seconds = time.perf_counter() - began
            peak, bounds = max(client.run(peak_gigabytes).values()), card.bounds["roc_auc"]
            per_million.append(seconds / millions)
            print(
                f"| {card.rows:,} | {seconds:.1f} | {per_million[-1]:.3f} s | {peak:.2f} GB "
                f"| {bounds.low:.5f} to {bounds.high:.5f} |"
            )
    print(f"The true AUC is {TRUE_AUC:.5f}.")
    right = card.intervals["roc_auc"].low <= TRUE_AUC <= card.intervals["roc_auc"].high
    return 0 if right and peak < 1 and per_million[-1] <= 1.25 * per_million[0] else 1


if __name__ == "__main__":
    sys.exit(main())
