"""How far apart the segments are."""

from dataclasses import dataclass

from scorecards.contract.labels import Label
from scorecards.contract.results.base import Record


@dataclass(frozen=True, kw_only=True)
class GapEstimate(Record):
    """A value and its interval, which allows for having picked the extremes."""

    value: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True, kw_only=True)
class Gap(Record):
    """One metric's extremes among the segments of one of `by`."""

    by: list[str]
    metric: str
    highest: dict[str, Label | None] | None
    lowest: dict[str, Label | None] | None
    gap: GapEstimate
    """Highest − lowest."""
    ratio: GapEstimate
    """Lowest / highest."""
    undefined: dict[str, str]
    """Why the value of `gap` or `ratio` is `null`."""
    skipped: list[dict[str, Label | None]]
    """The segments under `min_segment_rows`."""
