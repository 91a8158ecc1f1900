"""The stored form of each statistic, checked as untrusted input when it is read back.

These models are format 1. They are apart from the statistics so that those can change freely.
"""

import base64
import math
import zlib
from typing import Annotated, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BaseModel, ConfigDict, Field

from scorecards.contract.columns import Floats
from scorecards.statistics import calibration, losses, residuals
from scorecards.statistics.absolute_errors import AbsoluteErrors
from scorecards.statistics.confusion import Confusion
from scorecards.statistics.histogram import MAX_LEVEL, MIN_BINS, Histogram
from scorecards.statistics.moments import Moments

_MOST_BINS = 2**16
_LARGEST_SUM = 1e250
Amount = Annotated[float, Field(ge=0, le=_LARGEST_SUM)]
Mass = Annotated[float, Field(gt=0, le=_LARGEST_SUM)]
Value = Annotated[float, Field(ge=-2e300, le=2e300)]
Packed = Annotated[str, Field(max_length=2**21)]
"""base64 of zlib of little-endian float64: exact, small, and safe in any JSON reader."""


def ensure(holds: object, otherwise: str) -> None:
    if not holds:
        raise ValueError(otherwise)


def _ensure_squares(mass: ArrayLike, squares: ArrayLike, weighted: bool) -> None:
    """Intervals rest on these. Σ w² is at most (Σ w)², and without weights it is Σ w."""
    if weighted:
        possible = np.sqrt(squares) <= np.multiply(mass, 1 + 1e-9) + 1e-150
    else:
        possible = np.isclose(squares, mass, rtol=1e-9, atol=0)
    ensure(possible.all() and np.max(mass) < 1e150, "the sums of weights are impossible")


def _pack(values: np.ndarray) -> str:
    return base64.b64encode(zlib.compress(values.astype("<f8").tobytes(), 1)).decode()


def _unpack(text: str, *shape: int, at_most: bool = False) -> Floats:
    size, inflater = 8 * math.prod(shape), zlib.decompressobj()
    try:
        data = inflater.decompress(base64.b64decode(text, validate=True), size + 1)
    except zlib.error as error:
        raise ValueError("a packed array is damaged") from error
    ensure(
        inflater.eof and (len(data) <= size if at_most else len(data) == size),
        "a packed array has the wrong length",
    )
    return np.frombuffer(data, "<f8").astype(np.float64).reshape(-1 if at_most else shape)


class Stored(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, strict=True, defer_build=True)


class StoredMoments(Stored):
    mass: Mass
    squares: Amount
    mean: Packed
    lean: Packed
    scatter: Packed

    @classmethod
    def of(cls, moments: Moments) -> Self:
        arrays = {name: _pack(getattr(moments, name)) for name in ("mean", "lean", "scatter")}
        return cls(mass=float(moments.mass), squares=float(moments.squares), **arrays)

    def load(self, terms: int, never_negative: slice, weighted: bool) -> Moments:
        mean, lean = _unpack(self.mean, terms), _unpack(self.lean, terms)
        ensure(not (mean[never_negative] < 0).any(), "a mean loss is negative")
        _ensure_squares(self.mass, self.squares, weighted)
        return Moments(self.mass, self.squares, mean, lean, _unpack(self.scatter, terms, terms))


class StoredResiduals(Stored):
    axes: Annotated[
        list[Annotated[list[Value], Field(min_length=3, max_length=3)]],
        Field(min_length=3, max_length=3),
    ]
    moments: StoredMoments

    @classmethod
    def of(cls, statistic: residuals.Residuals) -> Self:
        axes = [[axis.low, axis.high, axis.origin] for axis in statistic.axes]
        return cls(axes=axes, moments=StoredMoments.of(statistic.moments))

    def load(self, weighted: bool) -> residuals.Residuals:
        y, p, e = (residuals.Axis(*axis) for axis in self.axes)
        ensure(all(a.low <= a.origin <= a.high for a in (y, p, e)), "a mean is outside its range")
        moments = self.moments.load(residuals.TERM_COUNT, slice(residuals.SQUARED, None), weighted)
        return residuals.Residuals((y, p, e), moments)


