"""How a feature's thresholds are written. A time is searched as its microseconds since 1970."""

import math
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from scorecards.contract.columns import Floats, Times

TimeUnit = Literal["D", "s", "ms", "us"]

_MICROSECONDS: dict[TimeUnit, int] = {"D": 86_400_000_000, "s": 1_000_000, "ms": 1_000, "us": 1}


def as_numbers(times: Times) -> Floats:
    return np.where(np.isnat(times), np.nan, times.astype("datetime64[us]").view(np.int64))


def time_unit(numbers: Floats) -> TimeUnit:
    """The largest unit of which all these times are whole multiples."""
    present = numbers[~np.isnan(numbers)]
    return next(unit for unit, size in _MICROSECONDS.items() if not (present % size).any())


@dataclass(frozen=True)
class Notation:
    in_full: bool = False
    """Whether a number needs all its digits to divide the rows as it does."""
    unit: TimeUnit | None = None
    """For times. Rounded down to their own unit, a threshold divides them as before."""

    @classmethod
    def of(cls, values: Floats, thresholds: Floats, unit: TimeUnit | None = None) -> Self:
        brief = np.array([float(_briefly(each)) for each in thresholds.tolist()])
        if unit or np.array_equal(brief, thresholds):
            return cls(unit=unit)
        below = np.sort(values).searchsorted([thresholds, brief], side="right")
        return cls(in_full=bool((below[0] != below[1]).any()))

    def in_words(self, threshold: float) -> str:
        if self.unit:
            moment = np.datetime64(math.floor(threshold), "us")
            return str(np.datetime_as_string(moment, self.unit, "UTC"))
        return _in_full(threshold) if self.in_full else _briefly(threshold)

    def stored(self, threshold: float) -> float | str:
        """The number itself, or ISO 8601 text in UTC."""
        if self.unit is None:
            return threshold
        return self.in_words(threshold) + ("T00:00:00Z" if self.unit == "D" else "")


def _briefly(threshold: float) -> str:
    """To 15 digits, which hides the residue of halving a sum; whole numbers may need more."""
    return f"{threshold:.15g}" if abs(threshold) < 1e14 else _in_full(threshold)


def _in_full(threshold: float) -> str:
    return repr(threshold).removesuffix(".0")
