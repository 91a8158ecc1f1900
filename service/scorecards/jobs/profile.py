"""Table → profile."""

from collections.abc import Sequence

from scorecards.columns import Feature, Labels
from scorecards.errors import bad_option, shorten
from scorecards.jobs.features import read_features
from scorecards.jobs.inputs import Inputs
from scorecards.limits import Limits
from scorecards.results.drift import Profile, Profiled
from scorecards.schemas.base import WeightedRequest
from scorecards.schemas.drift import ProfileRequest
from scorecards.schemas.stored_profile import FORMAT
from scorecards.shift.binning import profile_column
from scorecards.tables import Table, load_table


def run(request: ProfileRequest, limits: Limits) -> Profiled:
    return profile_of(read_table(request, "table", limits), request, request.exclude, limits)


def read_table(request: ProfileRequest, field: str, limits: Limits) -> Table:
    source = getattr(request, field)
    if source is None:
        raise bad_option(field, f"No table was sent. Send one as `{field}`.", "missing_table")
    table = load_table(source, request.wanted(), limits, request.missing_values, field)
    if not table.rows:
        raise bad_option(field, f"{field} has no rows. Send at least one.", "no_rows")
    return table


def profile_of(
    table: Table, request: ProfileRequest, exclude: Sequence[str], limits: Limits
) -> Profiled:
    inputs = Inputs(WeightedRequest(table=table), limits)
    features = read_features(inputs, request.features, exclude, request.categorical)
    # The other warnings are about splitting on a feature.
    warnings = [each for each in inputs.warnings if each.code == "id_like_feature"]
    if not features:
        detail = " ".join(["No column is left to watch.", *(each.message for each in warnings)])
        raise bad_option("features", detail, "no_features")
    for name, values in features.items():
        enforce_categories(name, values, limits)
    columns = [profile_column(name, values) for name, values in features.items()]
    profile = Profile(format=FORMAT, rows=table.rows, columns=columns)
    return Profiled(profile=profile, warnings=warnings)


def enforce_categories(name: str, values: Feature, limits: Limits) -> None:
    if isinstance(values, Labels):
        what = f"categories in the column {shorten(name)!r}"
        limits.enforce("max_classes", len(values.values), what, "Exclude it, or group them.")
