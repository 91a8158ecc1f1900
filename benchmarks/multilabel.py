"""Sets of labels: the speed beside scikit-learn, and the memory that sparse tags take.

`python -m benchmarks.multilabel` scores the tags alone, and prints its peak memory.
"""

import subprocess
import sys

import numpy as np
import polars as pl
from scipy.special import expit

import scorecards
from benchmarks.racing import peak_gigabytes, race

MOST_GIGABYTES = 2


def multilabel():
    from sklearn import metrics as sk  # Not in the process whose memory is measured.

    random = np.random.default_rng(0)
    actual = (random.random((100_000, 50)) < 0.1).astype(np.int8)
    scores = expit(3 * actual - 2 + random.normal(size=actual.shape))
    predicted = (scores >= 0.5).astype(np.int8)

    def of_sets():
        found = {
            "subset_accuracy": sk.accuracy_score(actual, predicted),
            "hamming_loss": sk.hamming_loss(actual, predicted),
            "jaccard_samples": sk.jaccard_score(
                actual, predicted, average="samples", zero_division=0
            ),
        }
        for average in ("micro", "macro", "samples"):
            rates = sk.precision_recall_fscore_support(
                actual, predicted, average=average, zero_division=0
            )
            names = (f"{rate}_{average}" for rate in ("precision", "recall", "f1"))
            found |= zip(names, rates, strict=False)
        return found

    def of_scores():
        return of_sets() | {
            "roc_auc": sk.roc_auc_score(actual, scores),
            "average_precision": sk.average_precision_score(actual, scores),
        }

    def ours(**given):
        return lambda: scorecards.multilabel(actual=actual, labels=range(50), **given).metrics

    work = "Multilabel, 100,000 rows of 50"
    yield race(f"{work} labels", "scikit-learn", 5, ours(predicted=predicted), of_sets, rounds=3)
    yield race(
        f"{work} probabilities", "scikit-learn", 5, ours(probabilities=scores), of_scores, rounds=3
    )


def tags_fit():
    return subprocess.run([sys.executable, "-m", __name__], check=False).returncode == 0


def main():
    random = np.random.default_rng(0)
    names = pl.Series([f"tag{number}" for number in range(10_000)])
    truth = (10_000 * random.random((5, 1_000_000)) ** 3).astype(np.int32)
    guesses = np.where(random.random(truth.shape) < 0.7, truth, np.roll(truth, 1, axis=1))
    table = pl.select(
        actual=pl.concat_str([names.gather(each) for each in truth], separator=","),
        predicted=pl.concat_str([names.gather(each) for each in guesses], separator=","),
    )
    labels = len(scorecards.multilabel(table).classes)
    peak = peak_gigabytes("self")
    print(
        f"1M rows of 5 tags from {labels:,} labels peak at {peak:.2f} GB, input included "
        f"(target {MOST_GIGABYTES} GB)"
    )
    return peak > MOST_GIGABYTES


if __name__ == "__main__":
    sys.exit(main())
