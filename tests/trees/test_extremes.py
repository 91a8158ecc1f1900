"""Whatever the numbers, the answer is finite JSON, and a tree can be read back."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st

import scorecards

NUMBERS = st.sampled_from([None, 0, -0.0, 1, 2, 5e-324, 0.3, 0.1 + 0.2, 1.7e308, -1.7e308])
TARGETS = [["a", "b"], ["a", "b", "c"], [0.5, 0, 1e-300, 1e100, -1e100, 0.1 + 0.2, 0.3]]
WEIGHTS = [[1], [0.1, 3], [1e-90, 1e-17, 1, 1e90], [5e-324, 1e-200, 1, 1e100]]
COUNTS = [[1], [1, 3], [1, 10**14]]


@st.composite
def requests(draw):
    rows = draw(st.integers(2, 9))

    def column(values):
        return draw(st.lists(values, min_size=rows, max_size=rows))

    targets, weights, counts = (draw(st.sampled_from(each)) for each in (TARGETS, WEIGHTS, COUNTS))
    criteria = ["gini", "entropy", "gain_ratio"] if "a" in targets else ["variance"]
    return {
        "table": {"x": column(NUMBERS), "kind": column(st.sampled_from([None, *"pqr"]))},
        "target": column(st.sampled_from(targets)),
        "task": "classification" if "a" in targets else "regression",
        "weight": [1, *column(st.sampled_from(weights))[1:]],
        "count": column(st.sampled_from(counts)),
        "criterion": draw(st.sampled_from(criteria)),
        "branching": draw(st.sampled_from(["binary", "multiway"])),
    }


BINS = {"bins": 3, "min_bin_share": 0, "branching": "multiway"}


@settings(max_examples=160)
@given(requests(), st.sampled_from([{}, BINS]))
def test_splits(options, more):
    splits = scorecards.splits(**options | more)
    assert " nan" not in scorecards.render(splits, "markdown")
    json.dumps(splits.to_dict(), allow_nan=False)
    for split in splits.features:
        assert 0 <= split.p_value <= 1
        assert sum(branch.rows for branch in split.branches) == sum(options["count"])


def test_a_class_of_vanishing_weight_makes_no_bins():
    table = {"kind": list("ppqq"), "target": list("abab")}
    assert scorecards.splits(table, weight=[1e90, 1e-300] * 2, **BINS).best is None


@settings(max_examples=40)
@given(requests(), st.sampled_from([{}, {"ccp_alpha": "cv"}, {"folds": 2}]))
def test_trees(options, more):
    answer = json.dumps(scorecards.tree(**options, **more).to_dict(), allow_nan=False)
    said = scorecards.predict(options["table"], tree=json.loads(answer))
    assert not said.warnings
