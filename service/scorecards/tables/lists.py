"""From a Python list, as JSON gives, to a column."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date, time
from decimal import Decimal
from enum import Enum
from types import NoneType
from typing import Any

import numpy as np
import polars as pl

from scorecards.tables.typed.column import Column, Origin
from scorecards.tables.typed.nested import NestedColumn, described, is_nested
from scorecards.tables.typed.numeric import EXACT_INTEGERS, NumberColumn
from scorecards.tables.typed.text import TextColumn

_MISSING_TYPES = ("NAType", "NaTType", "MaskedConstant")
_LONGEST_INTEGER_BITS = 1024


def from_list(values: Any, origin: Origin) -> Column:
    """Values of one type are converted in bulk. Mixed ones are read as a CSV file of them is."""
    types = set(map(type, values))
    kinds = types - {NoneType}
    if kinds == {str}:
        return TextColumn(origin, pl.Series(values, dtype=pl.String))
    if kinds == {bool} or kinds == {int}:
        with suppress(OverflowError):
            return _whole_numbers(values, origin, kinds.pop(), gaps=NoneType in types)
    elif kinds <= {int, float, np.float64}:
        with suppress(OverflowError):
            numbers = np.fromiter(values, np.float64, len(values))
            if int not in kinds or not (np.abs(numbers) >= EXACT_INTEGERS).any():
                return NumberColumn(origin, numbers)
    elif len(types) == 1 and isinstance(values[0], np.generic) and values[0].dtype.kind in "biuf":
        return NumberColumn(origin, np.array(values))
    return _mixed(values, origin)


def _whole_numbers(values: Sequence[Any], origin: Origin, kind: type, gaps: bool) -> Column:
    if not gaps:
        return NumberColumn(origin, np.fromiter(values, kind, len(values)))
    objects = np.array(values, dtype=object)
    absent = np.equal(objects, np.array(None))
    objects[absent] = 0
    return NumberColumn(origin, objects.astype(kind), absent)


def _mixed(values: Sequence[Any], origin: Origin) -> Column:
    with suppress(TypeError):
        return TextColumn(origin, pl.Series(list(map(_spell, values)), dtype=pl.String))
    examples = dict(zip(map(type, values), values, strict=True))
    unreadable = {kind for kind, example in examples.items() if not _can_spell(example)}
    if all(is_nested(example) for example in examples.values() if example is not None):
        return NestedColumn(origin, len(values), lambda: values, from_list)
    # pandas marks a missing list with NaN.
    cells = [None if isinstance(value, float) and np.isnan(value) else value for value in values]
    if all(cell is None or is_nested(cell) for cell in cells):
        return NestedColumn(origin, len(cells), lambda: cells, from_list)
    rows = np.array([type(value) in unreadable for value in values])
    problem, remedy = "is not a single number, label or time", "Give one plain value for each row."
    raise origin.refusal(
        rows, "unsupported_type", problem, remedy, lambda row: described(values[row])
    )


def _can_spell(value: object) -> bool:
    try:
        _spell(value)
    except TypeError:
        return False
    return True


def _spell(value: object) -> str | None:
    if value is None or type(value).__name__ in _MISSING_TYPES:
        return None
    if isinstance(value, Enum):
        return str(value.value)
    if isinstance(value, int) and value.bit_length() > _LONGEST_INTEGER_BITS:
        return "inf"
    if isinstance(value, str | int | float | np.integer | np.floating | np.bool_):
        return str(value)
    if isinstance(value, bytes):
        return value.decode()
    if isinstance(value, Decimal):
        return str(int(value)) if float(value).is_integer() else str(float(value))
    if isinstance(value, np.datetime64):
        return None if np.isnat(value) else str(value)
    if isinstance(value, date | time):
        return value.isoformat()
    raise TypeError
