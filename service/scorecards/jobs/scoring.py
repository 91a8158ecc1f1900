"""What regression and classification share: from their typed columns to the whole answer."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from scorecards.contract.columns import Feature, Times
from scorecards.contract.errors import MOST_NAMES_SHOWN, bad_option, listing
from scorecards.contract.limits import Limits
from scorecards.contract.requests.scorecard import ScorecardRequest
from scorecards.contract.results.base import Notice
from scorecards.contract.results.scorecard import Scorecard, WeakSpot
from scorecards.jobs.planning import make_plan
from scorecards.scoring.predictions import Classified, Rows
from scorecards.scoring.scorecard import build_scorecard
from scorecards.scoring.study import Group, Setup, Study
from scorecards.scoring.weak_spots import FEWEST_ROWS_TO_SEARCH, find_weak_spots
from scorecards.summaries.stored import store_summary
from scorecards.summaries.summary import Summary, cannot_summarise
from scorecards.tables import Column
from scorecards.tasks.features import read_features
from scorecards.tasks.grouping import read_by, read_timeline
from scorecards.tasks.inputs import Inputs, Selection, no_rows_left

# The square of a lighter one underflows, which would make its row look certain.
_LEAST_WEIGHT = 1e-150


def refuse_what_needs_rows(request: ScorecardRequest) -> None:
    """For a request that is to end in a summary."""
    for option in (f"baseline_{each}" for each in request.prediction_options):
        if option in request.model_fields_set:
            raise cannot_summarise(option)
    if request.resamples:
        raise cannot_summarise("resamples")
    for section in ("rows", "weak_spots"):
        if section in request.include:
            raise cannot_summarise(f"include={section}")


class RequestReader:
    """Reads the options that every scorecard has, and makes a study of a job's rows."""

    def __init__(self, request: ScorecardRequest, limits: Limits) -> None:
        self.request = request
        self.for_summary = "summary" in request.include
        if self.for_summary:
            refuse_what_needs_rows(request)
        if request.features and "weak_spots" not in request.include:
            raise bad_option("features", "features are for weak spots: add include=weak_spots.")
        self.inputs = Inputs(request, limits, _LEAST_WEIGHT)
        self._timeline = read_timeline(request, self.inputs)
        self._by = read_by(request, self.inputs)

    def predictions(self) -> dict[str, Any]:
        """The model's options that were given; if none, those that the table has a column for."""
        options, table = self.request.prediction_options, self.inputs.table
        given = {name: v for name in options if (v := getattr(self.request, name)) is not None}
        by_default = [n for n in options if n != "probabilities" and table and table.find(n)]
        if not (given or by_default):
            columns = (
                f" The columns are: {listing(table.names, MOST_NAMES_SHOWN)}." if table else ""
            )
            detail = f"There are no predictions to score: give {' or '.join(options)}.{columns}"
            raise bad_option("predicted", detail, "missing_predictions")
        return given or {name: name for name in by_default}

    def baseline(self) -> dict[str, Any]:
        options = self.request.prediction_options
        given = {name: getattr(self.request, f"baseline_{name}") for name in options}
        return {name: value for name, value in given.items() if value is not None}

    def select(self, needed: Iterable[tuple[Column, Feature | Times]]) -> Selection:
        timeline = self._timeline
        of_time = [(timeline.column, timeline.times)] if timeline else []
        selection = self.inputs.select([*needed, *of_time])
        # A window or a shard may have no labels yet, and still be part of a larger whole.
        if not (selection.weights.size or timeline or self.for_summary):
            raise no_rows_left(selection)
        return selection

    def observed(self, setup: Setup, rows: Rows, selection: Selection, **rest: Any) -> "Observed":
        timeline, limits = self._timeline, self.inputs.limits
        study = Study(
            setup=replace(
                setup,
                weighted=self.request.weight is not None,
                by=tuple(self._by.crosses),
                window=str(timeline.period) if timeline else None,
            ),
            baseline_inputs=tuple(self.baseline()),
            columns=self.inputs.columns,
            whole=Group.of_rows(None, rows.weights.size, lambda: rows, selection.dropped()),
            segments=self._by.segments(rows, selection, limits, for_summary=self.for_summary),
            windows=timeline.windows(rows, selection, limits) if timeline else [],
            **rest,
        )
        return Observed(self.request, self.inputs, selection, rows, study)


@dataclass(frozen=True)
class Observed:
    """A request whose rows have been read."""

    request: ScorecardRequest
    inputs: Inputs
    selection: Selection
    rows: Rows
    study: Study

    def scorecard(self) -> Scorecard:
        request = self.request
        plan = make_plan(request, self.study, self.inputs.limits, request.resamples)
        weak_spots = self._weak_spots() if "weak_spots" in request.include else None
        card = build_scorecard(self.study, plan)
        return replace(
            card,
            weak_spots=weak_spots,
            summary=store_summary(Summary.of(self.study)) if "summary" in request.include else None,
            warnings=[*self.inputs.warnings, *card.warnings],
        )

    def _weak_spots(self) -> list[WeakSpot]:
        request, rows = self.request, self.rows
        self.inputs.require_table("include=weak_spots")
        models = rows.model, rows.baseline
        if any(isinstance(each, Classified) and each.predicted is None for each in models):
            detail = "Weak spots are about wrong labels, so scores outside [0, 1] need a threshold."
            raise bad_option("threshold", detail)
        features = read_features(
            self.inputs,
            request.features,
            categorical=request.categorical,
            rows=rows.weights.rows,
            kept=self.selection.kept,
        )
        if not features or rows.weights.rows < FEWEST_ROWS_TO_SEARCH:
            message = (
                "No search was made for weak spots: it takes a column besides the truth and the "
                f"predictions, and {FEWEST_ROWS_TO_SEARCH} rows."
            )
            self.inputs.warnings.append(Notice(code="no_weak_spot_search", message=message))
            return []
        loss = rows.model.row_losses()
        if rows.baseline is not None:
            loss -= rows.baseline.row_losses()
        return find_weak_spots(
            {name: self.selection.take(values) for name, values in features.items()},
            loss,
            rows.weights,
            confidence=request.confidence,
            seed=request.seed,
            against_baseline=rows.baseline is not None,
            limits=self.inputs.limits,
        )
