import enum
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from scorecards.contract.errors import InputError
from scorecards.contract.labels import canonical, ordered
from scorecards.tables import as_column, as_matrix
from tests.tables.reading import plain

NAN = float("nan")


def read(values, reading, missing_values=()):
    return plain(getattr(as_column(values, "x", missing_values), reading)())


class Grade(enum.Enum):
    GOOD = "good"


@pytest.mark.parametrize(
    ("values", "labels"),
    [
        ([1, "1", 1.0, "1.0", True, None, NAN, ""], [1, 1, 1, 1, 1, None, None, None]),
        (["007", 7, "7", " 7 ", "7.00"], ["007", 7, 7, 7, "7.00"]),
        (["TRUE", "False", "NA", "#N/A"], [True, False, None, None]),
        (["NA", "None", "EU", "NaN"], ["NA", "None", "EU", None]),
        (["NA", "NA"], ["NA", "NA"]),
        (["1", "NA", "null"], [1, None, None]),
        (["true", "2", "NA"], [1, 2, None]),
        (["a", "a ", "A", "e\u0301", "é"], ["a", "a", "A", "é", "é"]),
        ([2**53 + 1, 2**53, None], [2**53 + 1, 2**53, None]),
        ([2**53 + 1, 0.5], [2**53 + 1, 0.5]),
        ([10**30 + 1, 10**30], [10**30 + 1, 10**30]),
        ([0.0, -0.0, 1.5], [0, 0, 1.5]),
        ([True, None], [True, None]),
        ([np.float32(0.1), "a", Grade.GOOD, pd.NA], [0.1, "a", "good", None]),
        ([Decimal("1.50"), Decimal("NaN"), b"x"], [1.5, None, "x"]),
        ([np.str_("a"), np.int8(1)], ["a", 1]),
        (np.array([0.1, 16777216, NAN], dtype="float32"), [0.1, 16777216, None]),
        (np.array([1, 0], dtype=">i4"), [1, 0]),
        (np.array(["b", "", "1.0", "b"])[::-1], ["b", 1, None, "b"]),
        (np.array(["b", "a"], dtype=">U1"), ["b", "a"]),
        (np.array([b"b", b"1"]), ["b", 1]),
        (np.array(["b", "1"], dtype="T"), ["b", 1]),
        (np.array([[1], [0]]), [1, 0]),
        (np.ma.array([1, 9], mask=[0, 1]), [1, None]),
        (np.ma.array(["a", "b"], mask=[0, 1]), ["a", None]),
        (np.ma.array([1, np.inf], mask=[0, 1]), [1, None]),
        (pd.Series([2**60 + 1, None], dtype="Int64"), [2**60 + 1, None]),
        (pd.Series([True, None], dtype="boolean"), [True, None]),
        (pd.Series(["a", None], dtype="string[python]"), ["a", None]),
        (pd.Series([1, 0], dtype="Sparse[int]"), [1, 0]),
        (pd.Categorical(["b", None], categories=["a", "b"]), ["b", None]),
        (pd.Categorical([None, None]), [None, None]),
        (pd.cut([1, 9], [0, 5, 10]), ["(0, 5]", "(5, 10]"]),
        (pd.Series(pd.period_range("2026-01", periods=2, freq="M")), ["2026-01", "2026-02"]),
        (pd.Index(["a", "b"]), ["a", "b"]),
        (pd.DataFrame({"y": [1, 0]}), [1, 0]),
        (pl.Series(["b", None], dtype=pl.Enum(["a", "b"])), ["b", None]),
        (pl.Series([True, None]), [True, None]),
        (pa.chunked_array([[1], [None, 3]]), [1, None, 3]),
        (range(2), [0, 1]),
        ([None, None], [None, None]),
        ([], []),
    ],
)
def test_labels(values, labels):
    found = as_column(values, "x").labels()
    assert repr(plain(found)) == repr(labels)
    assert found.values == ordered(label for label in labels if label is not None)


