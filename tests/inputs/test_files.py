"""Valid files that are easy to misread, or that polars cannot take whole."""

from datetime import datetime
from decimal import Decimal

import httpx
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import scorecards
from scorecards.contract.errors import InputError, UnreadableError
from scorecards.tables import Document
from tests.tables.reading import CLEAN, arrow, contents, load, parquet, plain, stream

BINARY = pytest.mark.parametrize("write", [parquet, arrow, stream])


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("1,1\n0,0\n1,1\n0,0\n0,1\n1,0\n1,1\n", {"actual": "0", "predicted": "1"}),
        ("1,0\n0,0\n1,1\n", {"actual": "0", "predicted": "1"}),
        ("1,\n0,1\n1,1\n", {"actual": "0", "predicted": "1"}),
        ("0;0,25\n1;0,5\n0;1\n", {"actual": "0", "score": "1"}),
        ("cat,1\ndog,0\n", {"actual": "0", "predicted": "1"}),
        ("1,0.9\n0,0.2\n", {}),
        ("1,0.9\n0,0.2\nactual,score\n1,0.4\n0,0.6\n", {}),
    ],
)
def test_a_file_with_no_header_is_refused(server_url, text, options):
    with pytest.raises(InputError, match="seems to have no header: line 1"):
        scorecards.classification(Document(text.encode()), **options)
    answer = httpx.post(f"{server_url}/v1/classification", params=options, content=text)
    assert (answer.status_code, answer.json()["code"]) == (422, "no_header")


@pytest.mark.parametrize("data", [b"5.1,3.5,setosa\n4.9,3.0,setosa\n", b"1,cat\n0,dog\n0,cat\n"])
def test_no_header_is_noticed_where_no_column_is_named(data):
    with pytest.raises(InputError, match="no header"):
        scorecards.profile(Document(data))


def test_a_row_above_the_header_is_not_a_title():
    with pytest.raises(InputError, match="Line 2"):
        load("a,1,0.9\nid,y,p\nb,1,0.4\nc,0,0.1\n", "y", "p")


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("y,p\n1,1\n0,1\n1,0\n", "01"),
        ("cat,cat\ndog,dog\ncat,dog\ndog,cat\n", ["cat", "dog"]),
        ("y\n1\n0\n1\n", "0"),
    ],
)
def test_rows_are_never_skipped_as_a_title(text, names):
    assert load(text, *names).rows == 3


@pytest.mark.parametrize(
    ("text", "required", "names"),
    [
        ("0,1\n1,1\n0,1\n", "01", ("0", "1")),
        (",0,1\n0,1,1\n1,0,1\n", "01", ("0", "1")),
        ("Report\n0,1\n1,1\n0,1\n", "01", ("0", "1")),
        ("shop,2025,2026\na,1,2\nb,3,4\n", "", ("shop", "2025", "2026")),
        ("y,0.1,0.9\n1,1,2\n2,3,4\n", "", ("y", "0.1", "0.9")),
        ("2026,2025\n1,2\n3,4\n", ["2025"], ("2026", "2025")),
    ],
)
def test_numbers_may_be_names(text, required, names):
    table = load(text, *required)
    assert (table.names, table.rows) == (names, 2)


# From R 4.6: write.table(d), and with the arguments that each key names.
FROM_R = {
    "": '"y" "p" "city"\n"1" 1 0.9 "New York"\n"2" 0 0.2 "5\\" x"\n',
    "row.names=FALSE": '"y" "p" "city"\n1 0.9 "New York"\n0 0.2 "5\\" x"\n',
    "col.names=NA": '"" "y" "p" "city"\n"1" 1 0.9 "New York"\n"2" 0 0.2 "5\\" x"\n',
    "dec=','": '"y" "p" "city"\n"1" 1 0,9 "New York"\n"2" 0 0,2 "5\\" x"\n',
    "sep=','": '"y","p","city"\n"7",1,0.9,"New York"\n"2",0,0.2,"5\\" x"\n',
    "sep='\\t', quote=FALSE": 'y\tp\tcity\n1\t1\t0.9\tNew York\n2\t0\t0.2\t5" x\n',
    "named rows": '"y" "p" "city"\n"Mazda RX4" 1 0.9 "New York"\n"Fiat 128" 0 0.2 "5\\" x"\n',
}


