"""The calls that end in a scorecard."""

# A job's method is a signature and a docstring: `runs` supplies what it does.
# mypy: disable-error-code="empty-body"

from collections.abc import Collection, Mapping, Sequence
from typing import Literal

from scorecards import jobs
from scorecards.contract.labels import Label
from scorecards.contract.requests.scorecard import Section
from scorecards.contract.results.scorecard import Direction, Scorecard
from scorecards.python.calls.base import (
    Array,
    Column,
    Missing,
    Names,
    Probabilities,
    Quantiles,
    Runner,
    Saved,
    Table,
    Tags,
    runs,
)


class ScoringCalls(Runner):
    @runs(jobs.REGRESSION)
    def regression(
        self,
        table: Table | None = None,
        *,
        actual: Column = "actual",
        predicted: Column | None = None,
        quantiles: Quantiles | None = None,
        tweedie_power: float | None = None,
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
        baseline_predicted: Column | None = None,
        baseline_quantiles: Quantiles | None = None,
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
        weak_spot_metric: Literal["mae", "mse", "pinball", "deviance"] | None = None,
        categorical: Names = (),
        title: str | None = None,
        tags: Tags | None = None,
    ) -> Scorecard:
        """Score predicted numbers, given as arrays or as columns of a frame or file.

        card = scorecards.regression(actual=y, predicted=model.predict(x), require="rmse < 60")
        card.metrics["rmse"], card.intervals["rmse"].high, card.verdict
        """

    @runs(jobs.CLASSIFICATION)
    def classification(
        self,
        table: Table | None = None,
        *,
        actual: Column = "actual",
        predicted: Column | None = None,
        score: Column | None = None,
        score_is: Literal["positive", "predicted"] = "positive",
        probabilities: Probabilities | None = None,
        labels: Collection[Label] = (),
        positive_label: Label | None = None,
        threshold: float | None = None,
        optimize: str | None = None,
        subject_to: Names = (),
        actual_table: Table | None = None,
        id: Names = (),
        weight: Column | None = None,
        count: Column | None = None,
        missing: Missing = "refuse",
        missing_values: Names = (),
        metrics: Names = (),
        beta: float | None = None,
        top_k: int | None = None,
        cost_fp: float | None = None,
        cost_fn: float | None = None,
        confidence: float = 0.95,
        resamples: int = 0,
        seed: int = 0,
        baseline_predicted: Column | None = None,
        baseline_score: Column | None = None,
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
        weak_spot_metric: Literal["accuracy", "recall", "specificity", "log_loss"] | None = None,
        categorical: Names = (),
        title: str | None = None,
        tags: Tags | None = None,
    ) -> Scorecard:
        """Score labels, scores or probabilities, given as arrays or as columns of a frame or file.

        card = scorecards.classification(frame, actual="y", score="p", require="roc_auc.low > 0.8")
        card = scorecards.classification(
            actual=y, probabilities=model.predict_proba(x), labels=model.classes_
        )
        """

    @runs(jobs.MEAN)
    def mean(
        self,
        table: Table | None = None,
        *,
        value: Column = "value",
        baseline_value: Column | None = None,
        better: Direction = "higher",
        weight: Column | None = None,
        count: Column | None = None,
        missing: Missing = "refuse",
        missing_values: Names = (),
        metrics: Names = (),
        confidence: float = 0.95,
        resamples: int = 0,
        seed: int = 0,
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
        """Average any value per row, such as a judge's grade, with an interval.

        card = scorecards.mean(frame, value="passed", cluster="question", require="mean.low > 0.7")
        """

    @runs(jobs.MERGE)
    def merge(
        self,
        summaries: Sequence[Scorecard | Saved],
        *,
        metrics: Names = (),
        confidence: float = 0.95,
        seed: int = 0,
        min_segment_rows: int = 30,
        reference: Scorecard | Saved | Table | None = None,
        require: Names = (),
        include: Section | Sequence[Section] = (),
        title: str | None = None,
        tags: Tags | None = None,
    ) -> Scorecard:
        """Combine scorecards made with `include="summary"` into the scorecard of all their rows.

        Each is a result, its dict, its `summary`, or the path of its JSON.

        scorecards.merge([monday, "tuesday.json"], require="roc_auc >= 0.8")
        """
