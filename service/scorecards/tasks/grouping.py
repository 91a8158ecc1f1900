"""Reads `by`, `time` and `window`, and cuts the rows into segments and windows."""

from dataclasses import dataclass

import numpy as np

from scorecards.contract.columns import Labels, Times
from scorecards.contract.errors import bad_option, shorten
from scorecards.contract.limits import Limits
from scorecards.contract.requests.scorecard import ScorecardRequest
from scorecards.scoring import segments
from scorecards.scoring.grouping import Grouping, Key
from scorecards.scoring.windows import Period
from scorecards.summaries.summary import cannot_summarise
from scorecards.tables import Column
from scorecards.tasks.inputs import Inputs, Selection


def enforce_groups(groups: int, what: str, limits: Limits) -> None:
    remedy = "Use a longer window." if what == "windows" else "Use a column with fewer values."
    limits.enforce("max_segments", groups, what, remedy)


@dataclass(frozen=True)
class Timeline:
    period: Period | None
    column: Column
    times: Times

    def windows(self, selection: Selection, limits: Limits) -> list[Grouping]:
        timed = selection.sent_with_weight() & ~np.isnat(self.times)
        if not self.period or not timed.any():
            return []
        numbers = self.period.numbers(self.times)
        first, last = int(numbers[timed].min()), int(numbers[timed].max())
        span = range(first, last + 1)
        enforce_groups(len(span), "windows", limits)
        # Rows that are in no window go to a spare group.
        codes = np.where(timed, numbers - first, len(span))
        dropped = selection.dropped_by(codes, len(span) + 1)
        return [Grouping.of(codes[selection.kept], [*span], dropped[:-1])]


def read_timeline(request: ScorecardRequest, inputs: Inputs) -> Timeline | None:
    if request.time is None:
        if (
            needy := "window"
            if request.window is not None
            else "serial"
            if request.serial
            else None
        ):
            raise bad_option("time", f"{needy} needs time: name the column of timestamps.")
        return None
    period = None if request.window is None else Period.parse(request.window)
    column = inputs.column("time", request.time)
    return Timeline(period, column, column.times())


@dataclass(frozen=True)
class Segmenting:
    crosses: dict[tuple[str, ...], list[Column]]
    """For each way to segment, its columns, keyed by their names."""
    categorical: set[str | None]

    def segments(
        self, selection: Selection, limits: Limits, *, for_summary: bool
    ) -> list[Grouping]:
        groupings: list[Grouping] = []
        for names, columns in self.crosses.items():
            labelled = [self._labels(column, selection, limits, for_summary) for column in columns]
            codes, places = segments.crossed(labelled)
            if selection.left_out:
                # A segment all of whose rows lack a value is still shown, lest it vanish unnoticed.
                shown = np.bincount(codes, selection.sent_with_weight()) > 0
                # Those that weights of 0 deleted go to a spare group.
                codes = np.where(shown, shown.cumsum() - 1, shown.sum()).take(codes)
                places = places[:, shown]
            so_far = sum(len(each.groups) for each in groupings)
            enforce_groups(so_far + places.shape[1], "segments", limits)
            keys: list[Key] = [*segments.where(names, labelled, places)]
            dropped = selection.dropped_by(codes, len(keys) + 1)
            groupings.append(Grouping.of(codes[selection.kept], keys, dropped[:-1]))
        return groupings

    def _labels(
        self, column: Column, selection: Selection, limits: Limits, for_summary: bool
    ) -> Labels:
        if column.name in self.categorical or column.holds_categories(segments.MAX_UNCUT_VALUES):
            # A row of weight 0 may take a value away with it.
            deleted = selection.sent - int(np.count_nonzero(selection.sent_with_weight()))
            return column.categories(
                lambda found: enforce_groups(found - deleted, "segments", limits)
            )
        values = column.numbers()
        kept = selection.take(values)
        if not segments.has_many_values(kept):
            return column.labels()
        if for_summary:
            name = shorten(column.name)
            raise cannot_summarise(f"Cutting {name!r} into fifths, as it is not in categorical,")
        return segments.Fifths.of(kept, selection.weights).labels(values)


def read_by(request: ScorecardRequest, inputs: Inputs) -> Segmenting:
    crosses: dict[tuple[str, ...], list[Column]] = {}
    for text in request.by:
        table = inputs.require_table("by")
        columns = [
            table.column(name, "by") for name in ([text] if table.find(text) else text.split("*"))
        ]
        by_name = {column.name or "": column for column in columns}
        if set(by_name) not in map(set, crosses):
            crosses[tuple(by_name)] = list(by_name.values())
    remedy = "Segment by fewer columns at a time."
    cells = sum(len(column) for columns in crosses.values() for column in columns)
    inputs.limits.enforce("max_cells", cells, "cells to segment by", remedy)
    categorical = (
        inputs.require_table("categorical").column(name, "categorical")
        for name in request.categorical
    )
    return Segmenting(crosses, {column.name for column in categorical})
