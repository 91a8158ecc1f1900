"""What is to be scored, whether it comes from rows or from merged summaries."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, Self, TypeVar

from scorecards.contract.labels import Label
from scorecards.contract.results.scorecard import Task
from scorecards.scoring.classes import Classes
from scorecards.scoring.predictions import Rows
from scorecards.statistics.evidence import Evidence

DEFAULT_THRESHOLD = 0.5

KeyT = TypeVar("KeyT")
Where = tuple[tuple[str, Label | None], ...]
"""A segment: each of its columns, with the value there."""


@dataclass(frozen=True, kw_only=True)
class Setup:
    """The options that decide what the statistics mean. Summaries merge only if theirs agree."""

    job: Literal["regression", "classification"]
    inputs: tuple[str, ...]
    """Which of `predicted`, `score` and `probabilities` the model has."""
    weighted: bool = False
    labels: tuple[Label, ...] = ()
    probability_labels: tuple[Label, ...] = ()
    positive_label: Label | None = None
    threshold: float | None = None
    beta: float | None = None
    top_k: int | None = None
    cost_fp: float | None = None
    cost_fn: float | None = None
    by: tuple[tuple[str, ...], ...] = ()
    window: str | None = None

    @property
    def metric_options(self) -> dict[str, float]:
        given = {name: getattr(self, name) for name in ("beta", "top_k", "cost_fp", "cost_fn")}
        return {name: value for name, value in given.items() if value is not None}

    @property
    def needs_positive(self) -> bool:
        return "score" in self.inputs or len(self.probability_labels) == 2


@dataclass(frozen=True)
class Sample:
    """Some rows: their statistics, and the rows themselves unless they came in a summary."""

    evidence: Evidence
    dropped: dict[str, int] = field(default_factory=dict)
    rows: Rows | None = None


@dataclass(frozen=True)
class Group(Generic[KeyT]):
    """The whole, a segment or a window. It loads late, so that only one is in memory at a time."""

    key: KeyT
    length: int
    """The rows that it holds in memory, whatever their `count`."""
    load: Callable[[Collection[str]], Sample]
    """Takes the names of the statistics needed."""

    @classmethod
    def of_rows(
        cls, key: KeyT, length: int, rows: Callable[[], Rows], dropped: dict[str, int]
    ) -> Self:
        def load(needs: Collection[str]) -> Sample:
            if not length:
                return Sample(Evidence(), dropped)
            own = rows()
            return Sample(own.model.evidence(own.weights, needs), dropped, own)

        return cls(key, length, load)

    @classmethod
    def of_sample(cls, key: KeyT, sample: Sample) -> Self:
        return cls(key, 0, lambda needs: sample)


@dataclass(frozen=True, kw_only=True)
class Study:
    setup: Setup
    classes: Classes | None = None
    are_probabilities: bool = False
    """Whether every score of the model is in [0, 1]."""
    baseline_inputs: tuple[str, ...] = ()
    columns: dict[str, str] = field(default_factory=dict)
    whole: Group[None]
    segments: list[Group[Where]] = field(default_factory=list)
    windows: list[Group[int]] = field(default_factory=list)
    """Keyed by their number since 1970, with none skipped."""

    @property
    def groups(self) -> list[Group[Any]]:
        return [*self.segments, *self.windows]

    @property
    def task(self) -> Task:
        if self.classes is None:
            return "regression"
        return "multiclass" if self.classes.positive is None else "binary"

    @property
    def threshold(self) -> float | None:
        """The one that made the model's labels, if they came from its scores."""
        if self.task != "binary" or "predicted" in self.setup.inputs:
            return None
        return threshold_for(self.setup.threshold, self.are_probabilities)


def threshold_for(given: float | None, are_probabilities: bool) -> float | None:
    return DEFAULT_THRESHOLD if given is None and are_probabilities else given
