"""A summary as callers keep it: format 1. What comes back is checked as untrusted input."""

import math
from dataclasses import asdict
from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationError

from scorecards.contract.errors import Fault, InputError, shorten
from scorecards.contract.labels import Label, canonical, ordered, spelled
from scorecards.scoring.plan import MERGEABLE_STATISTICS
from scorecards.scoring.study import Sample, Setup, Where
from scorecards.scoring.windows import Period
from scorecards.statistics.evidence import Evidence
from scorecards.statistics.ranking import Ranking
from scorecards.summaries.stored_statistics import (
    Stored,
    StoredCalibration,
    StoredConfusion,
    StoredErrors,
    StoredHistogram,
    StoredLosses,
    StoredResiduals,
    ensure,
)
from scorecards.summaries.summary import Summary, decide_classes

FORMAT = 1
# No timestamp is further from 1970 than this many seconds, or months.
_LAST_INSTANT = 10**13

Count = Annotated[int, Field(ge=0, lt=2**53)]
Text = Annotated[str, Field(max_length=2**20)]
Spelled = Annotated[list[Text], Field(fail_fast=True)]
"""Labels as text, so that no JSON reader rounds a long whole number."""


def _spell(labels: tuple[Label, ...]) -> list[str]:
    return [spelled(label) for label in labels]


def _read(labels: list[str]) -> tuple[Label, ...]:
    read = tuple(map(canonical, labels))
    ensure(len(set(read)) == len(read), "a label is listed twice")
    return read


class _Terms(Stored):
    """A `Setup`, which the format calls `terms`."""

    job: Literal["regression", "classification"]
    inputs: list[Literal["predicted", "score", "probabilities"]] = Field(min_length=1, max_length=2)
    weighted: bool
    labels: Spelled
    probability_labels: Spelled
    positive_label: Text | None = None
    threshold: float | None = None
    beta: Annotated[float, Field(gt=0, le=1e6)] | None = None
    top_k: Annotated[Count, Field(gt=0)] | None = None
    cost_fp: Annotated[float, Field(ge=0, le=1e100)] | None = None
    cost_fn: Annotated[float, Field(ge=0, le=1e100)] | None = None
    by: list[Annotated[Spelled, Field(min_length=1)]] = Field(fail_fast=True, max_length=100)
    window: Text | None = None

    @classmethod
    def of(cls, setup: Setup) -> Self:
        positive = setup.positive_label
        written: dict[str, Any] = {
            "inputs": list(setup.inputs),
            "labels": _spell(setup.labels),
            "probability_labels": _spell(setup.probability_labels),
            "positive_label": None if positive is None else spelled(positive),
            "by": [list(names) for names in setup.by],
        }
        return cls(**asdict(setup) | written)

    def load(self) -> Setup:
        ensure(
            self.job == "classification" or self.inputs == ["predicted"],
            "a regression has only predicted",
        )
        ensure(
            ("probabilities" in self.inputs) == bool(self.probability_labels[1:]),
            "probabilities need their labels",
        )
        read: dict[str, Any] = {
            "inputs": tuple(self.inputs),
            "labels": _read(self.labels),
            "probability_labels": _read(self.probability_labels),
            "positive_label": self.positive_label and canonical(self.positive_label),
            "by": tuple(map(tuple, self.by)),
            "window": None if self.window is None else str(Period.parse(self.window)),
        }
        return Setup(**dict(self) | read)


class _Sample(Stored):
    rows: Count
    dropped: dict[Text, Count]
    residuals: StoredResiduals | None = None
    absolute_errors: StoredErrors | None = None
    confusion: StoredConfusion | None = None
    top_k: StoredConfusion | None = None
    losses: StoredLosses | None = None
    calibration: StoredCalibration | None = None
    rankings: Annotated[list[StoredHistogram], Field(fail_fast=True)] | None = None

    @classmethod
    def of(cls, sample: Sample, **key: Any) -> Self:
        own = sample.evidence
        return cls(
            rows=own.rows,
            dropped=sample.dropped,
            residuals=StoredResiduals.of(own.residuals) if own.residuals else None,
            absolute_errors=StoredErrors.of(own.absolute_errors) if own.absolute_errors else None,
            confusion=StoredConfusion.of(own.confusion) if own.confusion else None,
            top_k=StoredConfusion.of(own.top_k) if own.top_k else None,
            losses=StoredLosses.of(own.losses) if own.losses else None,
            calibration=StoredCalibration.of(own.calibration) if own.calibration else None,
            rankings=[StoredHistogram.of(r.histogram) for r in own.rankings or ()] or None,
            **key,
        )

    def load(self, expected: "_Expected") -> Sample:
        present = {name for name in MERGEABLE_STATISTICS if getattr(self, name) is not None}
        ensure(
            present == (expected.statistics if self.rows else set()),
            "its statistics are not those that its options call for",
        )
        ensure(
            self.rankings is None or len(self.rankings) == expected.rankings,
            "a class has no ranking",
        )
        weighted = expected.weighted
        histograms = [each.load(2, weighted) for each in self.rankings or ()]
        evidence = Evidence(
            self.rows,
            residuals=self.residuals.load(weighted) if self.residuals else None,
            absolute_errors=self.absolute_errors.load(weighted) if self.absolute_errors else None,
            confusion=self.confusion.load(expected.classes, weighted) if self.confusion else None,
            top_k=self.top_k.load(2, weighted) if self.top_k else None,
            losses=self.losses.load(weighted) if self.losses else None,
            calibration=self.calibration.load() if self.calibration else None,
            rankings=tuple(map(Ranking.from_histogram, histograms)) or None,
        )
        totals = evidence.totals() + ([] if weighted else [self.rows])
        ensure(
            all(math.isclose(total, totals[0], rel_tol=1e-6) for total in totals),
            "its statistics disagree on the number of rows",
        )
        return Sample(evidence, self.dropped)


