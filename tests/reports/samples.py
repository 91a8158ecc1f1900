"""Real results to report on: of the example tables, and of tables whose text is awkward."""

from functools import cache

import numpy as np

import scorecards
from scorecards.api.example_tables import EXAMPLE_TABLES

AWKWARD = (
    "<script>alert(1)</script>",
    "a|b \\| `c`",
    'it\'s "so" &amp;',
    "$\\frac{x$ $y$",
    "[bold]*x*_y_[/](z)",
    "日本語のラベル",
    "two\nlines",
    "@all www.a.test",
)
SHOWN = tuple(label.replace("\n", "\\n") for label in AWKWARD)
"""As a report spells them."""


@cache
def churn():
    return scorecards.classification(
        EXAMPLE_TABLES / "churn.csv",
        actual="churned",
        score="score",
        baseline_score="old_score",
        by=["plan", "region"],
        time="time",
        window="1w",
        require=["roc_auc.low >= 0.7", "recall >= 0.99"],
        include=["curves", "weak_spots"],
    )


@cache
def diabetes():
    table = EXAMPLE_TABLES / "diabetes.csv"
    return scorecards.regression(table, actual="progression", include=["curves"])


def awkward_table(seed=0):
    """Each awkward text is a class, a category and the name of a column."""
    random = np.random.default_rng(seed)
    codes = np.arange(400) % len(AWKWARD)
    labels = [AWKWARD[code] for code in codes]
    numbers = {name: (codes + random.normal(size=400)).round(2).tolist() for name in AWKWARD}
    return {"actual": labels, "group": labels, **numbers}


@cache
def awkward(job):
    table = awkward_table()
    if job == "classification":
        shares = np.random.default_rng(0).dirichlet(np.ones(len(AWKWARD)), 400)
        return scorecards.classification(
            table,
            probabilities=dict(zip(AWKWARD, shares.T, strict=True)),
            by=["group"],
            require=["each.accuracy >= 0.9"],
            include=["curves"],
        )
    if job == "drift":
        return scorecards.drift(awkward_table(1), reference=table)
    return getattr(scorecards, job)(table, target="actual")


AWKWARD_JOBS = ("classification", "splits", "tree", "drift")
