"""Any one value for each row, such as a grade or a latency."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from scorecards.contract.columns import Floats, Ints
from scorecards.statistics.arithmetic import unit_for
from scorecards.statistics.dataset import Dataset, Model
from scorecards.statistics.models import Classifier
from scorecards.statistics.moments import Means, Moments, Terms
from scorecards.statistics.runs import Block
from scorecards.statistics.statistic import Statistics

TERMS = Terms(1, skewed=slice(None))
_SMALLEST_UNIT = 2.0**-1000


def _unit(low: Floats, high: Floats) -> Floats:
    return unit_for(np.maximum(np.maximum(-low, high), _SMALLEST_UNIT))


def _in_units(values: Floats, unit: Floats) -> Callable[[Block], Floats]:
    return lambda block: (values[block.rows] / block.broadcast(unit))[None]


@dataclass(frozen=True)
class Measurements(Means):
    """Its one term is the value in `unit`s, so that no power of it overflows."""

    low: Floats
    high: Floats

    @classmethod
    def of(cls, values: Floats, data: Dataset) -> Self:
        low, high = (data.groups.reduce(each, values) for each in (np.minimum, np.maximum))
        terms = _in_units(values, _unit(low, high))
        return cls(Moments.of(TERMS, terms, data.weights, data.groups, TERMS.count), low, high)

    @property
    def unit(self) -> Floats:
        return _unit(self.low, self.high)

    @property
    def value(self) -> Floats:
        """The mean, in the values' own units."""
        return self.mean(0) * self.unit

    def row_terms(self, values: Floats) -> Callable[[Block], Floats]:
        return _in_units(values, self.unit)

    def merge(self, other: Self) -> Self:
        low, high = np.minimum(self.low, other.low), np.maximum(self.high, other.high)
        ours, theirs = (
            each.moments.mapped((each.unit / _unit(low, high))[None, None], np.zeros(1))
            for each in (self, other)
        )
        return type(self)(ours.merge(theirs), low, high)

    def with_unseen(self, share: Floats) -> list[Self]:
        size = np.where(self.high == 0, 1, np.abs(self.high))
        move = share * np.where(self.high > self.low, self.high - self.low, size) / self.unit
        moved = (self.moments.mean - move, self.moments.mean + move)
        return [replace(self, moments=replace(self.moments, mean=mean)) for mean in moved]


@dataclass(frozen=True)
class Measured(Model):
    values: Floats
    higher_is_better: bool

    def take(self, rows: Ints) -> Self:
        return replace(self, values=self.values.take(rows))

    def statistics(self, data: Dataset, needs: Collection[str]) -> Statistics:
        return {"measurements": Measurements.of(self.values, data)}

    def terms(self, data: Dataset, statistic: str, means: Any) -> Callable[[Block], Floats]:
        return _in_units(self.values, means.unit)

    def losses(self, data: Dataset) -> Floats:
        return 0 - self.values if self.higher_is_better else self.values


@dataclass(frozen=True)
class ZeroOrOne(Classifier):
    """Against a truth that is always 1, the mean of such values is an accuracy.

    So they get a proportion's interval and McNemar's test.
    """

    higher_is_better: bool = True

    @classmethod
    def of(cls, values: Floats, higher_is_better: bool) -> Self:
        return cls(2, values.astype(np.int8), higher_is_better=higher_is_better)

    @property
    def _measured(self) -> Measured:
        return Measured(np.asarray(self.predicted, dtype=np.float64), self.higher_is_better)

    def statistics(self, data: Dataset, needs: Collection[str]) -> Statistics:
        # A summary needs both, as it may be merged with one of other values.
        return {**super().statistics(data, needs), **self._measured.statistics(data, needs)}

    def losses(self, data: Dataset) -> Floats:
        return self._measured.losses(data)
