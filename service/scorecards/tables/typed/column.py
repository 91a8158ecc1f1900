"""What every column can do, however its cells are stored."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scorecards.contract.columns import Bools, Feature, Floats, Ints, Labels, Times
from scorecards.contract.errors import MAX_FAULTS, Fault, InputError, shorten
from scorecards.contract.limits import UNLIMITED, Limits

Enforce = Callable[[int], None]
"""Refuses a number of distinct values, before the work of ordering them."""


@dataclass(frozen=True)
class Origin:
    """Where a column came from, and how its sender spells "missing"."""

    field: str
    name: str | None = None
    missing_values: tuple[str, ...] = ()
    lines: Ints | None = None
    """The line of a text file on which each row starts."""

    def __str__(self) -> str:
        if self.name is None:
            return self.field
        return f"{self.field} (column {shorten(self.name)!r})"

    @cached_property
    def missing_numbers(self) -> list[float]:
        numbers = []
        for spelling in self.missing_values:
            with suppress(ValueError):
                numbers.append(float(spelling))
        return numbers

    def fault(self, row: int, problem: str, value: object) -> Fault:
        """The fault in a row that is counted from 0."""
        return Fault(
            message=f"{self} {problem}.",
            field=self.field,
            column=None if self.name is None else shorten(self.name),
            row=row + 1,
            line=None if self.lines is None else int(self.lines[row]),
            value=None if value is None else shorten(value),
        )


def refusal(code: str, faults: list[Fault], rows: int, remedy: str) -> InputError:
    """The error for `rows` rows with one problem, of which `faults` are the first."""
    first = faults[0]
    place = f"row {first.row}" + (f" (line {first.line})" if first.line else "")
    if rows > 1:
        place = f"{rows:,} rows, first in {place}"
    found = f": {first.value!r}" if first.value else ""
    return InputError(code, f"{first.message[:-1]} in {place}{found}. {remedy}", faults)


class Column(ABC):
    """A column whose type is not settled: the role that it plays decides how it is read."""

    def __init__(self, origin: Origin) -> None:
        self.origin = origin
        self.field = origin.field
        self.name = origin.name

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def numbers(self) -> Floats:
        """Finite numbers, with NaN for missing. The array may be the caller's: do not write."""

    @abstractmethod
    def categories(self, enforce: Enforce) -> Labels:
        """The column as labels, whatever it holds."""

    @abstractmethod
    def holds_categories(self, few: int = 0) -> bool:
        """Otherwise numbers. Stray words among over `few` distinct values are refused."""

    @abstractmethod
    def times(self) -> Times:
        """Microseconds in UTC, with NaT for missing."""

    @abstractmethod
    def cell(self, row: int) -> object:
        """What a row holds, to show in a message."""

    def labels(self, limits: Limits = UNLIMITED) -> Labels:
        """Classes or categories; no more of them than `limits` allows classes."""
        what = f"distinct labels in {self.origin}"
        remedy = "If they are scores or amounts rather than classes, use score or regression."
        return self.categories(lambda found: limits.enforce("max_classes", found, what, remedy))

    def feature(self) -> Feature:
        """Numbers if that is what the column holds, and otherwise labels."""
        return self.labels() if self.holds_categories() else self.numbers()

    def refusal(self, rows: Bools, code: str, problem: str, remedy: str) -> InputError:
        """The error that says of the marked rows that the column has this `problem` there."""
        marked = np.flatnonzero(rows)
        first = marked[:MAX_FAULTS].tolist()
        faults = [self.origin.fault(row, problem, self.cell(row)) for row in first]
        return refusal(code, faults, len(marked), remedy)

    def refuse_any(self, rows: Bools, code: str, problem: str, remedy: str) -> None:
        if rows.any():
            raise self.refusal(rows, code, problem, remedy)

    def refuse_infinite(self, rows: Bools) -> None:
        remedy = "Give finite numbers, or list the value in missing_values."
        self.refuse_any(rows, "infinite_value", "is infinite", remedy)
