"""The call that scores sets of labels."""

# A job's method is a signature and a docstring: `runs` supplies what it does.
# mypy: disable-error-code="empty-body"

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from scorecards import jobs
from scorecards.contract.labels import Label
from scorecards.contract.requests.scorecard import Section
from scorecards.contract.results.scorecard import Scorecard
from scorecards.python.calls.base import (
    Array,
    Column,
    Missing,
    Names,
    Probabilities,
    Runner,
    Saved,
    Table,
    Tags,
    runs,
)

LabelSets = Column | Mapping[Any, Column]


class MultilabelCalls(Runner):
    @runs(jobs.MULTILABEL)
    def multilabel(
        self,
        table: Table | None = None,
        *,
        actual: LabelSets = "actual",
        predicted: LabelSets | None = None,
        probabilities: Probabilities | None = None,
        labels: Collection[Label] = (),
        separator: str = ",",
        threshold: float | None = None,
        actual_table: Table | None = None,
        id: Names = (),
        weight: Column | None = None,
        count: Column | None = None,
        missing: Missing = "refuse",
        missing_values: Names = (),
        metrics: Names = (),
        confidence: float = 0.95,
        resamples: int = 0,
        seed: int = 0,
        baseline_predicted: LabelSets | None = None,
        baseline_probabilities: Probabilities | None = None,
        baseline_threshold: float | None = None,
        by: Names | Mapping[str, Array] = (),
        min_segment_rows: int = 30,
        time: Column | None = None,
        window: str | None = None,
        timezone: str = "UTC",
        cluster: Column | None = None,
        serial: bool = False,
        reference: Scorecard | Saved | Table | None = None,
        require: Names = (),
        include: Section | Sequence[Section] = (),
        features: Names = (),
        categorical: Names = (),
        title: str | None = None,
        tags: Tags | None = None,
    ) -> Scorecard:
        """Score a model that gives each row any number of labels, such as a tagger.

        card = scorecards.multilabel(actual=[["a", "b"], []], predicted=[["a"], ["b"]])
        card = scorecards.multilabel(actual=y, probabilities=p, labels=binarizer.classes_)
        """
