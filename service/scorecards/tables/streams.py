"""Objects that offer a table as an Arrow stream, such as a DuckDB relation."""

from typing import Any

import polars as pl

from scorecards.contract.errors import bad_option, shorten
from scorecards.contract.limits import Limits
from scorecards.contract.wanted import Wanted
from scorecards.tables.arrays import frame_columns
from scorecards.tables.table import wanted_places


def kept_whole(source: Any, field: str) -> Any:
    """A stream that can be read only once, as a frame. Anything else as it is."""
    if not hasattr(source, "__arrow_c_stream__") or is_query(source):
        return source
    if frame_columns(source) is not None:
        return source
    return source.read_all() if hasattr(source, "read_all") else _as_frame(source, field)


def query_columns(
    source: Any, wanted: Wanted, limits: Limits, field: str
) -> list[tuple[str, object]]:
    """The columns of a lazy frame or a relation, of which only the wanted ones are computed."""
    lazy = isinstance(source, pl.LazyFrame)
    names = source.collect_schema().names() if lazy else source.columns
    places = wanted_places(names, wanted, limits) or [0]
    if lazy:
        frame = source.select(pl.nth(places)).collect()
    else:
        frame = _as_frame(source.project(", ".join(f'#{p + 1} AS "{p}"' for p in places)), field)
    found = dict(zip(places, frame, strict=True))
    blank = pl.repeat(None, frame.height, eager=True)
    return [(name, found.get(place, blank)) for place, name in enumerate(names)]


def is_query(source: object) -> bool:
    return isinstance(source, pl.LazyFrame) or type(source).__name__ == "DuckDBPyRelation"


def _as_frame(stream: Any, field: str) -> pl.DataFrame:
    try:
        return pl.DataFrame(stream)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        detail = (
            f"The Arrow stream of {field} cannot be read: {shorten(error)}. Leave out columns "
            "of rare types, such as intervals and unions, and give each column its own name."
        )
        raise bad_option(field, detail, "unsupported_type") from None
