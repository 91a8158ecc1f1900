"""The jobs as Python calls, for the library, the client, Dask and the command line's flags."""

from typing import Any

from scorecards.contract.results.catalogue import Catalogue
from scorecards.jobs import Job, RequestT, ResultT
from scorecards.python.calls.leaderboard import LeaderboardCalls
from scorecards.python.calls.profiles import DriftCalls
from scorecards.python.calls.rankers import RankingCalls
from scorecards.python.calls.scoring import ScoringCalls
from scorecards.python.calls.taggers import MultilabelCalls
from scorecards.python.calls.trees import TreeCalls


class Calls(ScoringCalls, MultilabelCalls, RankingCalls, LeaderboardCalls, TreeCalls, DriftCalls):
    """Every job, wherever it runs.

    A table is a pandas, polars or pyarrow table, a dict of columns, a list of records, or the path
    of a CSV, JSON, Parquet or Arrow file. A column is an array, or the name of one in the table.
    """

    def catalogue(self) -> Catalogue:
        """Every metric and split criterion: its meaning, formula, range, and better direction."""
        from scorecards.jobs.catalogue import catalogue

        return catalogue()


class InProcess(Calls):
    """The jobs, run in this process with no limit on size."""

    def _run(self, job: Job[RequestT, ResultT], options: dict[str, Any]) -> ResultT:
        return job.run(job.request.parse(options))


_here = InProcess()
regression = _here.regression
classification = _here.classification
multilabel = _here.multilabel
mean = _here.mean
ranking = _here.ranking
compare = _here.compare
splits = _here.splits
tree = _here.tree
predict = _here.predict
merge = _here.merge
profile = _here.profile
drift = _here.drift
catalogue = _here.catalogue
