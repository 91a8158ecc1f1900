"""Time cut into windows of equal length, at the same instants for every request."""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np

from scorecards.contract.columns import Ints, Times
from scorecards.contract.errors import bad_option, shorten

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_LENGTH = re.compile(r"([1-9][0-9]{0,5})(mo|s|m|h|d|w)")
_FIRST_MONDAY = 4 * _SECONDS["d"]


@dataclass(frozen=True)
class Period:
    """Windows are numbered from 1970-01-01 UTC; weeks, from the Monday after it."""

    length: int
    """In months or seconds."""
    in_months: bool
    origin: int

    @classmethod
    def parse(cls, text: str) -> Self:
        match = _LENGTH.fullmatch(text.strip())
        if not match:
            raise bad_option(
                "window",
                f"window {shorten(text)!r} is not a length. Give a whole number and one of "
                "s, m, h, d, w and mo, such as 15m or 1d.",
            )
        amount, unit = int(match[1]), match[2]
        origin = _FIRST_MONDAY if unit == "w" else 0
        return cls(amount * _SECONDS.get(unit, 1), unit == "mo", origin)

    def __str__(self) -> str:
        """One spelling for each period, so that `60m` and `1h` merge."""
        if self.in_months:
            return f"{self.length}mo"
        unit = "w" if self.origin else next(u for u in "dhms" if self.length % _SECONDS[u] == 0)
        return f"{self.length // _SECONDS[unit]}{unit}"

    @property
    def _type(self) -> str:
        return "datetime64[M]" if self.in_months else "datetime64[s]"

    def numbers(self, times: Times) -> Ints:
        return (times.astype(self._type).astype(np.int64) - self.origin) // self.length

    def start(self, number: int) -> str:
        instant = np.array(number * self.length + self.origin).astype(self._type)
        return f"{instant.astype('datetime64[s]')}Z"
