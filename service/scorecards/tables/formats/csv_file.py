"""CSV, as pandas, R, Spark and Excel write it. Every cell is read as text and typed by its role."""

from codecs import BOM_UTF8
from collections.abc import Sequence

import charset_normalizer
import numpy as np
import polars as pl

from scorecards.columns import Bools
from scorecards.errors import MAX_FAULTS, Fault, InputError, UnreadableError, shorten
from scorecards.limits import Limits
from scorecards.tables.formats.csv_decimals import DecimalMarks
from scorecards.tables.formats.csv_header import find_header
from scorecards.tables.formats.csv_records import Records, scan_records, with_regular_quotes
from scorecards.tables.table import Table, enforce_size, wanted_places
from scorecards.wanted import Wanted

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def read_csv(data: bytes, charset: str | None, wanted: Wanted, limits: Limits) -> Table:
    data = _with_plain_line_ends(_as_utf8(data, charset))
    layout = find_header(data, wanted)
    separator, header_line = layout.separator, data.count(b"\n", 0, layout.start) + 1
    data = with_regular_quotes(data[layout.start :] or b"\n", separator, header_line)
    records = scan_records(data, separator, header_line, limits)
    cells = _Cells(data, separator, records)
    header = cells.header()
    places = wanted_places(header, wanted, limits)
    enforce_size(len(records.lines) - 1, len(places), limits)
    frame = cells.read(places or [0])
    filled = ~cells.empty_rows(frame)
    _refuse_ragged_rows(cells, header, filled)
    lines = records.lines[1:]
    if not filled.all():
        frame, lines = frame.filter(filled), lines[filled]
    marks = DecimalMarks(data, separator)
    return Table(
        header,
        len(lines),
        lambda place, origin: marks.column(origin, frame[str(place)]),
        lines,
        header_line,
    )


def _as_utf8(data: bytes, charset: str | None) -> bytes:
    encodings = [charset] if charset else _ENCODINGS
    text = charset_normalizer.from_bytes(data, cp_isolation=encodings, threshold=1.0).best()
    if text is None or "\0" in str(text):
        expected = shorten(charset) if charset else "UTF-8, UTF-16 or Windows-1252"
        detail = (
            f"The data is not text in {expected}. Send CSV as UTF-8, or JSON, Parquet or Arrow."
        )
        raise UnreadableError("invalid_csv", detail)
    return str(text).encode().removeprefix(BOM_UTF8)


def _with_plain_line_ends(data: bytes) -> bytes:
    """Lines that all end in LF or CRLF."""
    if b"\r" in data and data.count(b"\r") != data.count(b"\r\n"):
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return data if data.endswith(b"\n") else data + b"\n"


class _Cells:
    """The fields of a file whose shape is known, in columns named by their places."""

    def __init__(self, data: bytes, separator: str, records: Records) -> None:
        # Without the mark, polars would take a file that begins `x^` for zlib.
        self._data = BOM_UTF8 + data
        self._separator = separator
        self.records = records
        self.width = int(records.widths.max())

    def _scan(self) -> pl.LazyFrame:
        return pl.scan_csv(
            self._data,
            has_header=False,
            separator=self._separator,
            schema=dict.fromkeys(map(str, range(self.width)), pl.String),
            missing_columns="insert",
            raise_if_empty=False,
        )

    def header(self) -> list[str]:
        names = self._scan().head(1).collect().row(0)[: self.records.widths[0]]
        return [(name or "").strip() for name in names]

    def read(self, places: Sequence[int]) -> pl.DataFrame:
        return self._scan().select(map(str, places)).collect().slice(1)

    def blank(self, places: Sequence[int]) -> Bools:
        """The rows that have nothing at any of these places."""
        blank = self._scan().select(_all_blank(list(map(str, places)))).collect()
        return blank.to_series().to_numpy()[1:]

    def empty_rows(self, loaded: pl.DataFrame) -> Bools:
        if self.width == 1:  # A lone missing value is written as "", which is not an empty line.
            return loaded.to_series().is_null().to_numpy()
        empty = loaded.select(_all_blank(loaded.columns)).to_series().to_numpy()
        return self.blank(range(self.width)) if empty.any() and loaded.width < self.width else empty


def _all_blank(columns: list[str]) -> pl.Expr:
    return pl.all_horizontal(~pl.col(columns).str.contains(r"\S").fill_null(False))


def _refuse_ragged_rows(cells: _Cells, header: list[str], filled: Bools) -> None:
    """Fields past the last name may be absent or empty. Any other difference shifts values."""
    named = max((place + 1 for place, name in enumerate(header) if name), default=len(header))
    widths = cells.records.widths[1:]
    ragged = filled & (widths < named)
    if cells.width > named:
        surplus = filled & ~cells.blank(range(named, cells.width))
        uneven = filled.any() and np.ptp(widths[filled]) > 0
        # In even rows, values under an empty name are a column that has no name.
        ragged |= surplus & ((widths > len(header)) | uneven)
        # An empty last field is no trailing separator if the last column is empty elsewhere.
        if uneven and (filled & cells.blank([named - 1])).any():
            ragged |= filled & (widths > len(header))
    if not ragged.any():
        return
    rows, row_numbers = np.flatnonzero(ragged), np.cumsum(filled)
    faults = [
        Fault(
            message=f"Line {cells.records.lines[row + 1]} is a ragged row: it has {widths[row]} "
            f"fields, but the header in line {cells.records.lines[0]} has {len(header)}.",
            row=int(row_numbers[row]),
            line=int(cells.records.lines[row + 1]),
        )
        for row in rows[:MAX_FAULTS]
    ]
    more = f" So are {len(rows) - 1:,} more." if len(rows) > 1 else ""
    remedy = "Give each row a field for each column, and quote values that hold the separator."
    raise InputError("ragged_row", f"{faults[0].message}{more} {remedy}", faults)
