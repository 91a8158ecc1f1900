"""Table + reference → drift."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from scorecards.contract.columns import Feature, Index
from scorecards.contract.errors import listing, shorten
from scorecards.contract.limits import Limits
from scorecards.contract.requests.base import WeightedRequest
from scorecards.contract.requests.drift import DriftRequest
from scorecards.contract.results.base import Notice
from scorecards.contract.results.drift import (
    ColumnDrift,
    ColumnProfile,
    Drift,
    DriftWindow,
    Profile,
)
from scorecards.contract.zones import UTC
from scorecards.jobs.drift_reference import read_reference, shared_period
from scorecards.jobs.profile import enforce_categories, enforce_window_bins, short_reference
from scorecards.scoring.extents import least_covered
from scorecards.shift.binning import FEWEST_WINDOW_ROWS, Tallied, tally
from scorecards.shift.breakage import respellings
from scorecards.shift.chance import DRAWS, draws_for
from scorecards.shift.comparison import FEWEST_WINDOWS, Comparison, whole_windows
from scorecards.shift.edges import NUMBER_BINS
from scorecards.tables import Column, Table
from scorecards.tasks.features import read_table
from scorecards.tasks.inputs import Inputs
from scorecards.tasks.later_rows import find_columns, read_categories
from scorecards.tasks.watched import WindowRows, read_time

_FEW_ROWS = 50
"""Under this, a tenth of the rows is too few for the chi-square test, and bins are pooled."""
_LEAST_COVERED = 0.1
_HIGHEST_USEFUL_FLOOR = 2
"""Drift takes some three times the floor, and a PSI of 6 puts all the rows in one bin of ten."""


def run(request: DriftRequest, limits: Limits) -> Drift:
    stored, period = request.stored, shared_period(request)
    table = read_table(request, limits, missing_values=stored.missing_values if stored else None)
    timed = read_time(Inputs(WeightedRequest(table=table), limits), request.time, period)
    windows = timed.windows(limits) if timed else []
    reference = read_reference(table, request, period, limits)
    profile = reference.profile
    windows = [_like_the_references(windows[0], profile)] if len(windows) == 1 else windows
    filled = [each for each in windows if len(each.rows)]
    tallies = _tallies(profile, table, [each.rows for each in filled] or [slice(None)], limits)
    draws = draws_for(sum(len(each.bins) for own in tallies for each in own))
    comparison = Comparison(
        profile, request.min_psi, request.confidence, draws, by_window=bool(windows)
    )
    found = list(map(comparison.columns, tallies, [each.covered for each in filled] or [1]))
    drift = Drift(
        drifted=any(column.drifted for column in found[-1]),
        rows=table.rows,
        reference_rows=profile.rows,
        min_psi=request.min_psi,
        confidence=request.confidence,
        columns=found[-1],
        warnings=[
            *reference.warnings,
            *(short_reference(profile) if windows else _unused_windows(profile)),
            *_few_rows(min(len(filled[-1].rows) if filled else table.rows, profile.rows)),
            *_respelled(profile, tallies[-1]),
        ],
    )
    if period is None:
        return drift
    in_order = iter(found)
    results = [_window(each, next(in_order) if len(each.rows) else []) for each in windows]
    is_small = results[-1].status == "too_small"
    return replace(
        drift,
        verdict="fail" if drift.drifted else "inconclusive" if is_small else "pass",
        reference_windows=len(comparison.windows),
        timezone=None if period.timezone == UTC else period.timezone,
        windows=results,
        warnings=[
            *drift.warnings,
            *_partial_latest(results, windows[-1].covered),
            *_insensitive(drift.columns),
        ],
    )


def _like_the_references(window: WindowRows, profile: Profile) -> WindowRows:
    """A lone window cannot show whether its rows come in batches, but the reference's can."""
    usual = [(profile.windows or [])[place].rows for place in whole_windows(profile)]
    if len(usual) < FEWEST_WINDOWS:
        return window
    parts = np.array([sum(each.counts) + each.missing for each in profile.columns[0].parts or ()])
    is_one_batch = (parts[1:] + parts[:-1] == profile.rows).any()
    least = 1 if is_one_batch else least_covered(len(window.rows) / float(np.median(usual)))
    return replace(window, covered=max(window.covered, float(least)))


