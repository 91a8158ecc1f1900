"""Predictions as CSV, read back by Python's own parser."""

import csv
import io
from datetime import date, datetime

import polars as pl
import pytest

import scorecards
from scorecards import InputError, LimitError
from scorecards.tables import Document
from tests.reports.samples import AWKWARD
from tests.trees.common import limited

TREE = scorecards.tree({"x": [1, 2], "target": ["no", "yes"]})


def rows(table, tree=TREE, **options):
    written = scorecards.render(scorecards.predict(table, tree=tree, **options), "csv")
    return list(csv.reader(io.StringIO(written, newline="")))


def test_a_row_for_each_row_after_the_kept_columns():
    assert rows({"x": [2, 1], "id": [7, 8], "other": [0, 0]}, keep=["id", "x"]) == [
        ["id", "x", "prediction", "p_no", "p_yes", "leaf_id"],
        ["7", "2", "yes", "0.0", "1.0", "2"],
        ["8", "1", "no", "1.0", "0.0", "1"],
    ]


def test_kept_text_is_copied_as_it_was_written():
    cells = ["007", "1.0", "1.50", "TRUE", "NA", "-999", "-1e5", "9" * 30, " a ", *AWKWARD[:-1]]
    file = Document(pl.DataFrame({"id": cells, "x": 1}).write_csv().encode())
    assert [row[0] for row in rows(file, keep="id", missing_values=-999)[1:]] == cells


@pytest.mark.parametrize(
    ("cells", "written"),
    [
        ([2**62 + 1, None], [str(2**62 + 1), ""]),
        (pl.Series([2**64 - 1, 1], dtype=pl.UInt64), [str(2**64 - 1), "1"]),
        ([-0.1, float("inf")], ["-0.1", "inf"]),
        ([True, None], ["true", ""]),
        ([None, None], ["", ""]),
        ([date(2026, 3, 4), None], ["2026-03-04", ""]),
        (
            [datetime(2026, 3, 4, 5, 6), datetime(2026, 3, 4, 0, 0, 0, 500)],
            ["2026-03-04T05:06:00Z", "2026-03-04T00:00:00.000500Z"],
        ),
    ],
)
def test_kept_values_of_every_type(cells, written):
    assert [row[0] for row in rows(pl.DataFrame({"id": cells, "x": 1}), keep="id")[1:]] == written


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(1)", "\tx", " =1", "-1\n=2"])
def test_no_text_becomes_a_formula(text):
    tree = scorecards.tree({"x": [1, 2], "target": [f"={text}", "b"]})
    header, row = rows({"x": [1], text: [text]}, tree, keep=text)
    assert [header[0], *row[:2]] == [f"'{text}", f"'{text}", f"'={text}"]


def test_a_lone_leaf_keeps_columns_too():
    tree = scorecards.tree({"x": [1, 2], "target": [0.5, 0.5]})
    assert rows({"id": ["a"]}, tree, keep="id") == [
        ["id", "prediction", "leaf_id"],
        ["a", "0.5", "0"],
    ]


@pytest.mark.parametrize(
    ("keep", "message"), [("idd", "Did you mean"), ("leaf_id", "Rename"), ("tags", "lists")]
)
def test_refusals_name_the_remedy(keep, message):
    with pytest.raises(InputError, match=message):
        rows({"x": [1], "id": [1], "leaf_id": [1], "tags": [["a"]]}, keep=keep)


def test_kept_text_counts_against_the_limit():
    table = {"x": [1] * 200, "id": ["a" * 1000] * 200}
    with pytest.raises(LimitError, match="kept text"):
        limited("predict", {"max_body_bytes": 10**5}, table=table, tree=TREE, keep="id")
