"""Between instants and what a time zone's clocks show. Both are in seconds since 1970."""

from bisect import bisect_left
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Self

import numpy as np

from scorecards.contract.checkpoint import checkpoint
from scorecards.contract.columns import Ints, Times
from scorecards.contract.zones import UTC, rules_of

DAY = 86_400
_EPOCH = datetime(1970, 1, 1)
_EARLIEST, _LATEST = -62_135_000_000, 253_402_000_000  # Just inside the years 1 to 9999.
_NEVER = -(2**62)


@dataclass(frozen=True)
class Clock:
    """A zone's offsets from UTC, over the days that were asked for."""

    since: Ints
    """The instant from which each offset holds."""
    offsets: Ints

    @classmethod
    def around(cls, seconds: Ints, zone: str) -> Self:
        """Right within a day of each of the `seconds`. No zone changes twice in one day."""
        if zone == UTC or not seconds.size:
            return cls(np.array([_NEVER]), np.array([0]))
        days = np.unique(np.unique(seconds // DAY)[:, None] + np.arange(-2, 4))
        marks: list[int] = (days * DAY).tolist()
        offsets = np.array([_offset(mark, zone) for mark in marks])
        steps = np.flatnonzero(np.diff(offsets))
        changes = [_change(marks[step], marks[step + 1], zone) for step in steps]
        return cls(np.array([_NEVER, *changes]), offsets[[0, *steps + 1]])

    def offsets_at(self, instants: Ints) -> Ints:
        return self.offsets[self._place(instants)]

    def readings(self, instants: Ints) -> Ints:
        """What it shows. Where it is put back, it stands still until it has caught up."""
        if len(self.offsets) == 1:
            return instants + int(self.offsets[0])
        place = self._place(instants)
        readings: Ints = np.maximum(instants + self.offsets[place], self._changed_at[place] - 1)
        return readings

    def instants(self, readings: Ints) -> Ints:
        """When it first reaches each reading: for one that it skips, the instant of the jump."""
        place = np.searchsorted(self._changed_at, readings, side="right") - 1
        instants: Ints = np.maximum(readings - self.offsets[place], self.since[place])
        return instants

    def _place(self, instants: Ints) -> Ints:
        return np.searchsorted(self.since, instants, side="right") - 1

    @property
    def _changed_at(self) -> Ints:
        """The reading that it had reached when each offset began."""
        readings: Ints = self.since + np.append(0, self.offsets[:-1])
        return readings


def as_seconds(times: Times) -> Ints:
    return times.astype("datetime64[s]").view(np.int64)


def read_in(zone: str, local: Times) -> Times:
    """Times with no offset, as the instants that they name in the zone."""
    if zone == UTC:
        return local
    known = ~np.isnat(local)
    readings = as_seconds(local[known])
    times = local.copy()
    times[known] += (Clock.around(readings, zone).instants(readings) - readings).astype("m8[s]")
    return times


def _offset(instant: int, zone: str) -> int:
    checkpoint()
    rules = rules_of(zone)
    moment = _EPOCH + timedelta(seconds=min(max(instant, _EARLIEST), _LATEST))
    offset = rules.fromutc(moment.replace(tzinfo=rules)).utcoffset()
    return int(offset.total_seconds()) if offset else 0


def _change(start: int, end: int, zone: str) -> int:
    before = _offset(start, zone)
    return start + bisect_left(range(start, end), True, key=lambda at: _offset(at, zone) != before)
