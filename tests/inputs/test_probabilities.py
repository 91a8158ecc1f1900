"""Class probabilities, as each tool writes them."""

import io
import json
from math import log

import duckdb
import httpx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import scorecards
from scorecards.contract.errors import InputError, LimitError
from scorecards.contract.limits import Limits
from scorecards.tables import Document, read_vectors
from tests.tables.reading import arrow, load, parquet, stream

Y, P, Q = [1, 0, 1, 0], [0.9, 0.2, 0.4, 0.6], [0.1, 0.8, 0.6, 0.4]
WORDS = ["yes", "no", "yes", "no"]
LOG_LOSS = -(log(0.9) + log(0.8) + log(0.4) + log(0.4)) / 4
LISTS = [list(pair) for pair in zip(Q, P, strict=True)]
DENSE = [{"type": 1, "size": None, "indices": None, "values": pair} for pair in LISTS]
SPARSE = [{"type": 0, "size": 2, "indices": [0, 1], "values": pair} for pair in LISTS]
BIGQUERY = [
    sorted([{"label": 1, "prob": p}, {"label": 0, "prob": q}], key=lambda each: -each["prob"])
    for q, p in LISTS
]
VECTORS = {
    "lists": LISTS,
    "dense": DENSE,
    "sparse": SPARSE,
    "dense and sparse": DENSE[:2] + SPARSE[2:],
    "bigquery": BIGQUERY,
    "hugging face": [[{"label": str(e["label"]), "score": e["prob"]} for e in r] for r in BIGQUERY],
    "objects": [{"1": p, "0": q} for q, p in LISTS],
}
CONTAINERS = {
    "columns": lambda table: table,
    "pandas": pd.DataFrame,
    "pandas from arrow": lambda table: pa.table(table).to_pandas(),
    "polars": lambda table: pl.DataFrame(pa.table(table)),
    "parquet": lambda table: Document(parquet(table)),
    "arrow": lambda table: Document(arrow(table)),
    "stream": lambda table: Document(stream(table)),
    "json": lambda table: Document(json.dumps(table).encode()),
}


def assert_right(card):
    assert card.metrics["roc_auc"] == 0.75
    assert card.metrics["log_loss"] == pytest.approx(LOG_LOSS)


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("form", VECTORS)
def test_one_column_of_vectors(entry, form, container):
    table = CONTAINERS[container]({"actual": Y, "p": VECTORS[form]})
    assert_right(entry.classification(table, probabilities="p"))


class SparkVector:
    def __init__(self, values):
        self.toArray = lambda: np.array(values)


@pytest.mark.parametrize(
    "column",
    [
        pd.Series(LISTS),
        pd.Series(list(np.array(LISTS))),
        pd.Series(map(SparkVector, LISTS)),
        pl.Series(LISTS),
        pl.Series(np.array(LISTS)),
        pa.array(LISTS),
        pa.array([[(1, p), (0, q)] for q, p in LISTS], pa.map_(pa.int8(), pa.float64())),
        BIGQUERY,
        DENSE,
    ],
)
def test_vectors_with_no_table(entry, column):
    assert_right(entry.classification(actual=Y, probabilities=column))


@pytest.mark.parametrize(
    "cells",
    [
        LISTS,
        list(np.array(LISTS)),
        BIGQUERY,
        list(map(json.dumps, BIGQUERY)),
        [f"{{{q},{p}}}" for q, p in LISTS],
        ["[0.1,0.9]", "(2,[0,1],[0.8,0.2])", "[0.6,0.4]", "(2,[0,1],[0.4,0.6])"],
    ],
)
def test_vectors_as_text(entry, cells):
    text = pd.DataFrame({"actual": Y, "p": cells}).to_csv()
    assert_right(entry.classification(Document(text.encode()), probabilities="p"))


def test_a_sparse_vector_leaves_out_its_zeros(entry):
    cells = [{"size": 3, "indices": [2], "values": [1.0]}, {"values": [0.5, 0.25, 0.25]}]
    for table in ({"actual": [2, 0], "p": cells}, pa.table({"actual": [2, 0], "p": cells})):
        card = entry.classification(table, probabilities="p")
        assert card.metrics["log_loss"] == pytest.approx(log(2) / 2)


