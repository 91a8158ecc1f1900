"""A result for every kind of report, and for the inputs that strain a layout."""

from functools import cache

import numpy as np

import scorecards
from scorecards.api.example_tables import EXAMPLE_TABLES
from tests.reports import samples

CHURN, LATER = EXAMPLE_TABLES / "churn.csv", EXAMPLE_TABLES / "churn_later.csv"
WEATHER, DIABETES = EXAMPLE_TABLES / "weather.csv", EXAMPLE_TABLES / "diabetes.csv"

GALLERY = {"churn": samples.churn, "diabetes": samples.diabetes}


def shown(make):
    GALLERY[make.__name__] = cache(make)
    return GALLERY[make.__name__]


def long_name(kind, which):
    """Those of one kind differ only in the middle."""
    return f"{kind}_of_the_account_in_the_thirty_days_{which}_before_the_contract_was_last_renewed"


LONG_LABELS = [long_name("state", which) for which in "ABC"]
LONG_COLUMNS = [long_name("spend", which) for which in "XYZ"]


def long_table(seed=0):
    random = np.random.default_rng(seed)
    numbers = random.normal(seed, size=(3, 900)).round(2)
    codes = (numbers > 0).sum(axis=0) % 3
    guesses = np.where((numbers[0] > 0.8) & (numbers[1] > 0), 0, codes)
    labels = np.array(LONG_LABELS)
    return {
        "actual": labels[codes],
        "predicted": labels[guesses],
        long_name("group", "G"): labels[random.integers(0, 3, 900)],
        **dict(zip(LONG_COLUMNS, numbers, strict=True)),
    }


@shown
def gated():
    """Segments, windows and weak spots, with a check that one segment fails, and a warning."""
    return scorecards.classification(
        CHURN,
        actual="churned",
        score="score",
        by=["plan", "region"],
        time="time",
        window="1w",
        threshold=0.5,
        require=["roc_auc.low >= 0.7", "each.accuracy >= 0.7"],
        include=["curves", "weak_spots", "gaps"],
    )


@shown
def plain():
    return scorecards.classification(
        actual=[0, 1, 1, 0], predicted=[0, 1, 0, 0], require="f1 > 0.5"
    )


@shown
def twelve_classes():
    random = np.random.default_rng(0)
    labels = np.array([f"department number {place:02}" for place in range(12)])
    pairs = np.indices((12, 12)).reshape(2, -1)
    counts = random.integers(100, 3_000, 144) + 100_000 * (pairs[0] == pairs[1])
    table = {"actual": labels[pairs[0]], "predicted": labels[pairs[1]], "n": counts}
    return scorecards.classification(table, count="n", require=f"recall[{labels[7]}] >= 0.95")


@shown
def iris():
    table = EXAMPLE_TABLES / "iris.csv"
    return scorecards.classification(table, actual="species", probabilities="p_", include="curves")


@shown
def regression_against_a_baseline():
    return scorecards.regression(
        DIABETES,
        actual="progression",
        baseline_predicted="old_predicted",
        by=["sex", "bmi"],
        require=["rmse < 70", "mae < 50", "r2 > 0.3", "each.delta.mae <= 0", "[sex=2].mae < 20"],
        include=["curves", "weak_spots"],
    )


@shown
def mean():
    return scorecards.mean(
        EXAMPLE_TABLES / "answers.csv",
        value="passed",
        baseline_value="old_passed",
        cluster="question",
        by="topic",
        require="delta.mean.low > -0.1",
    )


@shown
def leaderboard():
    return scorecards.compare(
        EXAMPLE_TABLES / "candidates.csv",
        actual="defaulted",
        score=["production", "linear", "forest", "boosted", "network"],
        by="fold",
    )


@shown
def splits():
    return scorecards.splits(WEATHER, target="play", criterion="gain_ratio")


@shown
def bins():
    features = ["plan", "tenure_months", "support_calls"]
    return scorecards.splits(CHURN, target="churned", features=features, bins=5)


@shown
def tree():
    return scorecards.tree(WEATHER, target="play", folds=2)


@shown
def predictions():
    return scorecards.predict(WEATHER, tree=tree(), keep=["outlook", "humidity", "windy"])


@shown
def drift():
    return scorecards.drift(LATER, reference=CHURN, features=["plan", "tenure_months", "score"])


@shown
def long_scorecard():
    return scorecards.classification(
        long_table(),
        by=long_name("group", "G"),
        require=[f"recall[{label}] >= 0.95" for label in LONG_LABELS],
        include=["weak_spots"],
    )


@shown
def long_tree():
    return scorecards.tree(long_table(), target="actual", features=LONG_COLUMNS, max_depth=3)


@shown
def long_splits():
    return scorecards.splits(long_table(), target="actual")


@shown
def drift_by_window():
    return scorecards.drift(LATER, reference=CHURN, time="time", window="1d")


@shown
def long_drift():
    return scorecards.drift(long_table(1), reference=long_table())


@shown
def long_leaderboard():
    table = long_table()
    return scorecards.compare(table, value=LONG_COLUMNS, by="actual")
