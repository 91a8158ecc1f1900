"""The jobs as Python calls. The keywords are spelled out once, for every door that Python has."""

# A job's method is a signature and a docstring: `_runs` supplies what it does.
# mypy: disable-error-code="empty-body"
# ruff: noqa: B027

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import wraps
from os import PathLike
from typing import Any, Literal, Protocol, TypeVar, cast

from scorecards import jobs
from scorecards.files import with_files_read
from scorecards.jobs import Job, RequestT, ResultT
from scorecards.labels import Label
from scorecards.results.catalogue import Catalogue
from scorecards.results.drift import Drift, Profile, Profiled
from scorecards.results.scorecard import Scorecard
from scorecards.results.trees import (
    Branching,
    CriterionName,
    GrownTree,
    Predictions,
    Splits,
    Tree,
    TreeTask,
)
from scorecards.schemas.scorecard import Section


class Array(Protocol):
    """A list, a numpy array, or a frame or series of pandas, polars or pyarrow."""

    def __len__(self) -> int: ...


Path = str | PathLike[str]
Table = Path | Array
Column = str | Array
Probabilities = str | Mapping[Any, Column] | Array
Names = str | Collection[str]
Saved = Path | Mapping[str, Any]
Missing = Literal["refuse", "drop"]
MethodT = TypeVar("MethodT", bound=Callable[..., Any])


def _runs(job: Job[Any, Any]) -> Callable[[MethodT], MethodT]:
    """Send a method's arguments to `job`, whose request judges them, unknown names included."""

    def implement(method: MethodT) -> MethodT:
        _, first, *keywords = inspect.signature(method).parameters

        @wraps(method)
        def call(self: "Calls", /, *values: object, **options: object) -> object:
            if len(values) > 1 and job is jobs.MERGE:
                raise TypeError("merge() takes its summaries in one list")
            if len(values) > 1:
                raise TypeError(
                    f"{job.name}() takes only {first} by position. "
                    f"Name the others, as in {keywords[0]}=…"
                )
            if values and first in options:
                raise TypeError(f"{job.name}() got {first} both by position and by name")
            if values:
                options[first] = values[0]
            return self._run(job, with_files_read(job, options))

        fields = job.request.model_fields
        listed = [
            f"{name}: {fields[name].description}" for name in (first, *keywords) if name != "table"
        ]
        call.__doc__ = "\n".join([inspect.getdoc(method) or "", "", *listed])
        return cast(MethodT, call)

    return implement


