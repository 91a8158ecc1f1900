"""A result's main table, as a frame and as CSV."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import polars as pl

from scorecards.contract.errors import bad_option, listing
from scorecards.contract.labels import Label, spelled
from scorecards.contract.results.base import Result
from scorecards.contract.results.trees import Predictions

Columns = dict[str, Sequence[Label | None]]

# A spreadsheet runs a cell that starts so, unless it is a plain number.
_FORMULA = r"^(\s*[-+=@＝＋－＠]|[\t\r])"  # noqa: RUF001
_NUMBER = r"^\s*[-+]?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$"


def _predictions(result: Predictions) -> Columns:
    own: Columns = {
        "prediction": result.predictions,
        **{f"p_{name}": shares for name, shares in (result.probabilities or {}).items()},
        "leaf_id": result.leaf_ids,
    }
    kept = result.kept or {}
    if clashes := [name for name in kept if name in own]:
        detail = f"The table of predictions has its own {listing(clashes)}. Rename what you keep."
        raise bad_option("keep", detail)
    return {**kept, **own}


_TABLES: dict[type[Result], Callable[[Any], Columns]] = {Predictions: _predictions}


def frame(result: Result) -> pl.DataFrame:
    """With all text as it is."""
    columns = _TABLES[type(result)](result)
    return pl.DataFrame({name: _series(values) for name, values in columns.items()})


def document(result: Result) -> str:
    """Text that a spreadsheet would take for a formula gets a leading apostrophe."""
    table = frame(result)
    # The header is a row of its own, as two names may be the same once they are made inert.
    header = pl.DataFrame([table.columns], orient="row")
    return "".join(
        pl.DataFrame(_inert(part.iter_columns())).write_csv(include_header=False)
        for part in (header, table)
    )


def _series(values: Sequence[Label | None]) -> pl.Series:
    """Labels of mixed types, and whole numbers past 64 bits, become text."""
    kinds = set(map(type, values)) - {type(None)}
    is_long = kinds == {int} and max(abs(int(each or 0)) for each in values) >= 2**63
    if len(kinds) > 1 or is_long:
        return pl.Series([None if each is None else spelled(each) for each in values])
    return pl.Series(values)


def _inert(columns: Iterable[pl.Series]) -> list[pl.Series]:
    return [
        column.zip_with(~column.str.contains(_FORMULA) | column.str.contains(_NUMBER), "'" + column)
        if column.dtype == pl.String
        else column
        for column in columns
    ]
