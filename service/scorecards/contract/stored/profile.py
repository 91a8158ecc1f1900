"""Reading a stored profile, which has been in the caller's hands and may hold anything."""

import math
from collections.abc import Mapping, Sized
from itertools import pairwise
from typing import Any

from scorecards.contract.errors import shorten
from scorecards.contract.labels import canonical
from scorecards.contract.results.drift import ColumnProfile, Profile
from scorecards.contract.stored.record import StoredFormat

_FORMAT = StoredFormat(Profile, version=1, name="profile", option="reference")
_MAX_EDGES = 100
_MAX_ROWS = 2**53


def find_profile(reference: object) -> Mapping[str, Any] | None:
    """The profile that a reference is or holds. A table's columns are arrays, whatever the name."""
    if not isinstance(reference, Mapping):
        return None
    if isinstance(inner := reference.get("profile"), Mapping):
        return inner
    marks = (reference.get(field, ()) for field in ("format", "rows"))
    is_profile = any(isinstance(mark, str) or not isinstance(mark, Sized) for mark in marks)
    return reference if is_profile else None


def read_profile(stored: Mapping[str, Any]) -> Profile:
    """A profile that is safe to compare with, or an error that says what is wrong with it."""
    profile = _FORMAT.read(stored)
    if not 0 < profile.rows < _MAX_ROWS:
        raise _FORMAT.invalid("rows must be at least 1, and under 2⁵³")
    names = [column.column for column in profile.columns]
    if not names or len(set(names)) < len(names):
        raise _FORMAT.invalid("it lists a column twice" if names else "it has no columns")
    for column in profile.columns:
        bins_problem = _edges_problem if column.kind == "numeric" else _categories_problem
        if problem := bins_problem(column) or _counts_problem(column, profile.rows):
            raise _FORMAT.invalid(f"column {shorten(column.column)!r} {problem}")
    return profile


def _edges_problem(column: ColumnProfile) -> str | None:
    edges = column.edges
    if edges is None or column.categories is not None or len(column.counts) != len(edges) + 1:
        return "needs edges, one count more than edges, and no categories"
    if len(edges) > _MAX_EDGES:
        return f"has more than {_MAX_EDGES} edges"
    rising = all(map(math.isfinite, edges)) and all(low < high for low, high in pairwise(edges))
    return None if rising else "needs finite edges, each above the last"


def _categories_problem(column: ColumnProfile) -> str | None:
    values = column.categories
    if values is None or column.edges is not None or len(column.counts) != len(values):
        return "needs categories, a count for each, and no edges"
    if not all(isinstance(value, int | str) or math.isfinite(value) for value in values):
        return "has a category that is not a finite number"
    return "lists a category twice" if len(set(map(canonical, values))) < len(values) else None


def _counts_problem(column: ColumnProfile, rows: int) -> str | None:
    counts = [*column.counts, column.missing]
    if min(counts) < 0:
        return "has a negative count"
    return None if sum(counts) == rows else f"has counts that do not add up to its {rows:,} rows"
