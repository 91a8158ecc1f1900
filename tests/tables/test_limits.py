import gzip
import io

import numpy as np
import polars as pl
import pyarrow as pa
import pytest

from scorecards.contract.errors import LimitError, UnreadableError
from scorecards.contract.limits import Limits
from scorecards.tables import as_column, parse_json
from tests.tables.reading import BODIES, CLEAN, arrow, contents, load, parquet, stream, zstd

MEGABYTE = Limits(max_body_bytes=2**20, max_json_bytes=2**20)


@pytest.mark.parametrize("form", [form for form in BODIES if "semicolons" not in form])
@pytest.mark.parametrize(
    ("limit", "size"), [("max_rows", 5), ("max_columns", 4), ("max_cells", 20)]
)
def test_a_table_may_reach_a_limit_but_not_pass_it(form, limit, size):
    assert contents(load(BODIES[form], limits=Limits(**{limit: size}))) == CLEAN
    with pytest.raises(LimitError, match=f"SCORECARDS_{limit.upper()}"):
        load(BODIES[form], limits=Limits(**{limit: size - 1}))


@pytest.mark.parametrize("compress", [gzip.compress, zstd])
def test_expansion_stops_at_the_limit(compress):
    # Were it all expanded, the damaged end would be the error.
    with pytest.raises(LimitError, match="MAX_BODY_BYTES"):
        load(compress(b"1\n" * 2**22)[:-4], limits=MEGABYTE)


def test_json_is_measured_after_decompression():
    with pytest.raises(LimitError, match="MAX_JSON_BYTES"):
        load(gzip.compress(b"[" + b" " * 2000 + b"]"), limits=Limits(max_json_bytes=2000))


@pytest.mark.parametrize("empty", [b"[]", b"{}"])
def test_json_of_countless_containers(empty):
    with pytest.raises(LimitError, match="arrays and objects"):
        parse_json(b"[" + b",".join([empty] * 300_000) + b"]", MEGABYTE)


@pytest.mark.parametrize("write", [arrow, stream])
def test_a_tiny_file_of_a_billion_rows(write):
    with pytest.raises(LimitError, match="1,000,000,000 rows"):
        load(write({"a": pa.Array.from_buffers(pa.null(), 10**9, [None])}))


LONG = "x" * 2**16
SHARED = pa.DictionaryArray.from_arrays([0] * 100, [LONG])
DELTAS = {"use_dictionary": False, "column_encoding": "DELTA_BYTE_ARRAY"}


@pytest.mark.parametrize(
    "write",
    [
        lambda: parquet({"a": [LONG * 100]}, compression="zstd"),
        lambda: parquet({"a": SHARED}, store_schema=False),
        lambda: parquet({"a": [LONG] * 100}, **DELTAS),
        lambda: parquet({"a": [LONG, None] * 100}, data_page_version="2.0", **DELTAS),
        lambda: parquet({"a": pa.nulls(100, pa.binary(2**16))}),
        lambda: arrow({"a": [LONG * 100]}, compression="zstd"),
        lambda: stream({"a": np.zeros(10**6)}, compression="lz4"),
    ],
)
def test_a_small_file_of_huge_values(write):
    data = write()
    assert len(data) < 2**17
    with pytest.raises(LimitError, match="MAX_BODY_BYTES"):
        load(data, limits=MEGABYTE)


def test_a_huge_parquet_column_that_is_not_wanted_does_no_harm():
    data = parquet({"a": [LONG * 100], "b": [1]})
    assert load(data, "b", limits=MEGABYTE, everything=False).rows == 1


@pytest.mark.parametrize("method", ["write_parquet", "write_ipc", "write_ipc_stream"])
def test_deeply_nested_columns(method):
    kind, sink = pl.Int8, io.BytesIO()
    for _ in range(70):
        kind = pl.Struct({"a": kind})
    getattr(pl.DataFrame(schema={"a": kind}), method)(sink)
    with pytest.raises(UnreadableError, match="nested too deeply"):
        load(sink.getvalue())


@pytest.mark.parametrize("kind", [int, float, str])
def test_too_many_labels(kind):
    column = as_column(np.arange(101).astype(kind), "actual")
    assert len(column.labels(Limits(max_classes=101)).values) == 101
    for most in (100, 5):
        with pytest.raises(LimitError, match=r"^101 distinct labels in actual.*MAX_CLASSES"):
            column.labels(Limits(max_classes=most))
