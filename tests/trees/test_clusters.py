"""A tree's folds never split a cluster."""

import numpy as np
import pytest

import scorecards

RANDOM = np.random.default_rng(0)
PATIENT = np.arange(200).repeat(10)
# The age all but names the patient, and says nothing of the label.
TABLE = {
    "patient": PATIENT,
    "age": RANDOM.uniform(20, 90, 200)[PATIENT],
    "target": RANDOM.integers(2, size=200)[PATIENT],
}


@pytest.mark.parametrize("count", [None, RANDOM.integers(1, 4, len(PATIENT))], ids=["", "count"])
def test_remembering_patients_earns_no_credit(count):
    options = {"folds": 5, "max_depth": 0, "count": count}
    leaky = scorecards.tree(TABLE, exclude="patient", **options)
    honest = scorecards.tree(TABLE, cluster="patient", **options)
    assert leaky.validation.metrics["roc_auc"] > 0.95
    assert honest.validation.metrics["roc_auc"] == pytest.approx(0.5, abs=0.1)
    assert honest.validation.rows == leaky.validation.rows
    assert honest.tree == leaky.tree


def test_pruning_is_chosen_on_unseen_clusters():
    options = {"ccp_alpha": "cv", "max_depth": 0}
    assert scorecards.tree(TABLE, exclude="patient", **options).leaves > 50
    assert scorecards.tree(TABLE, cluster="patient", **options).leaves < 10


@pytest.mark.parametrize(
    ("options", "words"),
    [({"folds": 3}, "as many clusters"), ({"folds": 2, "ccp_alpha": "cv"}, "two clusters")],
)
def test_too_few_clusters_are_refused(options, words):
    with pytest.raises(scorecards.InputError, match=words):
        scorecards.tree(TABLE, cluster=PATIENT % 2, **options)