def test_labels_name_the_places_of_a_vector(entry):
    table = {"actual": WORDS, "p": [pair[::-1] for pair in LISTS]}
    assert_right(entry.classification(table, probabilities="p", labels=["yes", "no"]))
    with pytest.raises(InputError, match="label that probabilities lacks"):
        entry.classification(table, probabilities="p")


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("form", VECTORS)
def test_a_missing_vector_is_a_missing_value(form, container):
    table = CONTAINERS[container]({"actual": [1, *Y], "p": [None, *VECTORS[form]]})
    card = scorecards.classification(table, probabilities="p", missing="drop")
    assert_right(card)
    assert card.dropped == {"probabilities": 1}


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        ([[0.5, 0.5], [1.0]], "does not have 2 values.*row 2"),
        ([[0.5, 0.5], [0.5, 0.25]], "row 2 sums to 0.75"),
        ([[0.5, 0.5], [0.5, "x"]], "not a number in row 2"),
        ([[0.5, 0.5], {"a": 1}], "row 2"),
        ([[{"label": 0, "prob": 1}], [{"label": 1, "prob": 1}]], "lacks one of the labels"),
        ([[{"label": 0, "prob": 0.5}] * 2] * 2, "one form"),
        ([[{"a": 0}]] * 2, "one form"),
        ([{"size": 2, "indices": [2], "values": [1]}] * 2, "one form"),
        ([{"size": 2, "indices": [-1], "values": [1]}] * 2, "one form"),
        ([{"label": 1, "score": 0.9}] * 2, "only the top label"),
        (["[0.5, 0.5]", "[0.5, "], "not a vector in row 2"),
        ([[], []], "two or more classes"),
    ],
)
def test_broken_vectors_are_refused(entry, cells, words):
    with pytest.raises(InputError, match=words):
        entry.classification({"actual": [1, 0], "p": cells}, probabilities="p")


@pytest.mark.parametrize(
    "source",
    [
        parquet({"p": [[0.0] * 600] * 2}),
        arrow({"p": [[None] * 600] * 2}),
        {"p": [{"size": 600, "indices": [0], "values": [1]}] * 2},
        "p\n" + f"[{'0 ' * 600}]\n" * 2,
    ],
    ids=["parquet", "arrow", "sparse", "text"],
)
def test_the_values_of_vectors_count_as_cells(source):
    limits = Limits(max_cells=1000)
    column = load(source, limits=limits).column("p", "probabilities")
    with pytest.raises(LimitError, match="MAX_CELLS"):
        read_vectors(column, limits)


NAMED = {
    "by class": ({"actual": WORDS, "no": Q, "yes": P}, {"probabilities": ["yes", "no"]}),
    "by class, in another order than labels": (
        {"actual": WORDS, "no": Q, "yes": P},
        {"probabilities": ["yes", "no"], "labels": ["no", "yes"]},
    ),
    "listed with labels": (
        {"actual": Y, "a": Q, "b": P},
        {"probabilities": ["b", "a"], "labels": [1, 0]},
    ),
    "suffix": (
        {"actual": ["dog", "cat", "dog", "cat"], "cat_prob": Q, "dog_prob": P},
        {"probabilities": "*_prob", "positive_label": "dog"},
    ),
    "both ends": ({"actual": Y, "P(0)": Q, "P(1)": P}, {"probabilities": "p(*)"}),
    "h2o": ({"actual": Y, "predict": [1, 0, 0, 1], "p0": Q, "p1": P}, {"probabilities": "p"}),
    "tidymodels": (
        {"actual": WORDS, ".pred_class": WORDS, ".pred_no": Q, ".pred_yes": P},
        {"probabilities": ".pred_"},
    ),
    "a class's column in by": ({"actual": Y, "p0": Q, "p1": P}, {"probabilities": "p", "by": "p1"}),
    "a weight with the prefix": (
        {"actual": Y, "people": [2] * 4, "p0": Q, "p1": P},
        {"probabilities": "p", "weight": "people"},
    ),
    "a column named as the prefix": (
        {"actual": Y, "p": P, "p0": Q, "p1": P},
        {"probabilities": "p"},
    ),
}


