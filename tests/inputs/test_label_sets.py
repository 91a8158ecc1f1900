"""Every form of a set of labels gives the same scorecard, or a refusal that names the cause."""

import json

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

import scorecards
from tests.scorecard import oracles
from tests.scorecard.samples import close

LABELS = ["big cat", "bird", "it's", "é"]
ACTUAL = np.array(
    [[1, 1, 0, 0], [0, 0, 0, 0], [0, 0, 1, 0], [1, 1, 1, 1], [0, 0, 0, 0], [0, 1, 0, 0]]
)
SCORES = (
    np.array([[9, 2, 1, 0], [1, 2, 3, 4], [0, 5, 8, 1], [7, 6, 4, 9], [2, 0, 1, 6], [3, 4, 2, 1]])
    / 10
)
PREDICTED = 1 * (SCORES >= 0.5)
EXPECTED = oracles.multilabel(ACTUAL, SCORES)
OF_SETS = {k: v for k, v in EXPECTED.items() if k not in ("roc_auc", "average_precision")}


def lists(matrix, kind=list):
    return [
        kind([label for label, marked in zip(LABELS, row, strict=True) if marked]) for row in matrix
    ]


def both(form):
    return {"actual": form(ACTUAL), "predicted": form(PREDICTED)}


def by_label(prefix, matrix):
    return {prefix + label: column for label, column in zip(LABELS, matrix.T, strict=True)}


def refused(words, **options):
    with pytest.raises(scorecards.InputError, match=words) as caught:
        scorecards.multilabel(**options)
    return caught.value


UNLISTED = {
    "lists": lists,
    "sets": lambda matrix: lists(matrix, set),
    "text": lambda matrix: lists(matrix, " , ".join),
    "text with a last separator": lambda matrix: lists(matrix, lambda row: ",".join([*row, ""])),
    "numpy text": lambda matrix: np.array(lists(matrix, ",".join)),
    "pandas": lambda matrix: pd.Series(lists(matrix, np.array)),
    "categories": lambda matrix: pd.Series(lists(matrix, ",".join), dtype="category"),
    "polars": lambda matrix: pl.Series(lists(matrix), dtype=pl.List(pl.Categorical)),
    "arrow": lambda matrix: pa.array(lists(matrix)),
    "frame": lambda matrix: pd.DataFrame(by_label("", matrix)).iloc[:, ::-1],
    "columns": lambda matrix: by_label("", matrix.astype(bool)),
}
LISTED = {
    "matrix": lambda matrix: matrix,
    "floats": lambda matrix: np.asfortranarray(matrix, np.float32),
    "rows": lambda matrix: matrix.astype(bool).tolist(),
    "sparse": sparse.csc_matrix,
    "polars arrays": pl.Series,
    "unnamed frame": pd.DataFrame,
    "digits": lambda matrix: [",".join(map(str, row)) for row in matrix],
}


@pytest.mark.parametrize("form", [*UNLISTED, *LISTED])
def test_arrays(form, entry):
    options = both(LISTED[form]) | {"labels": LABELS} if form in LISTED else both(UNLISTED[form])
    card = entry.multilabel(**options)
    assert card.metrics == close(OF_SETS)
    assert [(x.label, x.support) for x in card.classes] == [
        *zip(LABELS, ACTUAL.sum(0), strict=True)
    ]


@pytest.mark.parametrize(
    "probabilities",
    [
        SCORES,
        SCORES.tolist(),
        by_label("", SCORES),
        [";".join(map(str, row)) for row in SCORES],
        [[{"label": x, "score": p} for x, p in zip(LABELS, row, strict=True)] for row in SCORES],
    ],
)
def test_probabilities(probabilities, entry):
    card = entry.multilabel(
        actual=lists(ACTUAL), probabilities=probabilities, labels=LABELS, separator=";"
    )
    assert card.metrics == close(EXPECTED)


