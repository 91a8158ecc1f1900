"""From rows, or from the statistics in a summary, to the estimates of all their groups."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from scorecards.contract.checkpoint import checkpoint
from scorecards.scoring.estimates import Estimates
from scorecards.scoring.grouping import Batch, Group, Grouping, shared_batches
from scorecards.scoring.plan import Plan
from scorecards.scoring.task import Task
from scorecards.statistics.arithmetic import across_cores
from scorecards.statistics.dataset import INFLUENCE, UNMERGED, Dataset, Sample
from scorecards.uncertainty.cells import MOST_CLASSES_WITH_SLOPES
from scorecards.uncertainty.estimator import Design
from scorecards.uncertainty.units import Units

_VALUES_IN_A_BATCH = 2**20
_SHARED_ROWS, _SHARED_VALUES = 2**15, 2**22
_TINY_GROUP = 100
_MOST_GROUPS_IN_A_BATCH = 2048


@dataclass(frozen=True)
class Evaluation:
    groups: list[Group]
    """The whole comes first."""
    estimates: Estimates
    whole: Design | None
    """For what only the whole gets, such as curves. `None` if there are no rows."""

    @classmethod
    @np.errstate(all="ignore")
    def of_rows(cls, task: Task, data: Dataset, groupings: Sequence[Grouping], plan: Plan) -> Self:
        compared = any(len(contrast) == 2 for contrast in plan.contrasts)
        dependent = plan.serial or data.weights.cluster is not None
        needs = {*plan.needs, UNMERGED, *([INFLUENCE] if compared or dependent else [])}
        of_groups = needs if ranks_groups(task, plan) else needs - {"rankings"}

        def estimate(batch: Batch) -> tuple[Estimates, Design | None]:
            checkpoint()
            own = batch.of(data if plan.serial or batch.rows is None else replace(data, time=None))
            draws = None if batch.rows is None else plan.group_draws
            sample, units = (
                own.sample(needs if batch.rows is None else of_groups),
                units_of(own, plan),
            )
            design = Design(sample, units, plan.seed, plan.resamples, draws)
            return Estimates.of(design, plan), design if batch.rows is None else None

        batches = batches_of(task, groupings)
        groups = [group for each in groupings for group in each.groups]
        # Tiny groups are mostly Python's work, which threads would only fight over.
        rows = data.weights.size
        found = across_cores(estimate, batches, rows if rows >= _TINY_GROUP * len(groups) else 0)
        return cls._of(groups, [each for each, _ in found], found[0][1] if found else None, plan)

    @classmethod
    @np.errstate(all="ignore")
    def of_samples(cls, groups: list[Group], samples: Sequence[Sample], plan: Plan) -> Self:
        """`samples` cover the groups that have rows, in order, and the first is of the whole."""
        designs = [Design(sample, seed=plan.seed) for sample in samples[:1]]
        designs += [Design(x, seed=plan.seed, cell_draws=plan.group_draws) for x in samples[1:]]
        batches = [Estimates.of(design, plan) for design in designs]
        return cls._of(groups, batches, designs[0] if designs else None, plan)

    @property
    def of_whole(self) -> Self:
        return replace(self, groups=self.groups[:1], estimates=self.estimates.at(np.array([0])))

    @classmethod
    def _of(
        cls, groups: list[Group], batches: list[Estimates], whole: Design | None, plan: Plan
    ) -> Self:
        filled = np.array([group.size > 0 for group in groups])
        return cls(groups, Estimates.gathered(batches, filled, plan), whole)


def units_of(data: Dataset, plan: Plan) -> Units | None:
    if data.weights.cluster is not None:
        return Units.of_clusters(data.weights.cluster, data.groups)
    if plan.serial and data.time is not None:
        return Units.of_time(data.time, data.weights, data.groups)
    return None


def ranks_groups(task: Task, plan: Plan) -> bool:
    """Whether each segment and window sorts its scores, which is much work for many classes."""
    ranked = any(metric.source.statistic == "rankings" for metric in plan.metrics)
    return task.name not in ("multiclass", "multilabel") or ranked or bool(plan.bootstrapped)


def batches_of(task: Task, groupings: Sequence[Grouping]) -> list[Batch]:
    rows = min(_SHARED_ROWS, _SHARED_VALUES // (task.classes.count if task.classes else 1))
    return shared_batches(groupings, groups_at_once(task), rows)


def groups_at_once(task: Task) -> int:
    """A group takes memory for each class, and for each pair of classes while those are few."""
    classes = task.classes.count if task.classes else 1
    values = max(min(classes, MOST_CLASSES_WITH_SLOPES) ** 2, classes)
    return min(max(_VALUES_IN_A_BATCH // values, 1), _MOST_GROUPS_IN_A_BATCH)