@given(arrays.arrays(st.sampled_from(["?", "i1", "u1", "i8", "u8", "U3"]), st.integers(1, 200)))
def test_bulk_labels_equal_labels_made_one_by_one(values):
    cells = values.tolist()
    if values.dtype.kind == "U":
        values = np.array(cells := [f"<{cell.encode(errors='replace')}>" for cell in cells])
    assert read(values, "labels") == read(cells, "labels") == list(map(canonical, cells))


@pytest.mark.parametrize("classes", [2, 33, 127, 128, 129, 40_000])
@pytest.mark.parametrize("kind", [int, float, str])
def test_a_label_in_a_single_row_is_found(classes, kind):
    values = np.zeros(50_000, dtype=int)
    values[1:classes] = np.arange(1, classes) * 3 - 100
    assert read(values.astype(kind), "labels") == values.tolist()


@given(st.lists(st.floats(allow_infinity=False) | st.integers(-(2**70), 2**70) | st.none()))
def test_numbers_are_the_same_as_values_and_as_text(values):
    expected = [None if v is None or v != v else float(v) for v in values]
    assert read(values, "numbers") == read(list(map(str, values)), "numbers") == expected


def test_floats_are_not_copied():
    values = np.arange(5.0)
    for source in (values, pd.Series(values, copy=False), pl.Series(values), pa.array(values)):
        assert np.shares_memory(as_column(source, "x").numbers(), values)


@pytest.mark.parametrize(
    "values",
    [
        [1, -999, 2],
        [1, -999.0, 2],
        ["1", "-999.00", "2"],
        [1, " ? ", 2],
        [1, float("inf"), 2],
        np.array([1, -99.9, 2], dtype="float32"),
        pd.Categorical(["1", "?", "2"]),
    ],
)
@pytest.mark.parametrize("reading", ["numbers", "labels", "feature"])
def test_missing_values(values, reading):
    assert read(values, reading, ["?", "-999", "-99.9", "inf", "1e300"]) == [1, None, 2]


def test_a_missing_number_is_missing_among_words_in_any_spelling():
    assert read(["a", 0.0, "0", "00", "false"], "labels", ["0"]) == ["a", None, None, "00", False]
    assert read([True, False], "labels", ["false"]) == [True, None]


@pytest.mark.parametrize(
    ("values", "feature"),
    [
        (["1", "2.5", "NA"], [1.0, 2.5, None]),
        (["true", "FALSE", "NA"], [True, False, None]),
        (["007", "7", "12"], ["007", 7, 12]),
        (["01.5", "02"], [1.5, 2.0]),
        ([2**53 + 1, 2**53], [2**53 + 1, 2**53]),
        (["9007199254740993", "1"], [2**53 + 1, 1]),
        (["a", "b", "1"], ["a", "b", 1]),
        (["36 months", "60 months"], ["36 months", "60 months"]),
        (["2", "3", "4", "J", "Q", "K", "A"], [2, 3, 4, "J", "Q", "K", "A"]),
        ([date(2026, 3, 4), None], ["2026-03-04", None]),
    ],
)
def test_features(values, feature):
    assert repr(read(values, "feature")) == repr(feature)


