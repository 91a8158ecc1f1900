"""Parquet and Arrow IPC."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import polars as pl

from scorecards.errors import UnreadableError, shorten
from scorecards.limits import Limits
from scorecards.tables.arrays import to_column
from scorecards.tables.table import Table, enforce_size, wanted_places
from scorecards.wanted import Wanted


def read_parquet(data: bytes, wanted: Wanted, limits: Limits) -> Table:
    with _reading("Parquet"):
        return _collect(pl.scan_parquet(data), wanted, limits)


def read_arrow(data: bytes, wanted: Wanted, limits: Limits) -> Table:
    with _reading("Arrow"):
        if data.startswith(b"ARROW1"):
            return _collect(pl.scan_ipc(data), wanted, limits)
        return _collect(pl.read_ipc_stream(io.BytesIO(data)).lazy(), wanted, limits)


def _collect(scan: pl.LazyFrame, wanted: Wanted, limits: Limits) -> Table:
    header: Sequence[str] = scan.collect_schema().names()
    places = wanted_places(header, wanted, limits)
    rows = scan.select(pl.len()).collect().item()
    enforce_size(rows, len(places), limits)
    frame = scan.select(pl.nth(places)).collect()
    return Table(header, rows, lambda place, origin: to_column(frame[header[place]], origin))


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        detail = f"The {name} data is damaged or cut short ({shorten(error)}). Write it again."
        raise UnreadableError(f"invalid_{name.lower()}", detail) from None
