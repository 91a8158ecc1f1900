"""The columns that a tree may ask about."""

from collections.abc import Sequence

import numpy as np

from scorecards.columns import MISSING, Feature, Labels
from scorecards.errors import InputError, bad_option, listing
from scorecards.jobs.inputs import Inputs
from scorecards.results.base import Notice
from scorecards.tables import Column, Table

_FEW_VALUES = 20
_FEWEST_TELLING_ROWS = 8
"""In fewer rows, a different value in each says little about a column."""


def read_features(
    inputs: Inputs,
    names: Sequence[str],
    exclude: Sequence[str] = (),
    categorical: Sequence[str] = (),
    rows: int | None = None,
) -> dict[str, Feature]:
    """The named columns, or else those that play no role, for all the rows sent.

    `rows` is how many rows those stand for, if they have a `count`.
    """
    table = inputs.table
    if table is None:
        detail = "The features are columns of a table, and none was sent. Send one as `table`."
        raise bad_option("table", detail, "missing_table")
    named = _resolved(table, names, "features")
    left_out = set(_resolved(table, exclude, "exclude"))
    as_categories = set(_resolved(table, categorical, "categorical"))
    features: dict[str, Feature] = {}
    nested: list[str] = []
    for name in dict.fromkeys(named or inputs.unused_columns()):
        if name in left_out:
            continue
        try:
            column = table.column(name, "features")
            features[name] = column.labels() if name in as_categories else _feature(column)
        except InputError as error:
            if named or name in as_categories or error.code != "unsupported_type":
                raise
            nested.append(name)
    if nested:
        message = f"Left out, as they hold lists, objects or bytes: {listing(nested)}."
        inputs.warnings.append(Notice(code="unusable_feature", message=message))
    if not named:
        unnamed = {name: each for name, each in features.items() if name not in as_categories}
        for name in _identifiers(unnamed, rows or table.rows, inputs.warnings):
            del features[name]
    return features


def _feature(column: Column) -> Feature:
    feature = column.feature()
    # A column of a row-major matrix is scattered through memory, and a tree reads it often.
    return feature if isinstance(feature, Labels) else np.ascontiguousarray(feature)


def _resolved(table: Table, names: Sequence[str], field: str) -> list[str]:
    # `column` is there for its refusal of a name that is not found.
    return [table.find(name) or table.column(name, field).name or name for name in names]


def _identifiers(features: dict[str, Feature], rows: int, warnings: list[Notice]) -> list[str]:
    """The text columns that name their rows: a split on one is perfect, and tells nothing."""
    distinct = {
        name: np.count_nonzero(np.bincount(each.codes[each.codes != MISSING]))
        for name, each in features.items()
        if isinstance(each, Labels)
    }
    found = [name for name, values in distinct.items() if values > max(_FEW_VALUES, rows / 2)]
    if found:
        message = (
            f"Left out, as text with so many values that it looks like an ID: {listing(found)}. "
            "To use such a column, name it in features."
        )
        warnings.append(Notice(code="id_like_feature", message=message))
    few = _FEWEST_TELLING_ROWS <= rows <= _FEW_VALUES
    if few and (suspects := [name for name, values in distinct.items() if values == rows]):
        message = (
            f"A different value in every row splits any target perfectly: {listing(suspects)}. "
            "If that is a name or an ID, exclude it."
        )
        warnings.append(Notice(code="unique_feature", message=message))
    return found