@pytest.mark.parametrize(
    "values",
    [
        [1, 2, "oops"],
        [1.5, 2.5, True],
        [1.5, 2.5, *["?"] * 20],
        [*range(100), *"abcdefg"],
        ["0,5", "0,25"],
        [*range(5), *(f"{n},000" for n in range(1, 9))],
        [*range(9), *(f"{n} kg" for n in range(5))],
        ["007", "012", "oops"],
        [1.5, *["?"] * 20],
        [1, *(f"−{n}" for n in range(9))],
        [1, *(f"({n}.5)" for n in range(9))],
        [1, 2, "<1", "<2", "<3", ">9"],
        [1, 2, "#DIV/0!", "#VALUE!", "#REF!", "#NAME?"],
        [*range(20), *"abcd"],
        ["1\u202f234,5", "12\xa0345,5"],
        [f"{n}.5%" for n in range(21)],
        [f"${n}.50" for n in range(21)],
    ],
)
def test_numbers_with_a_stray_word_are_not_retyped(values):
    with pytest.raises(InputError, match="is not a number in"):
        read(values, "feature")


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ([1, "x", 2, "y"], "x is not a number in 2 rows, first in row 2: 'x'"),
        ([1, "1_000"], "not a number"),
        ([1, "0x10"], "not a number"),
        ([1, float("-inf")], "infinite in row 2"),
        ([1, "1e999"], "infinite in row 2"),
        ([1, 10**5000], "infinite in row 2"),
        ([1, [2], {"a": 1}], "not a single number.* 2 rows, first in row 2"),
        ([1, 2j], "not a single number"),
        ([b"\xff"], "not UTF-8"),
        (pl.Series([b"\xff"]), "not UTF-8"),
        (["\ud800"], "not UTF-8"),
        (np.ones((2, 2)), r"shape \(2, 2\)"),
        (np.array([1j]), "complex"),
        (np.array([1], dtype="m8[s]"), "timedelta"),
        (np.array(["2026-01-01"], dtype="M8[ns]"), "a time, not a number"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_a_number_is_refused(values, words):
    with pytest.raises(InputError, match=words):
        read(values, "numbers")


def test_a_refusal_lists_twenty_short_values():
    with pytest.raises(InputError, match="1,000 rows") as refused:
        read(["x" * 500] * 1000, "numbers")
    assert [fault.row for fault in refused.value.errors] == list(range(1, 21))
    assert len(refused.value.errors[0].value) < 100


@pytest.mark.parametrize("make", [list, np.array, pd.DataFrame, pa.array, pl.Series, np.ma.array])
def test_matrix(make):
    columns = as_matrix(make([[0.25, 0.75], [1.0, NAN]]), "probabilities")
    assert [plain(column.numbers()) for column in columns] == [[0.25, 1], [0.75, None]]


def test_a_series_of_rows_is_a_matrix():
    columns = as_matrix(pd.Series([np.array([0.25, 0.75]), np.array([1, 0])]), "probabilities")
    assert [plain(column.numbers()) for column in columns] == [[0.25, 1], [0.75, 0]]


@pytest.mark.parametrize("rows", [[[1, 2], [3]], [[1], 2], [0.5, 0.5], ["ab"], np.ones(3)])
def test_a_misshapen_matrix_is_refused(rows):
    with pytest.raises(InputError, match=r"Row \d of probabilities"):
        as_matrix(rows, "probabilities")


NOON = datetime(2026, 3, 4, 12)
SECONDS = int(NOON.replace(tzinfo=UTC).timestamp())


@pytest.mark.parametrize(
    "values",
    [
        ["2026-03-04T12:00:00Z", "NA"],
        ["2026-03-04 12:00:00", ""],
        ["2026-03-04T17:30:00.000+05:30", None],
        ["2026-03-04 04:00:00-08", None],
        ["2026-03-04 13:00:00 +0100", None],
        ["2026-03-04 12:00:00 UTC", None],
        ["2026-03-04 05:00:00.000 -0700", None],
        ["2026-03-04 12:00:00.000 +0000 UTC", None],
        ["4 Mar 2026 12:00", None],
        ["04MAR2026:12:00:00", None],
        ["March 4, 2026 12:00 PM", None],
        ["Wed, 04 Mar 2026 12:00:00 GMT", None],
        ["Wed, 04 Mar 2026 13:00:00 +0100", None],
        ["2026-03-05T01:00+13:00", None],
        ["20260304T120000Z", None],
        ["2026/03/04 12:00", None],
        ["2026/3/4 9:00-03:00", None],
        [SECONDS, None],
        [SECONDS * 1000, NAN],
        [str(SECONDS), "NA"],
        [NOON, pd.NaT],
        [datetime(2026, 3, 4, 14, tzinfo=timezone(timedelta(hours=2))), None],
        np.array([NOON, "NaT"], dtype="M8[ns]"),
        np.array([NOON, "NaT"], dtype="M8[h]"),
        pd.Series([NOON, None]).dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo"),
        pd.Categorical([NOON, None]),
        pd.Categorical(["2026-03-04T12:00", None]),
        pl.Series([NOON, None]).dt.replace_time_zone("UTC").dt.convert_time_zone("Asia/Tokyo"),
    ],
)
def test_times(values):
    assert read(values, "times") == [NOON, None]


@pytest.mark.parametrize(
    "layout",
    [
        "%d/%m/%Y %H:%M",
        "%m/%d/%Y %I:%M %p",
        "%d.%m.%Y %H:%M:%S",
        "%d-%b-%Y %H:%M",
        "%B %d %Y %H:%M",
    ],
)
def test_one_date_settles_the_order_for_the_whole_column(layout):
    moments = [datetime(2026, 1, 2) + timedelta(hours=173 * n, minutes=n) for n in range(60)]
    assert read([each.strftime(layout) for each in moments], "times") == moments


def test_dates_with_one_reading():
    days = [datetime(2026, 3, 1), datetime(2026, 3, 25), datetime(2026, 3, 3)]
    assert read(["1 Mar 2026", "25/3/2026", "2026-03-03"], "times") == days
    assert read(["03/03/2026"], "times") == days[2:]


def test_a_month_begins_on_its_first_day():
    assert read(["2026-03"], "times") == [datetime(2026, 3, 1)]


@given(
    st.lists(
        st.tuples(st.datetimes(datetime(2, 1, 1), datetime(9998, 1, 1)), st.integers(-1400, 1400))
    )
)
def test_any_offset(moments):
    local = [t.replace(tzinfo=timezone(timedelta(minutes=m))).isoformat() for t, m in moments]
    assert read(local, "times") == [t - timedelta(minutes=m) for t, m in moments]


@pytest.mark.parametrize(
    ("values", "code"),
    [
        (["03/04/2026"], "ambiguous_time"),
        (["25/03/2026", "03/25/2026"], "ambiguous_time"),
        (["25/03/26"], "ambiguous_time"),
        (["25/03/2026", "31/02/2026"], "invalid_time"),
        (["30 Feb 2026"], "invalid_time"),
        (["1 Foo 2026"], "invalid_time"),
        (["1 Mar 2026 13:00 PM"], "invalid_time"),
        (["1 Mar 2026 12:00 EST"], "invalid_time"),
        (["03-04-26 10:00"], "ambiguous_time"),
        (["3.4.2026"], "ambiguous_time"),
        ([20260304, 20260305], "ambiguous_time"),
        ([2025, 2026], "ambiguous_time"),
        ([202512, 202601], "ambiguous_time"),
        ([2026030415, 2026030416], "ambiguous_time"),
        ([202603041530, 202603041545], "ambiguous_time"),
        ([20516, 20517], "ambiguous_time"),
        ([46085, 46086.5], "ambiguous_time"),
        ([SECONDS, SECONDS * 1000], "ambiguous_time"),
        ([SECONDS * 10**9], "invalid_time"),
        (["2026-02-30"], "invalid_time"),
        (["2026-03-04+02:00"], "invalid_time"),
        (["2026-03-04T12:00:00+25:00"], "invalid_time"),
        (["2026-03-04", "soon"], "invalid_time"),
        (["2026-03-04", "20260305"], "invalid_time"),
        ([True], "invalid_time"),
        (np.array([2**62], dtype="M8[s]"), "invalid_time"),
    ],
)
def test_times_that_are_refused(values, code):
    with pytest.raises(InputError) as refused:
        read(values, "times")
    assert refused.value.code == code


@pytest.mark.parametrize(("common", "rare", "read_as"), [("a", "b", "b"), ("1", "0.5", 0.5)])
def test_text_in_a_single_row_of_a_long_column_is_found(common, rare, read_as):
    found = read([common, rare, None] + [common] * 20_000, "feature")
    assert found[1:3] == [read_as, None]


def test_a_stray_word_in_a_long_column_of_few_values_is_refused():
    with pytest.raises(InputError, match="row 2: 'x'"):
        read(["1", "x"] + ["1", "2"] * 10_000, "feature")


def test_many_identifiers_are_labels_in_order():
    names = [f"id{n * 7919 % 60_000}" for n in range(60_000)]
    labels = as_column([*names, " id1 ", "Zed", "?", ""], "x", ["?"]).labels()
    assert plain(labels) == [*names, "id1", "Zed", None, None]
    assert labels.values == ("Zed", *sorted(names))
