"""Predicted numbers → scorecard."""

from dataclasses import replace

import numpy as np

from scorecards.contract.columns import Floats
from scorecards.contract.limits import Limits
from scorecards.contract.requests.scorecard import RegressionRequest
from scorecards.contract.results.scorecard import RowErrors, Scorecard
from scorecards.jobs.scoring import Observed, RequestReader
from scorecards.scoring.predictions import Numbers, Rows
from scorecards.scoring.study import Setup
from scorecards.statistics.arithmetic import dot
from scorecards.tables import Column

# Sums and differences of values up to this size still fit a float.
_LARGEST_VALUE = 1e300


def run(request: RegressionRequest, limits: Limits) -> Scorecard:
    observed = observe(request, limits)
    card = observed.scorecard()
    return replace(card, row_errors=_row_errors(observed)) if "rows" in request.include else card


def observe(request: RegressionRequest, limits: Limits) -> Observed:
    reader = RequestReader(request, limits)
    given = {"actual": request.actual, **reader.predictions()}
    given |= {f"baseline_{option}": value for option, value in reader.baseline().items()}
    columns = [reader.inputs.column(field, value) for field, value in given.items()]
    needed = [(column, _numbers(column)) for column in columns]
    selection = reader.select(needed)
    actual, predicted, *baseline = (selection.take(values) for _, values in needed)
    rows = Rows(
        Numbers(actual, predicted),
        Numbers(actual, baseline[0]) if baseline else None,
        selection.weights,
    )
    return reader.observed(Setup(job="regression", inputs=("predicted",)), rows, selection)


def _numbers(column: Column) -> Floats:
    values = column.numbers()
    with np.errstate(over="ignore"):
        # One quick pass clears nearly every column, as the square of such a value overflows.
        if not np.isfinite(dot(values, values)):
            too_large = np.abs(values) > _LARGEST_VALUE
            column.refuse_any(too_large, "too_large", "is past ±1e300", "Use larger units.")
    return values


def _row_errors(observed: Observed) -> RowErrors:
    model, selection = observed.rows.model, observed.selection
    assert isinstance(model, Numbers)
    errors = np.full(selection.sent, np.nan)
    errors[selection.kept] = model.actual - model.predicted
    with np.errstate(over="ignore"):
        squares = errors * errors
    return RowErrors(
        error=_or_null(errors),
        squared_error=_or_null(squares),
        absolute_error=_or_null(abs(errors)),
    )


def _or_null(values: Floats) -> list[float | None]:
    listed: list[float | None] = values.tolist()
    for row in np.flatnonzero(~np.isfinite(values)):
        listed[row] = None
    return listed
