"""The calls that profile a table, or test one for drift."""

# A job's method is a signature and a docstring: `runs` supplies what it does.
# mypy: disable-error-code="empty-body"

from scorecards import jobs
from scorecards.contract.results.drift import Drift, Profile, Profiled
from scorecards.python.calls.base import Column, Names, Runner, Saved, Table, Tags, runs


class DriftCalls(Runner):
    @runs(jobs.PROFILE)
    def profile(
        self,
        table: Table | None = None,
        *,
        features: Names = (),
        exclude: Names = (),
        categorical: Names = (),
        time: Column | None = None,
        window: str | None = None,
        timezone: str = "UTC",
        missing_values: Names = (),
    ) -> Profiled:
        """Reduce a frame or file to bins and counts, for `drift` to test later tables against.

        reference = scorecards.profile(training_rows, exclude="churned")
        """

    @runs(jobs.DRIFT)
    def drift(
        self,
        table: Table | None = None,
        *,
        reference: Profiled | Profile | Saved | Table,
        features: Names = (),
        exclude: Names = (),
        categorical: Names = (),
        time: Column | None = None,
        window: str | None = None,
        timezone: str = "UTC",
        min_psi: float = 0.1,
        confidence: float = 0.95,
        missing_values: Names = (),
        title: str | None = None,
        tags: Tags | None = None,
    ) -> Drift:
        """Test whether a frame or file has moved away from a profile, or from another table.

        scorecards.drift(todays_rows, reference="profile.json").drifted
        """
