"""Table → profile."""

from collections.abc import Sequence

from scorecards.contract.checkpoint import checkpoint
from scorecards.contract.columns import Feature, Labels
from scorecards.contract.errors import bad_option, shorten
from scorecards.contract.limits import Limits
from scorecards.contract.requests.base import WeightedRequest
from scorecards.contract.requests.drift import ProfileRequest
from scorecards.contract.results.drift import Profile, Profiled
from scorecards.shift.binning import profile_column
from scorecards.tables import Table
from scorecards.tasks.features import read_features, read_table
from scorecards.tasks.inputs import Inputs


def run(request: ProfileRequest, limits: Limits) -> Profiled:
    return profile_of(read_table(request, limits), request, request.exclude, limits)


def profile_of(
    table: Table, request: ProfileRequest, exclude: Sequence[str], limits: Limits
) -> Profiled:
    inputs = Inputs(WeightedRequest(table=table), limits)
    features = read_features(inputs, request.features, exclude, request.categorical)
    warnings = inputs.warnings
    if not features:
        detail = " ".join(["No column is left to watch.", *(each.message for each in warnings)])
        raise bad_option("features", detail, "no_features")
    columns = []
    for name, values in features.items():
        checkpoint()
        enforce_categories(name, values, limits)
        columns.append(profile_column(name, values))
    missing_values = list(request.missing_values) or None
    profile = Profile(format=1, rows=table.rows, missing_values=missing_values, columns=columns)
    return Profiled(profile=profile, warnings=warnings)


def enforce_categories(name: str, values: Feature, limits: Limits) -> None:
    if isinstance(values, Labels):
        what = f"categories in the column {shorten(name)!r}"
        limits.enforce("max_classes", len(values.values), what, "Exclude it, or group them.")
