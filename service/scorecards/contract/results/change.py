"""A scorecard beside its reference: the same model on earlier rows."""

from dataclasses import dataclass

from scorecards.contract.results.base import Record
from scorecards.contract.results.interval import Interval


@dataclass(frozen=True, kw_only=True)
class Change(Record):
    """The rows beside those of the reference, by metric. A segment is set beside its own."""

    delta: dict[str, float | None]
    """Now − reference."""
    undefined: dict[str, str]
    """Why each `null` delta is undefined."""
    intervals: dict[str, Interval]
    """With `window`, they allow for how much the reference's windows vary."""
    p_values: dict[str, float]
    mix: dict[str, float | None] | None = None
    """Expected − reference: the part of the change that the scores alone explain."""
    decay: dict[str, float | None] | None = None
    """Now − expected: the part that comes of the scores' meaning something else."""
