"""Moments in time, from ISO 8601 text or from numbers since 1970."""

import re
from datetime import UTC, datetime

import numpy as np
import polars as pl

from scorecards.contract.clock import read_in
from scorecards.contract.columns import Floats, Times
from scorecards.tables.typed.column import Column

# Seconds reach the year 2286 here, while milliseconds are still in April 1970.
_MOST_SECONDS = 1e10
_DAY_COUNTS = (10_000, 60_000)  # As R counts from 1997, and spreadsheets until 2064.
# The year, month, day, hour and minute of 202603041530.
_DIGIT_GROUPS = ((1900, 2100), (1, 12), (1, 31), (0, 23), (0, 59))
_COMMON = r"^[0-9]{4}-[0-9]{2}-[0-9]{2}(T[0-9]{2}:[0-9]{2}:[0-5][0-9][-+.:0-9Z]*)?$"
_COMMON_FORMATS = ("%Y-%m-%dT%H:%M:%S%.f%#z", "%Y-%m-%dT%H:%M:%S%.f", "%Y-%m-%d")
_YEAR_FIRST = re.compile(r"^([0-9]{4})[-/]([0-9]{1,2})(?:[-/]([0-9]{1,2})(?![0-9])|$)")
_SHORT_HOUR = re.compile(r"T(?=[0-9]:)")
# `fromisoformat` takes any character for the T, so it would read a date's offset as a time.
_ISO_SHAPE = re.compile(r"[-0-9W]+([T ][0-9].*)?")


def from_epoch(numbers: Floats, column: Column) -> Times:
    """Seconds or milliseconds since 1970, told apart by their size."""
    size, present = np.abs(numbers), ~np.isnan(numbers)
    remedy = "Give seconds or milliseconds since 1970, or ISO 8601 text."
    column.refuse_any(size >= 1000 * _MOST_SECONDS, "invalid_time", "is too large a time", remedy)
    if _could_be_dates(numbers[present]):
        remedy = "Write dates as 2026-03-04."
        column.refuse_any(present, "ambiguous_time", "could be a date or seconds", remedy)
    per_unit = 1_000_000
    if (size >= _MOST_SECONDS).any():
        per_unit = 1000
        problem = "seems to have seconds among milliseconds"
        column.refuse_any(size < _MOST_SECONDS, "ambiguous_time", problem, "Use one unit.")
    microseconds = np.rint(np.where(present, numbers, 0) * per_unit).astype(np.int64)
    return np.where(present, microseconds.view("datetime64[us]"), np.datetime64("NaT", "us"))


def _could_be_dates(numbers: Floats) -> bool:
    """Whether they all look like a count of days, or all like 2026, 202603, 20260304 and so on."""
    if _within(numbers, _DAY_COUNTS):
        return True
    groups = len(f"{numbers[0]:.0f}") // 2 - 1
    if not 1 <= groups <= len(_DIGIT_GROUPS):
        return False
    for place, bounds in enumerate(_DIGIT_GROUPS[:groups]):
        digits = numbers // 100 ** (groups - 1 - place)
        if not _within(digits % 100 if place else digits, bounds):
            return False
    # A lone moment in the 2030s has such digits once in ten times.
    return groups <= 3 or bool(np.ptp(numbers))


def _within(numbers: Floats, bounds: tuple[int, int]) -> bool:
    return bool(((numbers >= bounds[0]) & (numbers <= bounds[1])).all())


def from_iso(text: pl.Series, zone: str) -> Times:
    """Times in UTC, read in `zone` where there is no offset; NaT for what is not ISO 8601."""
    times = np.full(len(text), np.datetime64("NaT", "us"))
    zoned = text.str.ends_with(" UTC").fill_null(False).to_numpy(writable=True)
    text = text.str.strip_suffix(" UTC").str.replace(" ", "T", literal=True)
    if text.str.contains(" ", literal=True).any():
        text = text.str.replace(r" ([-+][0-9:]+|Z)$", "$1")
    common = text.str.contains(_COMMON).fill_null(False).to_numpy()
    for pattern in _COMMON_FORMATS:
        if len(rows := np.flatnonzero(common & np.isnat(times))):
            parsed = text.gather(rows).str.to_datetime(pattern, time_unit="us", strict=False)
            times[rows] = parsed.to_numpy()
            zoned[rows] |= pattern.endswith("z") & ~np.isnat(times[rows])
    rows = np.flatnonzero(np.isnat(times) & text.is_not_null().to_numpy())
    rows = rows[text.gather(rows).str.contains("^[0-9]{4}").to_numpy()]
    moments = [_parse_rare(each) for each in text.gather(rows)]
    bare = [each and each.replace(tzinfo=None) for each in moments]
    times[rows] = pl.Series(bare, dtype=pl.Datetime("us")).to_numpy()
    zoned[rows] |= np.array([bool(each and each.tzinfo) for each in moments], dtype=bool)
    times[~zoned] = read_in(zone, times[~zoned])
    return times


def _parse_rare(text: str) -> datetime | None:
    text = _YEAR_FIRST.sub(lambda day: f"{day[1]}-{day[2]:0>2}-{day[3] or 1:0>2}", text.upper())
    text = _SHORT_HOUR.sub("T0", text)
    try:
        moment = datetime.fromisoformat(text if _ISO_SHAPE.fullmatch(text) else "")
        return moment.astimezone(UTC) if moment.tzinfo else moment
    except (ValueError, OverflowError):
        return None
