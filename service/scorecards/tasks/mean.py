"""Reads any value per row."""

from collections.abc import Mapping

import numpy as np

from scorecards.contract.columns import Floats
from scorecards.contract.labels import spelled
from scorecards.contract.limits import Limits
from scorecards.contract.requests.scorecard import MeanRequest
from scorecards.contract.results.scorecard import Direction
from scorecards.scoring.task import BASELINE, MODEL, Setup, Task
from scorecards.statistics.dataset import Dataset
from scorecards.statistics.measurements import Measured, ZeroOrOne
from scorecards.tables import Column
from scorecards.tasks.reader import Reader, Reading
from scorecards.tasks.regression import bounded_numbers

_WORDS = {"true": 1, "false": 0, "yes": 1, "no": 0, "pass": 1, "fail": 0}


def read(request: MeanRequest, limits: Limits) -> Reading:
    reader = Reader(request, limits)
    columns = {MODEL: reader.inputs.column("value", request.value)}
    if request.baseline_value is not None:
        columns[BASELINE] = reader.inputs.column("baseline_value", request.baseline_value)
    return read_models(reader, columns, request.better)


def read_models(reader: Reader, columns: Mapping[str, Column], better: Direction) -> Reading:
    needed = [(column, _values(column)) for column in columns.values()]
    selection = reader.select(needed)
    kept = [selection.take(values) for _, values in needed]
    zero_or_one = all(((values == 0) | (values == 1)).all() for values in kept)
    kind = ZeroOrOne.of if zero_or_one else Measured
    models = {name: kind(x, better == "higher") for name, x in zip(columns, kept, strict=True)}
    task = Task(setup=Setup(job="mean", inputs=("value",), better=better), zero_or_one=zero_or_one)
    data = Dataset.of(np.ones(selection.weights.size, np.int8), models, selection.weights)
    return reader.reading(task, data, selection)


def _values(column: Column) -> Floats:
    if column.holds_categories():
        labels = column.labels()
        numbers = [_WORDS.get(spelled(label).lower()) for label in labels.values]
        if None not in numbers:
            # The code of a missing value is −1.
            return np.array([*numbers, np.nan])[labels.codes]
    return bounded_numbers(column)