class Calls(ABC):
    """Every job, wherever it runs.

    A table is a pandas, polars or pyarrow table, a dict of columns, a list of records, or the path
    of a CSV, JSON, Parquet or Arrow file. A column is an array, or the name of one in the table.
    """

    @abstractmethod
    def _run(self, job: Job[RequestT, ResultT], options: dict[str, Any]) -> ResultT:
        """Do a job. `options` holds only what the caller gave, not yet validated."""

    @_runs(jobs.REGRESSION)
    def regression(
        self,
        table: Table | None = None,
        *,
        actual: Column = "actual",
        predicted: Column | None = None,
        weight: Column | None = None,
        count: Column | None = None,
        missing: Missing = "refuse",
        missing_values: Names = (),
        metrics: Names = (),
        confidence: float = 0.95,
        resamples: int = 0,
        seed: int = 0,
        baseline_predicted: Column | None = None,
        by: Names = (),
        min_segment_rows: int = 30,
        time: str | None = None,
        window: str | None = None,
        require: Names = (),
        include: Section | Sequence[Section] = (),
        features: Names = (),
        categorical: Names = (),
    ) -> Scorecard:
        """Score predicted numbers, given as arrays or as columns of a frame or file.

        card = scorecards.regression(actual=y, predicted=model.predict(x), require="rmse < 60")
        card.metrics["rmse"], card.intervals["rmse"].high, card.verdict
        """

    @_runs(jobs.CLASSIFICATION)
    def classification(
        self,
        table: Table | None = None,
        *,
        actual: Column = "actual",
        predicted: Column | None = None,
        score: Column | None = None,
        probabilities: Probabilities | None = None,
        labels: Collection[Label] = (),
        positive_label: Label | None = None,
        threshold: float | None = None,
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
        by: Names = (),
        min_segment_rows: int = 30,
        time: str | None = None,
        window: str | None = None,
        require: Names = (),
        include: Section | Sequence[Section] = (),
        features: Names = (),
        categorical: Names = (),
    ) -> Scorecard:
        """Score labels, scores or probabilities, given as arrays or as columns of a frame or file.

        card = scorecards.classification(frame, actual="y", score="p", require="roc_auc.low > 0.8")
        card = scorecards.classification(
            actual=y, probabilities=model.predict_proba(x), labels=model.classes_
        )
        """

    @_runs(jobs.SPLITS)
    def splits(
        self,
        table: Table | None = None,
        *,
        target: Column = "target",
        features: Names = (),
        exclude: Names = (),
        categorical: Names = (),
        task: TreeTask | None = None,
        criterion: CriterionName | None = None,
        branching: Branching = "multiway",
        positive_label: Label | None = None,
        weight: Column | None = None,
        count: Column | None = None,
        missing: Missing = "refuse",
        missing_values: Names = (),
    ) -> Splits:
        """Rank the columns of a frame or file by how well each one's best split explains `target`.

        scorecards.splits("weather.csv", target="play", criterion="entropy").best
        """

    @_runs(jobs.TREE)
    def tree(
        self,
        table: Table | None = None,
        *,
        target: Column = "target",
        features: Names = (),
        exclude: Names = (),
        categorical: Names = (),
        task: TreeTask | None = None,
        criterion: CriterionName | None = None,
        branching: Branching = "multiway",
        positive_label: Label | None = None,
        max_depth: int = 6,
        min_samples_split: int = 2,
        min_samples_leaf: int = 1,
        min_gain: float = 0.0,
        ccp_alpha: float | Literal["cv"] = 0.0,
        folds: int | None = None,
        seed: int = 0,
        weight: Column | None = None,
        count: Column | None = None,
        missing: Missing = "refuse",
        missing_values: Names = (),
    ) -> GrownTree:
        """Grow a decision tree on a frame or file.

        scorecards.tree(frame, target="churned", max_depth=3, folds=5).rules
        """

    @_runs(jobs.PREDICT)
    def predict(
        self,
        table: Table | None = None,
        *,
        tree: GrownTree | Tree | Saved,
        missing_values: Names = (),
    ) -> Predictions:
        """Apply a tree to a frame or file. `tree` is a result, its dict, or the path of its JSON.

        scorecards.predict(new_rows, tree=grown).predictions
        """

    @_runs(jobs.MERGE)
    def merge(
        self,
        summaries: Sequence[Scorecard | Saved],
        *,
        metrics: Names = (),
        confidence: float = 0.95,
        seed: int = 0,
        min_segment_rows: int = 30,
        require: Names = (),
        include: Section | Sequence[Section] = (),
    ) -> Scorecard:
        """Combine scorecards made with `include="summary"` into the scorecard of all their rows.

        Each is a result, its dict, its `summary`, or the path of its JSON.

        scorecards.merge([monday, "tuesday.json"], require="roc_auc >= 0.8")
        """

    @_runs(jobs.PROFILE)
    def profile(
        self,
        table: Table | None = None,
        *,
        features: Names = (),
        exclude: Names = (),
        categorical: Names = (),
        missing_values: Names = (),
    ) -> Profiled:
        """Reduce a frame or file to bins and counts, for `drift` to test later tables against.

        reference = scorecards.profile(training_rows, exclude="churned")
        """

    @_runs(jobs.DRIFT)
    def drift(
        self,
        table: Table | None = None,
        *,
        reference: Profiled | Profile | Saved | Table,
        features: Names = (),
        exclude: Names = (),
        categorical: Names = (),
        min_psi: float = 0.1,
        confidence: float = 0.95,
        missing_values: Names = (),
    ) -> Drift:
        """Test whether a frame or file has moved away from a profile, or from another table.

        scorecards.drift(todays_rows, reference="profile.json").drifted
        """

    def catalogue(self) -> Catalogue:
        """Every metric and split criterion: its meaning, formula, range, and better direction."""
        from scorecards.jobs.catalogue import catalogue

        return catalogue()


class InProcess(Calls):
    """The jobs, run in this process with no limit on size."""

    def _run(self, job: Job[RequestT, ResultT], options: dict[str, Any]) -> ResultT:
        return job.run(job.request.parse(options))


_here = InProcess()
regression = _here.regression
classification = _here.classification
splits = _here.splits
tree = _here.tree
predict = _here.predict
merge = _here.merge
profile = _here.profile
drift = _here.drift
catalogue = _here.catalogue