@pytest.mark.parametrize("form", NAMED)
def test_a_column_for_each_class(entry, form):
    table, options = NAMED[form]
    assert_right(entry.classification(table, **options))


@pytest.mark.parametrize("form", NAMED)
def test_a_column_for_each_class_in_a_query(server_url, form):
    table, options = NAMED[form]
    text = pd.DataFrame(table).to_csv(index=False)
    answer = httpx.post(f"{server_url}/v1/classification", params=options, content=text)
    assert answer.json()["metrics"]["log_loss"] == pytest.approx(LOG_LOSS)


def test_labels_from_numpy(entry):
    classes, actual = list(np.array(["no", "yes"])), list(np.array(WORDS))
    frame = pd.DataFrame(LISTS, columns=classes)
    for given in (LISTS, dict(zip(classes, [Q, P], strict=True)), frame, classes, frame.columns):
        options = {"labels": classes, "positive_label": classes[1]}
        assert_right(entry.classification(frame, actual=actual, probabilities=given, **options))


KERAS = [[p] for p in P]


@pytest.mark.parametrize(
    "score", [KERAS, np.array(KERAS), list(np.array(KERAS)), pl.Series(KERAS), pd.Series(KERAS)]
)
def test_the_shape_that_keras_predicts(entry, score):
    assert_right(entry.classification(actual=[[y] for y in Y], score=score))


def test_the_shape_that_keras_predicts_in_a_request(server_url):
    answer = httpx.post(f"{server_url}/v1/classification", json={"actual": Y, "score": KERAS})
    assert answer.json()["metrics"]["roc_auc"] == 0.75


def as_csv(table):
    return Document(pd.DataFrame(table).to_csv().encode())


@pytest.mark.parametrize("write", [*CONTAINERS.values(), as_csv])
@pytest.mark.parametrize(
    ("cells", "wrong", "right"),
    [
        (LISTS, "score", "probabilities"),
        (KERAS, "probabilities", "score"),
        (P, "probabilities", "score"),
    ],
)
def test_the_advice_works_when_followed(entry, write, cells, wrong, right):
    table = write({"actual": Y, "p": cells})
    with pytest.raises(InputError, match=f"goes in {right}"):
        entry.classification(table, **{wrong: "p"})
    assert_right(entry.classification(table, **{right: "p"}))


def test_a_prefix_that_takes_too_much_gets_advice_that_works(entry):
    table = {"actual": Y, "plan": list("abab"), "p0": Q, "p1": P}
    with pytest.raises(InputError, match=r"also takes the column 'plan'.*as a list"):
        entry.classification(table, probabilities="p")
    assert_right(entry.classification(table, probabilities=["p0", "p1"], labels=[0, 1]))


@pytest.mark.parametrize("suffix", ["parquet", "csv", "json"])
def test_what_duckdb_writes(entry, suffix, tmp_path):
    rows = ", ".join(f"({y}, {pair})" for y, pair in zip(Y, LISTS, strict=True))
    query = f"select *, interval 1 day as age from (values {rows}) as t(actual, p)"
    with duckdb.connect() as database:
        database.sql(f"copy ({query}) to '{tmp_path}/rows.{suffix}'")
        assert_right(entry.classification(database.sql(query), probabilities="p"))
    assert_right(entry.classification(tmp_path / f"rows.{suffix}", probabilities="p"))


class OnlyAStream:
    def __init__(self, source):
        self.__arrow_c_stream__ = source.__arrow_c_stream__


@pytest.mark.parametrize("wrap", [lambda reader: reader, OnlyAStream])
def test_a_stream_that_can_be_read_once(entry, wrap):
    def rows():
        return wrap(pa.ipc.open_stream(io.BytesIO(stream({"actual": Y, "p": P}, batch_rows=3))))

    assert_right(entry.classification(rows(), score="p"))
    with pytest.raises(InputError, match="Did you mean 'actual'"):
        entry.classification(rows(), actual="actaul", score="p")
