"""Table + reference → drift."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from scorecards.contract.columns import Feature
from scorecards.contract.errors import (
    InputError,
    bad_option,
    did_you_mean,
    listing,
    located,
    shorten,
)
from scorecards.contract.limits import Limits
from scorecards.contract.requests.drift import DriftRequest
from scorecards.contract.results.base import Notice
from scorecards.contract.results.drift import ColumnProfile, Drift, Profile, Profiled
from scorecards.contract.wanted import folded
from scorecards.jobs.profile import enforce_categories, profile_of
from scorecards.shift.binning import Tally, tally
from scorecards.shift.chance import DRAWS
from scorecards.shift.comparison import compare
from scorecards.tables import Column, Table
from scorecards.tasks.features import read_table
from scorecards.tasks.later_rows import find_columns, read_categories

_FEW_ROWS = 50
"""Under this, a tenth of the rows is too few for the chi-square test, and bins are pooled."""


def run(request: DriftRequest, limits: Limits) -> Drift:
    stored = request.stored
    table = read_table(request, limits, missing_values=stored.missing_values if stored else None)
    reference = _narrowed(stored, table, request) if stored else _from_table(table, request, limits)
    profile = reference.profile
    kinds = {each.column: each.kind for each in profile.columns}
    sent = find_columns(table, kinds, "reference", "Send it, or name it in exclude.")
    tallies = _tallies(profile, sent, limits)
    columns = compare(tallies, kinds, request.min_psi, request.confidence)
    return Drift(
        drifted=any(column.drifted for column in columns),
        rows=table.rows,
        reference_rows=profile.rows,
        min_psi=request.min_psi,
        confidence=request.confidence,
        columns=columns,
        warnings=[*reference.warnings, *_few_rows(min(table.rows, profile.rows))],
    )


def _from_table(table: Table, request: DriftRequest, limits: Limits) -> Profiled:
    try:
        reference = read_table(request, limits, "reference")
        exclude = [name for name in request.exclude if reference.find(name) or not table.find(name)]
        profiled = profile_of(reference, request, exclude, limits)
    except InputError as error:
        raise located(error, "In the reference") from None
    untested = _untested(table, reference.names, request)
    return replace(profiled, warnings=[*profiled.warnings, *untested])


def _narrowed(profile: Profile, table: Table, request: DriftRequest) -> Profiled:
    """The columns of a stored profile that the request is about."""
    columns = {column.column: column for column in profile.columns}
    alike = {folded(name): column for name, column in columns.items()}

    def find(names: Sequence[str], field: str) -> dict[str, ColumnProfile]:
        found = {}
        for name in names:
            if column := columns.get(name) or alike.get(folded(name)):
                found[column.column] = column
            elif field != "exclude" or not table.find(name):
                detail = (
                    f"{field} names the column {shorten(name)!r}, which the profile does not have."
                    f"{did_you_mean(name, columns)} Its columns are: {listing(columns)}."
                )
                raise bad_option(field, detail, "unknown_column")
        return found

    categorical = find(request.categorical, "categorical")
    if numeric := [name for name, column in categorical.items() if column.kind == "numeric"]:
        detail = f"The profile holds {listing(numeric)} as numbers. Make it again with categorical."
        raise bad_option("categorical", detail)
    excluded = find(request.exclude, "exclude")
    named = find(request.features, "features") or columns
    if not (watched := [column for name, column in named.items() if name not in excluded]):
        raise bad_option("exclude", "No column is left to watch. Exclude fewer.", "no_features")
    warnings = [*_untested(table, columns, request)]
    return Profiled(profile=replace(profile, columns=watched), warnings=warnings)


def _tallies(
    profile: Profile, sent: Mapping[str, Column], limits: Limits
) -> dict[str, list[Tally]]:
    """Too many bins are refused as soon as they are seen, without reading the other columns."""
    tallies, bins = {}, 0
    for reference in profile.columns:
        tallies[reference.column] = found = _tally(reference, sent[reference.column], limits)
        bins += len(found)
        what = f"or more bins × {DRAWS:,} draws"
        limits.enforce("max_resampled_rows", bins * DRAWS, what, "Name fewer features at a time.")
    return tallies


def _tally(reference: ColumnProfile, column: Column, limits: Limits) -> list[Tally]:
    values: Feature
    if reference.categories is not None:
        values = read_categories(column, reference.categories)
    else:
        # A column that was empty in the reference never showed that it holds numbers.
        values = column.numbers() if any(reference.counts) else column.feature()
    enforce_categories(reference.column, values, limits)
    return tally(reference, values)


def _untested(table: Table, in_reference: Iterable[str], request: DriftRequest) -> Iterator[Notice]:
    known = set(map(folded, [*in_reference, *request.exclude]))
    if not request.features and (extra := [n for n in table.names if folded(n) not in known]):
        message = f"Not tested, as the reference lacks them: {listing(extra)}."
        yield Notice(code="untested_column", message=message)


def _few_rows(rows: int) -> Iterator[Notice]:
    if rows < _FEW_ROWS:
        message = f"With only {rows} rows on one side, all but a large shift will pass unseen."
        yield Notice(code="few_rows", message=message)