class StoredLosses(Stored):
    moments: StoredMoments
    clipped: bool

    @classmethod
    def of(cls, statistic: losses.Losses) -> Self:
        return cls(moments=StoredMoments.of(statistic.moments), clipped=statistic.clipped)

    def load(self, weighted: bool) -> losses.Losses:
        return losses.Losses(
            self.moments.load(losses.TERM_COUNT, slice(None), weighted), self.clipped
        )


class StoredConfusion(Stored):
    actual: list[Annotated[int, Field(ge=0)]] = Field(min_length=1, fail_fast=True)
    predicted: list[Annotated[int, Field(ge=0)]] = Field(fail_fast=True)
    mass: list[Mass] = Field(fail_fast=True)
    squares: list[Amount] = Field(fail_fast=True)

    @classmethod
    def of(cls, confusion: Confusion) -> Self:
        return cls(**{name: getattr(confusion, name).tolist() for name in cls.model_fields})

    def load(self, classes: int, weighted: bool) -> Confusion:
        parts = self.actual, self.predicted, self.mass, self.squares
        ensure(len({len(part) for part in parts}) == 1, "a confusion's lists differ in length")
        ensure(max(*self.actual, *self.predicted) < classes, "a confusion names an unknown class")
        cells = set(zip(self.actual, self.predicted, strict=True))
        ensure(len(cells) == len(self.mass), "a confusion lists a cell twice")
        actual, predicted, mass, squares = map(np.array, parts)
        _ensure_squares(mass, squares, weighted)
        return Confusion(classes, actual, predicted, mass, squares)


_Bins = Annotated[list[Amount], Field(min_length=calibration.BINS, max_length=calibration.BINS)]


class StoredCalibration(Stored):
    support: _Bins
    expected: _Bins
    observed: _Bins

    @classmethod
    def of(cls, statistic: calibration.Calibration) -> Self:
        return cls(**{name: getattr(statistic, name).tolist() for name in cls.model_fields})

    def load(self) -> calibration.Calibration:
        support, expected, observed = map(np.array, (self.support, self.expected, self.observed))
        within = np.maximum(expected, observed) <= support * (1 + 1e-9)
        ensure(within.all(), "a calibration bin holds more than its support")
        return calibration.Calibration(support, expected, observed)


class StoredHistogram(Stored):
    capacity: Annotated[int, Field(ge=MIN_BINS, le=_MOST_BINS)]
    level: Annotated[int, Field(ge=0, le=MAX_LEVEL)]
    lows: Packed
    mixed: Packed
    mass: Packed
    squares: Packed | None = None
    """Left out when it equals `mass`, as it does without weights."""

    @classmethod
    def of(cls, histogram: Histogram | None) -> Self:
        assert histogram, "only binned statistics are stored"
        arrays = {name: _pack(getattr(histogram, name)) for name in ("lows", "mixed", "mass")}
        same = np.array_equal(histogram.squares, histogram.mass)
        squares = None if same else _pack(histogram.squares)
        return cls(capacity=histogram.capacity, level=histogram.level, squares=squares, **arrays)

    def load(self, distributions: int, weighted: bool) -> Histogram:
        lows = _unpack(self.lows, self.capacity, at_most=True)
        ensure(
            len(lows) and np.isfinite(lows).all() and (lows[1:] > lows[:-1]).all(),
            "the bins are not in order",
        )
        mass = _unpack(self.mass, distributions, len(lows))
        squares = _unpack(self.squares, *mass.shape) if self.squares else mass
        amounts = np.array([mass, squares])
        ensure(
            ((amounts >= 0) & (amounts <= _LARGEST_SUM)).all() and mass.any(axis=0).all(),
            "a bin's weight is impossible",
        )
        _ensure_squares(mass, squares, weighted)
        mixed = _unpack(self.mixed, len(lows)) != 0
        return Histogram(self.capacity, self.level, lows, mixed, mass, squares)


class StoredErrors(Stored):
    largest: Value
    histogram: StoredHistogram

    @classmethod
    def of(cls, errors: AbsoluteErrors) -> Self:
        return cls(largest=errors.largest, histogram=StoredHistogram.of(errors.histogram))

    def load(self, weighted: bool) -> AbsoluteErrors:
        histogram = self.histogram.load(1, weighted)
        ensure(
            0 <= histogram.lows[0] <= histogram.lows[-1] <= self.largest,
            "an error's size is impossible",
        )
        return AbsoluteErrors.from_histogram(histogram, self.largest)
