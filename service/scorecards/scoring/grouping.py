"""The whole, its segments and its windows are all groups, and are scored alike."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from scorecards.contract.columns import Ints
from scorecards.contract.labels import Label
from scorecards.statistics.dataset import Dataset
from scorecards.statistics.runs import Runs, grouped

Where = tuple[tuple[str, Label | None], ...]
"""A segment: each of its columns, with the value there."""

Key = Where | int | None
"""A segment, a window's number since 1970, or `None` for the whole."""

# Arrays of so many rows stay in the processor's cache.
_ROWS_IN_A_BATCH = 2**17


class Group(NamedTuple):
    key: Key
    size: int
    """Its rows in memory, whatever their `count`. It is 0 if all were dropped."""
    dropped: dict[str, int]


class Batch(NamedTuple):
    """Some groups that are scored in one pass."""

    rows: Ints | None
    """Group by group; `None` for all the rows as they are."""
    groups: Runs

    def of(self, data: Dataset) -> Dataset:
        return data if self.rows is None else data.take(self.rows, self.groups)


@dataclass(frozen=True)
class Grouping:
    """One way to divide the rows."""

    groups: list[Group]
    codes: Ints | None = None
    """Each row's place in `groups`; `None` if there is only the whole."""

    @classmethod
    def of(cls, codes: Ints, keys: list[Key], dropped: list[dict[str, int]]) -> Self:
        sizes = np.bincount(codes, minlength=len(keys)).tolist()
        return cls(list(map(Group, keys, sizes, dropped)), codes)

    def batches(self, most_groups: int) -> list[Batch]:
        """Of the groups that have rows, in order. Batches bound the memory, and share the cores."""
        runs = Runs(np.array([group.size for group in self.groups if group.size], dtype=np.intp))
        if not len(runs):
            return []
        if self.codes is None:
            return [Batch(None, runs)]
        order, _ = grouped(self.codes, len(self.groups))
        each = runs.batches(_ROWS_IN_A_BATCH, most_groups)
        return [Batch(order[runs.items(own)], Runs(runs.sizes[own])) for own in each]
