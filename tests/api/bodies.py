"""One table in every form that a body can take."""

import gzip
import io
import json

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq


def every_form(csv):
    """{name: (bytes, content type)}, written by libraries that the service does not use."""
    frame = pd.read_csv(io.BytesIO(csv))
    table = pa.Table.from_pandas(frame)
    records = frame.to_dict("records")
    parquet = io.BytesIO()
    pq.write_table(table, parquet)
    return {
        "csv": (csv, "text/csv"),
        "gzip": (gzip.compress(csv, mtime=0), "application/gzip"),
        "zstd": (pa.compress(csv, "zstd", asbytes=True), "application/zstd"),
        "records": (json.dumps(records).encode(), "application/json"),
        "columns": (json.dumps({"table": frame.to_dict("list")}).encode(), "application/json"),
        "lines": ("\n".join(map(json.dumps, records)).encode(), "application/x-ndjson"),
        "parquet": (parquet.getvalue(), "application/vnd.apache.parquet"),
        "arrow file": (_arrow(pa.ipc.new_file, table), "application/vnd.apache.arrow.file"),
        "arrow stream": (_arrow(pa.ipc.new_stream, table), "application/vnd.apache.arrow.stream"),
        "multipart": (
            b'--edge\r\nContent-Disposition: form-data; name="table"; filename="t.csv"\r\n\r\n'
            + csv
            + b"\r\n--edge--\r\n",
            "multipart/form-data; boundary=edge",
        ),
    }


def _arrow(open_writer, table):
    sink = io.BytesIO()
    with open_writer(sink, table.schema) as writer:
        writer.write_table(table)
    return sink.getvalue()
