"""Parquet and Arrow IPC."""

from collections.abc import Iterator
from contextlib import contextmanager

import polars as pl
from polars.datatypes import DataTypeClass

from scorecards.contract.errors import InputError, UnreadableError, shorten
from scorecards.contract.limits import Limits
from scorecards.contract.wanted import Wanted
from scorecards.tables.arrays import to_column
from scorecards.tables.formats import arrow_outline, parquet_outline
from scorecards.tables.formats.budget import ByteBudget, expect
from scorecards.tables.table import Table, enforce_size, wanted_places

_DAMAGE = (ValueError, LookupError, TypeError, AttributeError, OverflowError, OSError)


def read_parquet(data: bytes, wanted: Wanted, limits: Limits) -> Table:
    with _reading("Parquet"):
        outline = parquet_outline.Outline(data, limits)
        scan = pl.scan_parquet(data)
        schema = scan.collect_schema()
        places = _places_to_load(schema, outline.rows, wanted, limits)
        outline.check_columns(places)
        return _table(schema, outline.rows, scan.select(pl.nth(places)).collect(), limits)


def read_arrow(data: bytes, wanted: Wanted, limits: Limits) -> Table:
    with _reading("Arrow"):
        rows = arrow_outline.count_rows(data, limits)
        if data.startswith(arrow_outline.FILE_SIGNATURE):
            scan = pl.scan_ipc(data)
            schema = scan.collect_schema()
            frame = scan.select(pl.nth(_places_to_load(schema, rows, wanted, limits))).collect()
        else:
            schema = pl.read_ipc_stream(arrow_outline.schema_of_stream(data)).schema
            places = _places_to_load(schema, rows, wanted, limits)
            frame = pl.read_ipc_stream(data, columns=places) if places else pl.DataFrame()
        return _table(schema, rows, frame, limits)


def _places_to_load(schema: pl.Schema, rows: int, wanted: Wanted, limits: Limits) -> list[int]:
    """No job can use a nested column, and a single cell of one may be of any size."""
    kinds = [_storage(kind) for kind in schema.dtypes()]
    places = [p for p in wanted_places(schema.names(), wanted, limits) if not kinds[p].is_nested()]
    enforce_size(rows, len(places), limits)
    return places


def _storage(kind: pl.DataType | DataTypeClass) -> pl.DataType | DataTypeClass:
    return _storage(kind.ext_storage()) if isinstance(kind, pl.BaseExtension) else kind


def _table(schema: pl.Schema, rows: int, frame: pl.DataFrame, limits: Limits) -> Table:
    expect(not frame.width or frame.height == rows, "its row counts disagree")
    # Rows that share one long string cost nothing so far, but each gets a copy when it is trimmed.
    budget = ByteBudget(limits)
    for series in frame:
        if _storage(series.dtype) in (pl.String, pl.Binary, pl.Categorical, pl.Enum):
            budget.spend(_text_bytes(series))
    header, loaded = schema.names(), frame.to_dict()

    def series_at(place: int) -> pl.Series:
        name = header[place]
        return loaded[name] if name in loaded else pl.Series(dtype=schema[name])

    return Table(header, rows, lambda place, origin: to_column(series_at(place), origin))


def _text_bytes(series: pl.Series) -> int:
    if isinstance(series.dtype, pl.BaseExtension):
        return _text_bytes(series.ext.storage())
    if series.dtype in (pl.Categorical, pl.Enum):
        series = series.unique().cast(pl.String)
    return int(series.cast(pl.Binary).bin.size().cast(pl.Int64).sum())


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, *_DAMAGE) as error:
        told = isinstance(error, pl.exceptions.PolarsError) or type(error) is ValueError
        cause = shorten(error) if told else "it is damaged, or has a column of a rare type"
        detail = (
            f"The {name} data cannot be read: {cause}. Write it again, and send it whole. "
            "If it is sound, send only the columns in use, or another format."
        )
        raise UnreadableError(f"invalid_{name.lower()}", detail) from None
