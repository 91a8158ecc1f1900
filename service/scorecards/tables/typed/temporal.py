"""A column that arrived as dates or timestamps."""

import numpy as np
import polars as pl

from scorecards.contract.clock import read_in
from scorecards.contract.columns import Floats, Labels, Times
from scorecards.contract.zones import UTC
from scorecards.tables.typed.column import Column, Enforce, Origin
from scorecards.tables.typed.text import TextColumn

_FIRST, _LAST = np.datetime64("0001-01-01"), np.datetime64("9999-12-31")


class TimeColumn(Column):
    def __init__(self, origin: Origin, values: Times, *, zoned: bool = False) -> None:
        """`values` are in any unit, and in UTC if they came with a zone."""
        super().__init__(origin)
        self.values = values
        self.zoned = zoned

    def __len__(self) -> int:
        return len(self.values)

    def cell(self, row: int) -> object:
        return None if np.isnat(self.values[row]) else self.values[row]

    def numbers(self) -> Floats:
        remedy = "Name a column of numbers."
        self.refuse_any(~np.isnat(self.values), "not_a_number", "is a time, not a number,", remedy)
        return np.full(len(self), np.nan)

    def categories(self, enforce: Enforce) -> Labels:
        """ISO 8601 text, as a CSV file would hold: midnight is written as the date alone."""
        text = pl.Series(self.times()).dt.to_string("%Y-%m-%dT%H:%M:%S%.fZ")
        return TextColumn(self.origin, text.str.strip_suffix("T00:00:00Z")).categories(enforce)

    def holds_categories(self, few: int = 0) -> bool:
        return True

    def times(self, zone: str = UTC) -> Times:
        days = self.values.astype("datetime64[D]")
        problem, remedy = "is outside the years 1 to 9999", "Check the column's unit."
        self.refuse_any((days < _FIRST) | (days > _LAST), "invalid_time", problem, remedy)
        times = self.values.astype("datetime64[us]", copy=False)
        return times if self.zoned else read_in(zone, times)
