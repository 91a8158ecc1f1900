"""Figures that others have published or computed: Weka, rpart, and the worked example."""

import json
import math
from functools import reduce
from pathlib import Path

import pandas as pd
import pytest

import scorecards
from tests.reference import expected, shared_file
from tests.trees.common import WEATHER_COUNTS

CASES = json.loads((Path(__file__).parents[1] / "edge_cases.json").read_text())
JOBS = {"/v1/splits": scorecards.splits, "/v1/trees": scorecards.tree}


def read(name):
    return pd.read_csv(shared_file(f"data/{name}"))


def by_name(splits):
    return {split.feature: split for split in splits.features}


def test_the_table_of_counts():
    splits = scorecards.splits(WEATHER_COUNTS, target="play", count="days")
    (outlook,) = splits.features
    assert (splits.rows, splits.counts, splits.best) == (14, {"No": 4, "Yes": 10}, "outlook")
    figures = [splits.entropy, outlook.weighted_entropy, outlook.information_gain]
    figures += [splits.gini_impurity, outlook.weighted_gini, outlook.gini_gain]
    assert figures == pytest.approx([0.8631, 0.6046, 0.2585, 0.4082, 0.2857, 0.1224], abs=5e-5)
    assert [(branch.rule, branch.woe) for branch in outlook.branches] == [
        ("outlook = Overcast", None),
        ("outlook = Rain", pytest.approx(math.log((1 / 4) / (4 / 10)))),
        ("outlook = Sunny", pytest.approx(math.log((3 / 4) / (2 / 10)))),
    ]
    assert outlook.information_value is None


def test_wekas_gains():
    weka = expected("weather.csv")
    splits = scorecards.splits(read("weather.csv"), target="play", criterion="gain_ratio")
    assert splits.entropy == pytest.approx(weka["class_entropy_bits"], rel=1e-9)
    assert list(by_name(splits)) == ["outlook", "humidity", "windy", "temperature"]
    for name, split in by_name(splits).items():
        ours = {"info_gain": split.information_gain, "gain_ratio": split.gain_ratio}
        assert ours == pytest.approx(weka["attributes"][name], rel=1e-9)


@pytest.mark.parametrize("criterion", ["entropy", "gain_ratio"])
def test_wekas_id3_tree(criterion):
    nodes = scorecards.tree(read("weather.csv"), target="play", criterion=criterion).tree.nodes

    def as_weka(node):
        counts = {label: count for label, count in node.counts.items() if count}
        if not node.children:
            return {"prediction": node.prediction, "counts": counts}
        branches = {
            str(value).upper() if isinstance(value, bool) else value: as_weka(nodes[child])
            for (value,), child in zip(node.categories, node.children, strict=True)
        }
        return {"feature": node.feature, "branches": branches, "counts": counts}

    assert as_weka(nodes[0]) == expected("weather.csv")["id3"]["tree"]


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
def test_rparts_root_splits(criterion):
    titanic = read("titanic.csv")
    for name, rpart in expected("titanic.csv")[f"root_split_{criterion}"].items():
        present = titanic[["survived", name]].dropna()
        options = {"target": "survived", "criterion": criterion, "branching": "binary"}
        (split,) = scorecards.splits(present, **options).features
        gain = split.gini_gain if criterion == "gini" else split.information_gain
        assert gain == pytest.approx(rpart["decrease"], rel=1e-9)
        assert split.threshold == pytest.approx(rpart.get("threshold"))
        assert {branch.rows for branch in split.branches} == {rpart["n_left"], rpart["n_right"]}


@pytest.mark.parametrize("positive", ["bad", "good", None])
def test_information_values_whichever_class_is_positive(positive):
    splits = scorecards.splits(read("german_credit.csv"), target="class", positive_label=positive)
    reference = expected("german_credit.csv")["information_value"]
    ours = {name: by_name(splits)[name].information_value for name in reference}
    assert ours == pytest.approx(reference, rel=1e-9)
    assert (splits.features[0].branches[0].woe is None) == (positive is None)
    assert bool(splits.warnings) == (positive is None)


@pytest.mark.parametrize("case", [c for c in CASES if c["route"] in JOBS], ids=lambda c: c["id"])
def test_edge_case(case):
    answer = JOBS[case["route"]](**case["request"]).to_dict()
    for path, value in case["expect"].items():
        keys = [int(key) if key.isdigit() else key for key in path.split(".")]
        found = reduce(lambda part, key: part[key], keys, answer)
        assert found == (value if path.endswith("threshold") else pytest.approx(value, rel=1e-9))
