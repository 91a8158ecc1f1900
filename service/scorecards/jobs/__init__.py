"""The jobs: (table, options) → result. Every entry point is built from this list."""

from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any, Generic, TypeVar

from scorecards.contract.limits import UNLIMITED, Limits
from scorecards.contract.requests.base import Request
from scorecards.contract.requests.compare import CompareRequest
from scorecards.contract.requests.drift import DriftRequest, ProfileRequest
from scorecards.contract.requests.multilabel import MultilabelRequest
from scorecards.contract.requests.ranking import RankingRequest
from scorecards.contract.requests.scorecard import (
    ClassificationRequest,
    MeanRequest,
    MergeRequest,
    RegressionRequest,
)
from scorecards.contract.requests.titled import TitledRequest
from scorecards.contract.requests.trees import PredictRequest, SplitsRequest, TreeRequest
from scorecards.contract.results.base import Result
from scorecards.contract.results.compare import Leaderboard
from scorecards.contract.results.drift import Drift, Profiled
from scorecards.contract.results.scorecard import Scorecard
from scorecards.contract.results.trees import GrownTree, Predictions, Splits

RequestT = TypeVar("RequestT", bound=Request)
ResultT = TypeVar("ResultT", bound=Result)


@dataclass(frozen=True)
class Job(Generic[RequestT, ResultT]):
    name: str
    """Its name in Python and on the command line, and that of its module here."""
    route: str
    request: type[RequestT]
    result: type[ResultT]
    formats: tuple[str, ...]

    def run(self, request: RequestT, limits: Limits = UNLIMITED) -> ResultT:
        # Imported late, so that listing the jobs loads no numpy or polars.
        result: ResultT = import_module(f"{__name__}.{self.name}").run(request, limits)
        return titled(result, request)


def titled(result: ResultT, request: Request) -> ResultT:
    if not isinstance(request, TitledRequest) or not (request.title or request.tags):
        return result
    heading: dict[str, Any] = {"title": request.title or None, "tags": request.tags or None}
    return replace(result, **heading)


_REPORTS = ("json", "html", "markdown", "csv")
_GATES = (*_REPORTS, "prometheus", "junit")

REGRESSION = Job("regression", "/v1/regression", RegressionRequest, Scorecard, _GATES)
CLASSIFICATION = Job(
    "classification", "/v1/classification", ClassificationRequest, Scorecard, _GATES
)
MULTILABEL = Job("multilabel", "/v1/multilabel", MultilabelRequest, Scorecard, _GATES)
MEAN = Job("mean", "/v1/mean", MeanRequest, Scorecard, _GATES)
RANKING = Job("ranking", "/v1/ranking", RankingRequest, Scorecard, _GATES)
COMPARE = Job("compare", "/v1/compare", CompareRequest, Leaderboard, _REPORTS)
SPLITS = Job("splits", "/v1/splits", SplitsRequest, Splits, _REPORTS)
TREE = Job("tree", "/v1/trees", TreeRequest, GrownTree, (*_REPORTS, "svg", "mermaid", "dot", "sql"))
PREDICT = Job("predict", "/v1/trees/predict", PredictRequest, Predictions, _REPORTS)
MERGE = Job("merge", "/v1/merge", MergeRequest, Scorecard, _GATES)
PROFILE = Job("profile", "/v1/profiles", ProfileRequest, Profiled, ("json",))
DRIFT = Job("drift", "/v1/drift", DriftRequest, Drift, _GATES)

JOBS: tuple[Job[Any, Any], ...] = (
    REGRESSION,
    CLASSIFICATION,
    MULTILABEL,
    MEAN,
    RANKING,
    COMPARE,
    SPLITS,
    TREE,
    PREDICT,
    MERGE,
    PROFILE,
    DRIFT,
)