def test_a_prefix_leaves_the_columns_of_other_roles_alone(entry):
    columns = by_label("y_", ACTUAL) | by_label("y_hat_", PREDICTED) | by_label("y_p_", SCORES)
    table = pd.DataFrame(columns).assign(y_weight=2.0)
    card = entry.multilabel(
        table, actual="y_", baseline_predicted="y_hat_", probabilities="y_p_", weight="y_weight"
    )
    assert card.metrics == close(EXPECTED)
    assert {name: card.comparison.baseline[name] for name in OF_SETS} == close(OF_SETS)


def with_pandas(kind, method="to_csv", **options):
    frame = pd.DataFrame(both(lambda matrix: pd.Series(lists(matrix, kind))))
    return lambda path: getattr(frame, method)(path, **{"index": False} | options)


def with_polars(kind, method):
    return getattr(pl.DataFrame(both(lambda matrix: lists(matrix, kind))), method)


def with_duckdb(path):
    duckdb.from_arrow(pa.table(both(lists))).write_csv(str(path))


def of_r(row):
    return f"c({', '.join(map(json.dumps, row))})" if row else "character(0)"


FILES = {
    "text": with_pandas(",".join),
    "text after an index": with_pandas(",".join, index=True, sep=";"),
    "text from polars": with_polars(",".join, "write_csv"),
    "lists": with_pandas(list),
    "tuples": with_pandas(tuple),
    "sets": with_pandas(set),
    "frozen sets": with_pandas(frozenset),
    "arrays": with_pandas(lambda row: np.array2string(np.array(row), max_line_width=12)),
    "numpy's strings": with_pandas(lambda row: list(np.array(row))),
    "JSON text": with_pandas(json.dumps),
    "PostgreSQL": with_pandas(
        lambda row: "{" + ",".join(row).replace("big cat", '"big cat"') + "}"
    ),
    "R": with_pandas(of_r),
    "DuckDB": with_duckdb,
    "Parquet": with_pandas(list, "to_parquet"),
    "Arrow": with_polars(list, "write_ipc"),
    "JSON Lines": with_polars(list, "write_ndjson"),
}


@pytest.mark.parametrize("form", FILES)
def test_files(form, entry, tmp_path):
    FILES[form](path := tmp_path / "tags")
    card = entry.multilabel(path)
    assert (card.rows, [each.label for each in card.classes]) == (6, LABELS)
    assert card.metrics == close(OF_SETS)


@pytest.mark.parametrize("kind", [list, np.ndarray.tolist, np.array, lambda row: row * 1.0])
def test_a_matrix_in_a_csv_file(kind, tmp_path):
    frame = pd.DataFrame(both(lambda matrix: [kind(row) for row in matrix]))
    frame.to_csv(path := tmp_path / "tags.csv")
    assert scorecards.multilabel(path, labels=LABELS).metrics == close(OF_SETS)
    refused("looks like a matrix", table=path)


def test_numbered_labels_are_not_decimals_and_are_the_same_in_every_form(tmp_path):
    (path := tmp_path / "tags.csv").write_text("actual;predicted\n1,2;[2 1]\n3;[3.]\n;[]\n")
    card = scorecards.multilabel(path)
    assert ([x.label for x in card.classes], card.metrics["subset_accuracy"]) == ([1, 2, 3], 1)
    top_two = scorecards.multilabel(actual=[1, 7], predicted=np.array([[1, 5], [5, 0]]))
    assert (top_two.metrics["recall_micro"], top_two.metrics["precision_micro"]) == (0.5, 0.25)


def test_labels_may_hold_brackets_and_in_a_list_anything():
    card = scorecards.multilabel(
        actual=["[bug],[ui]", "[ui]"], predicted=["['a, b', '[ui]']", "[]"]
    )
    assert [each.label for each in card.classes] == ["[bug]", "[ui]", "a, b"]


