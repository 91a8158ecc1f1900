"""A profile of a table's columns, and how far another table has moved from it."""

from dataclasses import dataclass
from typing import Literal

from scorecards.contract.labels import Label
from scorecards.contract.results.base import Notice, Record, Result
from scorecards.contract.results.titled import Titled

Kind = Literal["numeric", "categorical"]


@dataclass(frozen=True, kw_only=True)
class ColumnProfile(Record):
    """How one column's values are spread over bins."""

    column: str
    kind: Kind
    edges: list[float] | None = None
    """Numbers only: rising cut points. A value equal to one falls in the bin below it."""
    categories: list[Label] | None = None
    """Categories only: every value that occurred."""
    counts: list[int]
    """The rows in each bin: one more than there are edges, or one for each category."""
    missing: int
    """The rows with no value."""


@dataclass(frozen=True, kw_only=True)
class Profile(Record):
    """What the caller keeps of a reference table, to test later tables against."""

    format: Literal[1]
    """The version of this stored format."""
    rows: int
    missing_values: list[str] | None = None
    """The further spellings of "missing" that it was made with. They hold for later tables too."""
    columns: list[ColumnProfile]


@dataclass(frozen=True, kw_only=True)
class Profiled(Result):
    """The answer to a request for a profile."""

    profile: Profile
    warnings: list[Notice]


@dataclass(frozen=True, kw_only=True)
class Bin(Record):
    """A range of numbers, a category, the rarest categories together, or the missing values."""

    label: str
    """The bin in words: `(20, 35]`, `basic`, `(missing)`."""
    kind: Literal["range", "category", "other", "missing"]
    low: float | None = None
    """A range holds the values above this. Left out of the first."""
    high: float | None = None
    """A range holds the values up to and including this. Left out of the last."""
    reference: int
    """Its rows in the reference."""
    current: int
    """Its rows in the table."""
    reference_share: float
    current_share: float
    psi: float
    """Its part of the column's PSI."""
    new: bool
    """Whether the table has rows here and the reference had none."""
    moved: bool
    """Whether the column has drifted, and this bin bears half an even part of its PSI or more."""


@dataclass(frozen=True, kw_only=True)
class ColumnDrift(Record):
    """How far one column has moved, and whether chance explains it."""

    column: str
    kind: Kind
    psi: float
    """The population stability index over `bins`, with 0.5 added to each count."""
    noise_floor: float
    """The PSI that chance alone stays under, 95 times in 100, at these sample sizes."""
    p_value: float
    """Of the two-sample chi-square test, with sparse bins pooled."""
    adjusted_p_value: float
    """`p_value` after Holm's correction for the number of columns."""
    drifted: bool
    """Whether `adjusted_p_value` is significant and `psi` is at least `min_psi`."""
    bins: list[Bin]


@dataclass(frozen=True, kw_only=True)
class Drift(Result, Titled):
    """Whether a table still looks like its reference."""

    drifted: bool
    """Whether any column has drifted."""
    rows: int
    reference_rows: int
    min_psi: float
    confidence: float
    columns: list[ColumnDrift]
    """In the order of the reference."""
    warnings: list[Notice]
