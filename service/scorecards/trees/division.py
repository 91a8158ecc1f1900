"""Rows dealt into branches by one feature."""

import math
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Self

import numpy as np

from scorecards.contract.columns import MISSING, Feature, Floats, Ints, Labels
from scorecards.contract.labels import Label
from scorecards.trees.conditions import Filter, Span
from scorecards.trees.notation import Notation, TimeUnit
from scorecards.trees.routing import NOWHERE


@dataclass(frozen=True)
class Division:
    """Every branch has rows."""

    feature: Feature
    routes: Ints
    """The branch for each category or interval, and last for `MISSING`; `NOWHERE` if unused."""
    edges: Floats = field(default_factory=lambda: np.empty(0))
    """For a number, the highest value of each interval but the last."""

    @classmethod
    def undivided(cls, feature: Feature) -> Self:
        answers = len(feature.values) if isinstance(feature, Labels) else 1
        return cls(feature, np.zeros(answers + 1, dtype=np.intp))

    def __len__(self) -> int:
        return int(self.routes.max()) + 1

    def branches(self) -> Ints:
        """Each row's branch."""
        if isinstance(self.feature, Labels):
            return self.routes[self.feature.codes]
        intervals = self.edges.searchsorted(self.feature)
        return self.routes[np.where(np.isnan(self.feature), MISSING, intervals)]

    def notation(self, unit: TimeUnit | None) -> Notation:
        if isinstance(self.feature, Labels):
            return Notation()
        return Notation.of(self.feature, self.edges, unit)

    def rules(self, name: str, notation: Notation) -> list[str]:
        """Which rows take each branch, in words."""
        if len(self) == 1:
            return ["all rows"]
        missing = self.routes[MISSING]
        return [
            str(Filter(name, values, branch == missing, notation))
            for branch, values in enumerate(self._values())
        ]

    def _values(self) -> list[Span | tuple[Label, ...]]:
        if not isinstance(self.feature, Labels):
            spans = [Span(*ends) for ends in pairwise([-math.inf, *self.edges.tolist(), math.inf])]
            return [*spans, ()][: len(self)]  # type: ignore[return-value]
        groups: list[list[Label]] = [[] for _ in range(len(self))]
        for label, branch in zip(self.feature.values, self.routes.tolist(), strict=False):
            if branch != NOWHERE:
                groups[branch].append(label)
        return [tuple(group) for group in groups]