def test_null_is_missing_and_empty_is_not(entry, tmp_path):
    table = pl.DataFrame({"actual": ["a", None, "", "b"], "predicted": ["a", "a", "", "?"]})
    table.write_csv(path := tmp_path / "tags.csv")
    as_lists = {"actual": [["a"], np.nan, [], ["b"]], "predicted": [["a"], ["a"], [], ["b", None]]}
    for source in (table, path, as_lists):
        card = entry.multilabel(source, missing="drop", missing_values="?")
        assert (card.rows, card.dropped) == (2, {"actual": 1, "predicted": 1})
        assert [each.label for each in card.classes] == ["a"]
        assert refused("is missing in row 2", table=source).code == "missing_value"


def test_the_truth_may_come_in_another_table(entry, tmp_path):
    (path := tmp_path / "truth.csv").write_text('id,actual\n3,"a,b"\n1,\n')
    table = {"id": [1, 2, 3], "predicted": [[], ["a"], ["b", "a"]]}
    card = entry.multilabel(table, actual_table=path, id="id", missing="drop")
    assert (card.rows, card.dropped, card.metrics["subset_accuracy"]) == (2, {"actual": 1}, 1)


@pytest.mark.parametrize(
    ("words", "options"),
    [
        ("looks like a matrix", {"actual": [[0, 1, 1], [1, 0, 0]]}),
        ("looks like a matrix", {"actual": np.eye(2)}),
        ("each of the 3 labels in row 2", {"actual": [[0, 1, 1], [1, 0]], "labels": [0, 1, 2]}),
        ("each of the 3 labels in row 2", {"actual": [[0, 1, 1], [1, 2, 0]], "labels": [0, 1, 2]}),
        ("each of the 4 labels", {"actual": np.ones((2, 3)), "labels": range(4)}),
        ("a matrix of -1, 1", {"actual": [[1, -1, 1], [-1, 1, -1]]}),
        ("a matrix of 'No', 'Yes'", {"predicted": ["Yes,No,No", "No,No,Yes"]}),
        ("has 'b', which probabilities lacks", {"probabilities": {"a": [1, 0]}}),
        ("has 'c', which labels lacks, in row 2", {"actual": ["a", "a,c"], "labels": ["a", "b"]}),
        ("cut short in row 1", {"actual": ["[1 2 ... 8 9]", "[1]"]}),
        ("not a list of labels in row 2", {"actual": ["['a']", "['a', 'b"]}),
        ("not a list of labels in row 2", {"actual": ["['a']", "a,b"]}),
        ("not a list of labels in row 1", {"actual": ["[['a'], ['b']]", "[]"]}),
        ("not a list of labels in row 1", {"actual": ["{'a': 0.9}", "{}"]}),
        ("plain list of labels", {"predicted": [{"a": 0.9}, {"b": 0.8}]}),
        ("plain list of labels", {"predicted": [[["a"]], [["b"]]]}),
        ("continuous values", {"predicted": [[0.2, 0.9], [0.7, 0.1]]}),
        ("neither 0 nor 1 in row 2", {"predicted": {"a": [1, 0.7], "b": [0, 0]}}),
        ("outside", {"probabilities": {"a": [1.3, 0], "b": [0, 0]}}),
        ("which probabilities lacks", {"probabilities": {"a": [1, 0], "c": [0, 0]}}),
        ("only one of them has 'c'", {"actual": {"a": [1, 0], "b": [0, 0]}, "labels": [*"abc"]}),
        ("share none", {"predicted": [[3], [4]]}),
        ("has no columns", {"actual": {}}),
        ("twice", {"labels": ["a", "b", "a"]}),
        ("no curves", {"include": "curves"}),
        ("baseline_probabilities", {"baseline_threshold": 0.3}),
        ("Did you mean 'tags'", {"table": {"tags": ["a", "b"]}, "actual": "tag"}),
    ],
)
def test_refusals(words, options):
    refused(words, **{"actual": [["a"], ["a", "b"]], "predicted": [["a"], ["b"]]} | options)
