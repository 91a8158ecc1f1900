"""What a result says of itself, at the caller's wish."""

from dataclasses import dataclass

from scorecards.contract.results.base import Record


@dataclass(frozen=True, kw_only=True)
class Titled(Record):
    title: str | None = None
    """As given."""
    tags: dict[str, str] | None = None
    """As given."""
