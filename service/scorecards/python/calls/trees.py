"""The calls that split a table, grow a tree or apply one."""

# A job's method is a signature and a docstring: `runs` supplies what it does.
# mypy: disable-error-code="empty-body"

from typing import Literal

from scorecards import jobs
from scorecards.contract.labels import Label
from scorecards.contract.results.trees import (
    Branching,
    CriterionName,
    GrownTree,
    Predictions,
    Splits,
    Tree,
    TreeTask,
)
from scorecards.python.calls.base import Column, Missing, Names, Runner, Saved, Table, runs


class TreeCalls(Runner):
    @runs(jobs.SPLITS)
    def splits(
        self,
        table: Table | None = None,
        *,
        target: Column = "target",
        features: Names = (),
        exclude: Names = (),
        categorical: Names = (),
        task: TreeTask | None = None,
        criterion: CriterionName | None = None,
        branching: Branching = "multiway",
        positive_label: Label | None = None,
        bins: int | None = None,
        monotonic: bool = False,
        min_bin_share: float = 0.05,
        weight: Column | None = None,
        count: Column | None = None,
        missing: Missing = "refuse",
        missing_values: Names = (),
    ) -> Splits:
        """Rank the columns of a frame or file by how well each one's best split explains `target`.

        scorecards.splits("weather.csv", target="play", criterion="entropy").best
        """

    @runs(jobs.TREE)
    def tree(
        self,
        table: Table | None = None,
        *,
        target: Column = "target",
        features: Names = (),
        exclude: Names = (),
        categorical: Names = (),
        task: TreeTask | None = None,
        criterion: CriterionName | None = None,
        branching: Branching = "multiway",
        positive_label: Label | None = None,
        max_depth: int = 6,
        min_samples_split: int = 2,
        min_samples_leaf: int = 1,
        min_gain: float = 0.0,
        ccp_alpha: float | Literal["cv"] = 0.0,
        folds: int | None = None,
        cluster: Column | None = None,
        seed: int = 0,
        weight: Column | None = None,
        count: Column | None = None,
        missing: Missing = "refuse",
        missing_values: Names = (),
    ) -> GrownTree:
        """Grow a decision tree on a frame or file.

        scorecards.tree(frame, target="churned", max_depth=3, folds=5).rules
        """

    @runs(jobs.PREDICT)
    def predict(
        self,
        table: Table | None = None,
        *,
        tree: GrownTree | Tree | Saved,
        keep: Names = (),
        missing_values: Names = (),
    ) -> Predictions:
        """Apply a tree to a frame or file. `tree` is a result, its dict, or the path of its JSON.

        scorecards.predict(new_rows, tree=grown).predictions
        """