@pytest.mark.parametrize("form", FROM_R)
@pytest.mark.parametrize("required", ["", "y", "yp"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_what_r_writes(form, required, line_end):
    table = load(FROM_R[form].replace("\n", line_end), *required)
    assert contents(table) == {"y": [1, 0], "p": [0.9, 0.2], "city": ["New York", '5" x']}


@pytest.mark.parametrize(
    "text",
    [
        '"y" "p"\n"1" 1 0.9\n"2" 0 0.2\n"3" 1 0.4\n"4" 0 0.6\n',
        "y p\n1 1 0.9\n2 0 0.2\n3 1 0.4\n4 0 0.6\n",
        "y p\n1 0.9\n0 0.2\n1 0.4\n0 0.6\n",
    ],
)
def test_a_table_with_spaces_is_scored(server_url, text):
    answer = httpx.post(f"{server_url}/v1/classification?actual=y&score=p", content=text)
    assert answer.json()["metrics"]["roc_auc"] == 0.75


@pytest.mark.parametrize(
    "text",
    [
        "id,y,p\n1,1,0,5\n2,0,0,25\n",
        '"id","y","p"\n"a",1,0.5,7\n"b",0,0.25,8\n',
        "y\tp\n1\t0.5\t7\n1\t0.25\t8\n",
        '"id" "y" "p" "at"\n"a" 1 0.5 2026-03-01 10:00:00\n"b" 0 0.2 2026-03-01 11:00:00\n',
    ],
)
def test_one_field_too_many_is_not_always_a_row_name(text):
    with pytest.raises(InputError, match="ragged"):
        load(text, "y", "p")


def test_a_title_with_spaces_and_a_name_with_spaces():
    assert load("Churn score\nscore,first name\n1,Ann\n", "score").names == ("score", "first name")
    assert contents(load("full name\nAnn Lee\nBo Li\n")) == {"full name": ["Ann Lee", "Bo Li"]}


@pytest.mark.parametrize("store_schema", [False, True])
def test_int96_times_of_any_year(entry, store_schema):
    times = [datetime(9999, 12, 1), datetime(1600, 1, 2), datetime(2026, 3, 4)]
    rows = {"actual": [1] * 3, "predicted": [1] * 3, "at": pa.array(times, pa.timestamp("us"))}
    data = parquet(rows, use_deprecated_int96_timestamps=True, store_schema=store_schema)
    card = entry.regression(Document(data), by="at")
    assert [s.where["at"] for s in card.segments] == ["1600-01-02", "2026-03-04", "9999-12-01"]


@pytest.mark.parametrize("write", [arrow, stream])
@pytest.mark.parametrize("compression", [None, "lz4"])
def test_a_pandas_categorical_with_missing_values(write, compression):
    frame = pd.DataFrame(CLEAN).astype({"city": "category", "member": "category"})
    assert contents(load(write(frame, compression=compression, batch_rows=2))) == CLEAN


RARE = {
    "decimal": pa.array([Decimal(1)] * 5, pa.decimal256(50, 2)),
    "list view": pa.array([[1]] * 5, pa.list_view(pa.int64())),
    "interval": pa.array([pa.MonthDayNano([1, 1, 1])] * 5),
    "runs": pa.RunEndEncodedArray.from_arrays([5], ["a"]),
    "sparse union": pa.UnionArray.from_sparse(pa.array([0] * 5, pa.int8()), [pa.array(range(5))]),
    "dense union": pa.UnionArray.from_dense(
        pa.array([0] * 5, pa.int8()), pa.array([0] * 5, pa.int32()), [pa.array(["a"])]
    ),
}
OTHERS = {
    "views": pa.array(["longer than twelve bytes"] * 5, pa.string_view()),
    "nested": pa.array([{"a": ["x"], "b": None}] * 5),
    "fixed": pa.array([[1, 2]] * 5, pa.list_(pa.int8(), 2)),
    "coded": pa.array(list("abcde")).dictionary_encode(),
}


@pytest.mark.parametrize(
    ("kind", "write"),
    [(kind, write) for kind in RARE for write in (arrow, stream, pa.table)]
    + [("decimal", parquet), ("list view", parquet)],
)
def test_a_rare_type_matters_only_if_it_is_used(kind, write):
    table = load(write({"rare": RARE[kind], **OTHERS, **CLEAN}))
    assert {name: plain(table.column(name, "x").feature()) for name in CLEAN} == CLEAN
    assert plain(table.column("views", "x").labels()) == OTHERS["views"].to_pylist()
    assert plain(table.column("coded", "x").labels()) == list("abcde")
    with pytest.raises(InputError, match=r"'rare'.* type that cannot be read"):
        table.column("rare", "x")


@BINARY
def test_a_repeated_name_matters_only_if_it_is_used(entry, write):
    names = ["a", "actual", "a", "p", *map(str, range(20))]
    columns = [["x", "y"], [1, 0], [5, 6], [[0.2, 0.8], [0.6, 0.4]], *np.eye(20, 2)]
    data = write(pa.table(columns, names=names))
    card = entry.classification(Document(data), probabilities="p")
    assert card.metrics["brier"] == pytest.approx(0.1)
    assert plain(load(data).column("1", "x").numbers()) == [0, 1]


@pytest.mark.parametrize(
    "write", [parquet, arrow, stream, lambda rows: pd.DataFrame(rows).to_csv().encode()]
)
@pytest.mark.parametrize("name", ["^g$", "*"])
def test_odd_names_and_signatures_in_cells(entry, write, name):
    values = ["ARROW1ARROW1", "PAR1PAR1"]
    data = write({name: values, "actual": [1, 2], "predicted": [1, 4]})
    card = entry.regression(Document(data), by=name)
    assert [(s.where[name], s.metrics["mae"]) for s in card.segments] == [
        ("ARROW1ARROW1", 0),
        ("PAR1PAR1", 2),
    ]


@pytest.mark.parametrize("sizes", [(1, 1), (1, 500), (500, 1), (5, 0)])
def test_joined_parquet_files_are_not_read_as_one_of_them(sizes):
    with pytest.raises(UnreadableError, match="several files joined"):
        load(b"".join(parquet({"a": np.arange(size)}) for size in sizes))


@pytest.mark.parametrize("comment", ["// rows\n", "/* rows\n */ ", "// a\n// b\n\n"])
def test_json_with_a_comment_is_not_taken_for_csv(server_url, comment):
    answer = httpx.post(f"{server_url}/v1/regression", content=comment + '{"actual": [1]}')
    assert answer.json()["code"] == "invalid_json"
    assert "comment" in answer.json()["detail"]
    assert contents(load("// rows\na,b\n1,2\n")) == {"a": [1], "b": [2]}


@pytest.mark.parametrize("file_name", ["rows.csv", None])
def test_the_charset_of_a_part(server_url, file_name):
    data = "actual,predicted\nŁódź,Łódź\nBrno,Brno\n".encode("iso-8859-2")
    files = {"table": (file_name, data, "text/csv; charset=iso-8859-2")}
    files["positive_label"] = None, "Łódź".encode("iso-8859-2"), "text/plain; charset=iso-8859-2"
    answer = httpx.post(f"{server_url}/v1/classification", files=files)
    assert answer.json()["positive_label"] == "Łódź"
    assert answer.json()["confusion"]["labels"] == ["Brno", "Łódź"]
