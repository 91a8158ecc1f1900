"""How sure a value is."""

from dataclasses import dataclass

from scorecards.contract.results.base import Record


@dataclass(frozen=True, kw_only=True)
class Interval(Record):
    """A two-sided confidence interval."""

    low: float
    high: float
    method: str
