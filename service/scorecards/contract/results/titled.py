"""What a result says of itself, at the caller's wish."""

from dataclasses import dataclass
from importlib import import_module
from typing import Any

from scorecards.contract.results.base import Record


@dataclass(frozen=True, kw_only=True)
class Titled(Record):
    title: str | None = None
    """As given."""
    tags: dict[str, str] | None = None
    """As given."""

    def to_frame(self) -> Any:
        """The main table, as a polars DataFrame: what `format=csv` writes."""
        return import_module("scorecards.reports.csv").frame(self)