class _Expected:
    """What every sample of a summary must hold."""

    def __init__(self, setup: Setup, labels: tuple[Label, ...], are_probabilities: bool) -> None:
        classes, scored = decide_classes(setup, labels), setup.inputs != ("predicted",)
        multiclass = classes is not None and classes.positive is None
        named = set(setup.labels or setup.probability_labels or labels)
        ensure(
            named >= set(labels) >= set(setup.probability_labels), "its lists of labels disagree"
        )
        self.weighted = setup.weighted
        self.classes = classes.count if classes else 0
        self.rankings = self.classes if multiclass else 1
        labelled = "predicted" in setup.inputs or are_probabilities or setup.threshold is not None
        holds = {
            "residuals": not classes,
            "absolute_errors": not classes,
            "confusion": classes and labelled,
            "top_k": multiclass and scored and setup.top_k,
            "losses": scored and are_probabilities,
            "calibration": scored and are_probabilities,
            "rankings": scored,
        }
        self.statistics = {name for name, held in holds.items() if held}


class _Segment(_Sample):
    where: dict[Text, Text | None]


class _Window(_Sample):
    number: int


class _Summary(Stored):
    format: Annotated[int, Field(ge=FORMAT, le=FORMAT)]
    terms: _Terms
    labels: Spelled
    are_probabilities: bool
    columns: dict[Text, Text]
    whole: _Sample
    segments: list[_Segment] = Field(fail_fast=True)
    windows: list[_Window] = Field(fail_fast=True)

    def load(self) -> Summary:
        setup, labels = self.terms.load(), ordered(_read(self.labels))
        expected = _Expected(setup, labels, self.are_probabilities)
        by = {frozenset(names): names for names in setup.by}
        ensure(
            all(frozenset(each.where) in by for each in self.segments), "a segment is not of `by`"
        )
        segments = {
            _where(each, by[frozenset(each.where)]): each.load(expected) for each in self.segments
        }
        windows = {each.number: each.load(expected) for each in self.windows}
        ensure(
            len(segments) + len(windows) == len(self.segments) + len(self.windows),
            "a segment or window is listed twice",
        )
        length = Period.parse(setup.window).length if setup.window else math.inf
        ensure(all(abs(n) < _LAST_INSTANT / length for n in windows), "a window is out of time")
        rows = self.whole.rows
        ensure(
            sum(each.rows for each in self.segments) == rows * len(setup.by),
            "its segments do not add up to its rows",
        )
        ensure(
            not setup.window or sum(each.rows for each in self.windows) == rows,
            "its windows do not add up to its rows",
        )
        return Summary(
            setup=setup,
            labels=labels,
            are_probabilities=self.are_probabilities,
            columns=self.columns,
            whole=self.whole.load(expected),
            segments=segments,
            windows=windows,
        )


def _where(segment: _Segment, names: tuple[str, ...]) -> Where:
    """In the order of `by`, as a JSON store may have sorted the keys."""
    values = (segment.where[name] for name in names)
    return tuple(zip(names, (v if v is None else canonical(v) for v in values), strict=True))


def store_summary(summary: Summary) -> dict[str, Any]:
    return _Summary(
        format=FORMAT,
        terms=_Terms.of(summary.setup),
        labels=_spell(summary.labels),
        are_probabilities=summary.are_probabilities,
        columns=summary.columns,
        whole=_Sample.of(summary.whole),
        segments=[
            _Segment.of(sample, where={name: v if v is None else spelled(v) for name, v in key})
            for key, sample in summary.segments.items()
        ],
        windows=[_Window.of(sample, number=key) for key, sample in summary.windows.items()],
    ).model_dump(exclude_none=True)


def load_summary(stored: object, number: int) -> Summary:
    version = stored.get("format") if isinstance(stored, dict) else None
    if version is None:
        reason = "it has no format. Send the `summary` of a scorecard made with include=summary"
    elif version != FORMAT:
        reason = f"its format version is {shorten(version)}, and this release reads only {FORMAT}"
    else:
        try:
            return _Summary.model_validate(stored).load()
        except ValidationError as error:
            first = error.errors(include_url=False, include_input=False)[0]
            reason = f"{shorten('.'.join(map(str, first['loc'])))}: {first['msg']}"
        except ValueError as error:
            reason = str(error).rstrip(".")
        reason += ". Send it as it was returned"
    detail = f"Summary {number} cannot be read: {reason}."
    raise InputError(
        "invalid_summary", detail, [Fault(message=detail, field="summaries", row=number)]
    )
