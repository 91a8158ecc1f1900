"""Reads the columns of a regression."""

import numpy as np

from scorecards.contract.columns import Floats
from scorecards.contract.limits import Limits
from scorecards.contract.requests.scorecard import RegressionRequest
from scorecards.scoring.task import BASELINE, MODEL, Setup, Task
from scorecards.statistics.arithmetic import dot
from scorecards.statistics.dataset import Dataset
from scorecards.statistics.models import Regressor
from scorecards.tables import Column
from scorecards.tasks.reader import Reader, Reading

# Sums and differences of values up to this size still fit a float.
_LARGEST_VALUE = 1e300


def read(request: RegressionRequest, limits: Limits) -> Reading:
    reader = Reader(request, limits)
    given = {"actual": request.actual, **reader.predictions()}
    given |= {f"baseline_{option}": value for option, value in reader.baseline().items()}
    actual, *columns = (reader.inputs.column(field, value) for field, value in given.items())
    return read_models(reader, actual, dict(zip((MODEL, BASELINE), columns, strict=False)))


def read_models(reader: Reader, truth: Column, columns: dict[str, Column]) -> Reading:
    needed = [(column, bounded_numbers(column)) for column in (truth, *columns.values())]
    selection = reader.select(needed)
    actual, *predicted = (selection.take(values) for _, values in needed)
    models = dict(zip(columns, map(Regressor, predicted), strict=True))
    task = Task(setup=Setup(job="regression", inputs=("predicted",)))
    return reader.reading(task, Dataset.of(actual, models, selection.weights), selection)


def bounded_numbers(column: Column) -> Floats:
    values = column.numbers()
    with np.errstate(over="ignore"):
        # One quick pass clears nearly every column, as the square of such a value overflows.
        if not np.isfinite(dot(values, values)):
            too_large = np.abs(values) > _LARGEST_VALUE
            column.refuse_any(too_large, "too_large", "is past ±1e300", "Use larger units.")
    return values
