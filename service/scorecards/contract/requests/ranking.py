"""The request to score a ranker."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field

from scorecards.contract.requests.fields import Column, NotBoolean
from scorecards.contract.requests.scorecard import TruthRequest


class RankingRequest(TruthRequest):
    """Score a search ranker or a recommender, from a row for each item of each query."""

    prediction_options: ClassVar[tuple[str, ...]] = ("score",)

    query: Column = "query"
    """The search or the user that each item was ranked for."""
    actual: Column = "actual"
    """The item's relevance: 0 or more, and relevant if above 0."""
    score: Column = "score"
    """The highest is ranked first. An item with no score was not retrieved."""
    k: Annotated[int, Field(ge=1, lt=2**31), NotBoolean] = 10
    """The length of the top of the list. `mrr` and `map` read the whole list."""
    baseline_score: Column | None = None
    """Another model's scores for the same items, to compare with."""
    unjudged: Literal["missing", "irrelevant"] = "missing"
    """What an item with no `actual` is. If `missing`, its whole query follows that option."""

    def query_column(self) -> object:
        return self.query
