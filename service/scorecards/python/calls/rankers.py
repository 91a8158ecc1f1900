"""The call that scores a ranker."""

# A job's method is a signature and a docstring: `runs` supplies what it does.
# mypy: disable-error-code="empty-body"

from collections.abc import Mapping, Sequence
from typing import Literal

from scorecards import jobs
from scorecards.contract.requests.scorecard import Section
from scorecards.contract.results.scorecard import Scorecard
from scorecards.python.calls.base import (
    Array,
    Column,
    Missing,
    Names,
    Runner,
    Saved,
    Table,
    Tags,
    runs,
)


class RankingCalls(Runner):
    @runs(jobs.RANKING)
    def ranking(
        self,
        table: Table | None = None,
        *,
        query: Column = "query",
        actual: Column = "actual",
        score: Column = "score",
        k: int = 10,
        baseline_score: Column | None = None,
        reference: Scorecard | Saved | Table | None = None,
        actual_table: Table | None = None,
        id: Names = (),
        unjudged: Literal["missing", "irrelevant"] = "missing",
        weight: Column | None = None,
        count: Column | None = None,
        missing: Missing = "refuse",
        missing_values: Names = (),
        metrics: Names = (),
        confidence: float = 0.95,
        resamples: int = 0,
        seed: int = 0,
        by: Names | Mapping[str, Array] = (),
        min_segment_rows: int = 30,
        time: Column | None = None,
        window: str | None = None,
        timezone: str = "UTC",
        cluster: Column | None = None,
        serial: bool = False,
        require: Names = (),
        include: Section | Sequence[Section] = (),
        features: Names = (),
        categorical: Names = (),
        title: str | None = None,
        tags: Tags | None = None,
    ) -> Scorecard:
        """Score a search ranker or a recommender, from a row for each item of each query.

        card = scorecards.ranking(frame, query="user", actual="clicked", require="ndcg.low > 0.4")
        """