def _tallies(
    profile: Profile, table: Table, windows: Sequence[Index], limits: Limits
) -> list[list[Tallied]]:
    """By window and column. Too many bins are refused as soon as they are seen."""
    names = [each.column for each in profile.columns]
    sent = find_columns(table, names, "reference", "Send it, or name it in exclude.")
    tallies: list[list[Tallied]] = [[] for _ in windows]
    # A test of a few bins costs as much as one of ten, so that much is known before any is counted.
    bins = len(windows) * len(names) * NUMBER_BINS if len(windows) > 1 else 0
    for reference in profile.columns:
        values = _values(reference, sent[reference.column], limits)
        for own, found in zip(tallies, tally(reference, values, windows), strict=True):
            own.append(found)
            if len(windows) > 1:
                bins += max(len(found.bins) - NUMBER_BINS, 0)
                enforce_window_bins(bins, "bins", limits)
            else:
                bins += len(found.bins)
                what, remedy = f"or more bins × {DRAWS:,} draws", "Name fewer features at a time."
                limits.enforce("max_resampled_rows", bins * DRAWS, what, remedy)
    return tallies


def _values(reference: ColumnProfile, column: Column, limits: Limits) -> Feature:
    values: Feature
    if reference.categories is not None:
        values = read_categories(column, reference.categories)
    else:
        # A column that was empty in the reference never showed that it holds numbers.
        values = column.numbers() if any(reference.counts) else column.feature()
    enforce_categories(reference.column, values, limits)
    return values


def _window(window: WindowRows, columns: list[ColumnDrift]) -> DriftWindow:
    rows = len(window.rows)
    is_small = rows < FEWEST_WINDOW_ROWS or window.covered < _LEAST_COVERED
    return DriftWindow(
        start=window.start,
        end=window.end,
        rows=rows,
        partial=window.covered < 1,
        status="no_data" if not rows else "too_small" if is_small else "ok",
        drifted=any(column.drifted for column in columns),
        columns=columns,
    )


def _unused_windows(profile: Profile) -> Iterator[Notice]:
    if profile.windows:
        message = (
            "The profile has windows, but without time the table is judged as a whole, against "
            "sampling noise alone. Give time to allow for how much windows vary."
        )
        yield Notice(code="unused_windows", message=message)


def _few_rows(rows: int) -> Iterator[Notice]:
    if rows < _FEW_ROWS:
        message = f"With only {rows} rows on one side, all but a large shift will pass unseen."
        yield Notice(code="few_rows", message=message)


def _respelled(profile: Profile, tallies: Sequence[Tallied]) -> Iterator[Notice]:
    for column, tallied in zip(profile.columns, tallies, strict=True):
        if found := respellings(tallied.bins):
            yield Notice(code="similar_labels", message=f"In {shorten(column.column)!r}: {found}")


def _insensitive(columns: Sequence[ColumnDrift]) -> Iterator[Notice]:
    if names := [
        x.column for x in columns if x.noise_floor > _HIGHEST_USEFUL_FLOOR and not x.drifted
    ]:
        message = (
            f"In the latest window the noise floor of {listing(names)} is so high that hardly any "
            "shift would show. Only missing, stuck or out-of-range values would."
        )
        yield Notice(code="insensitive_column", message=message)


def _partial_latest(windows: Sequence[DriftWindow], covered: float) -> Iterator[Notice]:
    if not windows[-1].partial:
        return
    message = (
        f"The rows cover only {100 * covered:.2g}% of the latest window, from {windows[-1].start}, "
        "so it is judged with more room."
    )
    earlier = [each for each in windows[:-1] if each.rows]
    if earlier and earlier[-1].drifted and not windows[-1].drifted:
        message += " The window before it has drifted."
    yield Notice(code="partial_window", message=message)
