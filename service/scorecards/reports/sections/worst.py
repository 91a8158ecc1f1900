"""Which segments or windows are the worst, and the line that says so on the first screen."""

import heapq
from collections.abc import Callable, Sequence
from math import inf
from typing import TypeVar

from scorecards.contract.results.scorecard import Scorecard, Scores, Segment, Window
from scorecards.reports import text
from scorecards.reports.blocks import Finding
from scorecards.reports.sections.baseline import difference
from scorecards.reports.sections.marks import TONES, Mark, Marks
from scorecards.reports.sections.metrics import better, leading, measured

GroupT = TypeVar("GroupT", Segment, Window)

_SMALL = 30
"""A group of fewer rows comes out worst by chance alone."""


def yardstick(card: Scorecard) -> str | None:
    """The first metric to read of those in which a group can be worse."""
    names = leading(card, len(card.metrics), of_groups=True)
    return next((name for name in names if better(card, name) != "neither"), None)


def worst_first(card: Scorecard, groups: Sequence[GroupT], marks: Marks, most: int) -> list[GroupT]:
    """Those that fail a check, by how far; then the undecided; then the others, by `yardstick`."""
    metric = yardstick(card) or ""
    direction = better(card, metric)
    order = {check.require: place for place, check in enumerate(card.checks or ())}

    def badness(group: GroupT) -> tuple[float, ...]:
        if mark := marks.of_group(group):
            value = _checked(group, mark)
            harm = -inf if value is None else -value if mark.check.op[0] == ">" else value
            return 1 + (mark.status == "fail"), -order[mark.check.text], harm
        if (value := group.metrics.get(metric)) is None:
            return (-1,)
        harms = {"higher": -value, "nearer_zero": abs(value), "nearer_one": abs(value - 1)}
        # An interval that covers too little does more harm than one that covers too much.
        harms["nearer_nominal"] = -value
        return 0, group.rows >= _SMALL, harms.get(direction, value)

    return heapq.nlargest(most, groups, key=badness)


def finding(
    card: Scorecard, groups: Sequence[GroupT], what: str, name_of: Callable[[GroupT], str]
) -> Finding | None:
    marks = Marks(card)
    for group in worst_first(card, groups, marks, 1):
        mark, metric = marks.of_group(group), yardstick(card)
        title, rows = f"Worst of {len(groups):,} {what}", text.counted(group.rows, "row")
        if mark:
            detail = f"({rows}) {mark}{_evidence(card, group, mark)}."
            return Finding(title, name_of(group), detail, TONES[mark.status])
        if metric and len(groups) > 1 and group.metrics.get(metric) is not None:
            interval, overall = group.intervals.get(metric), card.metrics[metric] or 0
            doubt = " That may be chance." * bool(
                interval and interval.low <= overall <= interval.high
            )
            detail = f"({rows}) has {_beside_all(card, group, metric)}.{doubt}"
            return Finding(title, name_of(group), detail)
    return None


def _checked(group: Scores, mark: Mark) -> float | None:
    """The figure that the check read, where the group's scores hold it."""
    check = mark.check
    if check.label is not None:
        return None
    if check.view == "delta" and group.comparison:
        return group.comparison.delta.get(check.metric)
    if check.view == "change" and group.change:
        return group.change.delta.get(check.metric)
    if check.view == "expected" and group.expected:
        return group.expected.get(check.metric)
    if check.view is None:
        return group.rows if check.metric == "rows" else group.metrics.get(check.metric)
    return None


def _evidence(card: Scorecard, group: Scores, mark: Mark) -> str:
    metric = mark.check.metric
    if _checked(group, mark) is None or metric not in card.metrics:
        return ""
    if mark.check.view == "delta" and group.comparison:
        return f", at {difference(group.comparison, metric)} against the baseline"
    if mark.check.view == "change" and group.change:
        return f", at {difference(group.change, metric)} against the reference"
    if mark.check.view == "expected":
        return f", with {text.number(_checked(group, mark))} expected"
    return f", with {_beside_all(card, group, metric)}"


def _beside_all(card: Scorecard, group: Scores, metric: str) -> str:
    overall = text.number(card.metrics[metric])
    return f"{metric} {measured(group, metric)} against {overall} on all rows"
