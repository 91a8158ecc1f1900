"""The call that ends in a leaderboard."""

# A job's method is a signature and a docstring: `runs` supplies what it does.
# mypy: disable-error-code="empty-body"

from collections.abc import Collection, Mapping

from scorecards import jobs
from scorecards.contract.labels import Label
from scorecards.contract.results.compare import Leaderboard
from scorecards.contract.results.scorecard import Direction
from scorecards.python.calls.base import (
    Array,
    Column,
    Missing,
    Names,
    Probabilities,
    Quantiles,
    Runner,
    Table,
    Tags,
    runs,
)

Models = Names | Mapping[str, Column]


class LeaderboardCalls(Runner):
    @runs(jobs.COMPARE)
    def compare(
        self,
        table: Table | None = None,
        *,
        actual: Column = "actual",
        score: Models | None = None,
        predicted: Models | None = None,
        probabilities: Names | Mapping[str, Probabilities] | None = None,
        quantiles: Names | Mapping[str, Quantiles] | None = None,
        value: Models | None = None,
        rank_by: str | None = None,
        better: Direction = "higher",
        by: Names | Mapping[str, Array] = (),
        labels: Collection[Label] = (),
        positive_label: Label | None = None,
        threshold: float | None = None,
        actual_table: Table | None = None,
        id: Names = (),
        weight: Column | None = None,
        count: Column | None = None,
        missing: Missing = "refuse",
        missing_values: Names = (),
        cluster: Column | None = None,
        time: Column | None = None,
        timezone: str = "UTC",
        serial: bool = False,
        categorical: Names = (),
        metrics: Names = (),
        tweedie_power: float | None = None,
        beta: float | None = None,
        top_k: int | None = None,
        cost_fp: float | None = None,
        cost_fn: float | None = None,
        confidence: float = 0.95,
        resamples: int = 0,
        seed: int = 0,
        title: str | None = None,
        tags: Tags | None = None,
    ) -> Leaderboard:
        """Rank 2 to 200 models on the same rows, and say which are tied for best.

        board = scorecards.compare(frame, actual="y", score=["forest", "boosted", "linear"])
        board = scorecards.compare(actual=y, predicted={"new": a, "old": b}, rank_by="mae")
        board.best, board.tied, board.to_frame()
        """
