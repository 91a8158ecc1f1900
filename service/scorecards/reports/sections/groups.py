"""Where the model does better or worse: segments, and the table of any groups."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from math import inf
from typing import TypeVar

from scorecards.contract.labels import Label
from scorecards.contract.results.scorecard import Scorecard, Scores, Segment
from scorecards.reports import text
from scorecards.reports.blocks import Cell, Section, Table, Whisker
from scorecards.reports.sections.baseline import difference
from scorecards.reports.sections.common import MOST_ROWS
from scorecards.reports.sections.metrics import better, leading, measured

GroupT = TypeVar("GroupT", bound=Scores)

MOST_COLUMNS = 10
_SMALL = 30
"""A group of fewer rows comes out worst by chance alone."""


def segments(card: Scorecard) -> Section | None:
    if not card.segments:
        return None
    by_columns: dict[tuple[str, ...], list[Segment]] = defaultdict(list)
    for segment in card.segments:
        by_columns[tuple(segment.where)].append(segment)
    tables = [
        group_table(
            card, groups, crossed(columns), "segments", lambda s: Cell(crossed(s.where.values()))
        )
        for columns, groups in list(by_columns.items())[:MOST_COLUMNS]
    ]
    lead = text.sentences(
        f"The first metric comes with its {text.level(card.confidence)}.",
        text.left_out(len(tables), len(by_columns), "segment columns"),
    )
    return Section("Segments", tables, lead)


def crossed(values: Iterable[Label | None]) -> str:
    return text.one_line(" × ".join(map(text.label, values)), 100)


def group_table(
    card: Scorecard,
    groups: Sequence[GroupT],
    heading: str,
    what: str,
    name_of: Callable[[GroupT], Cell],
) -> Table:
    """A row for each group, with the first metric also drawn against its overall value."""
    metric = next(iter(leading(card, 1, of_groups=True)), "")
    shown = groups if len(groups) <= MOST_ROWS else _worst(groups, metric, better(card, metric))
    columns = [
        (heading, "l", [name_of(group) for group in shown]),
        ("Rows", "r", [Cell(text.amount(group.rows)) for group in shown]),
        *_metric_columns(card, shown),
    ]
    header, align, cells = zip(*columns, strict=True)
    note = text.left_out(
        len(shown), len(groups), f"{what} by {metric}" if metric else what, "worst"
    )
    return Table(header, list(zip(*cells, strict=True)), "".join(align), note=note)


def _metric_columns(
    card: Scorecard, groups: Sequence[Scores]
) -> Iterator[tuple[str, str, list[Cell]]]:
    names = leading(card, 3, of_groups=True)
    for first in names[:1]:
        overall = card.metrics[first] or 0
        yield first, "r", [measured(group, first) for group in groups]
        yield f"┆ all rows: {text.number(overall)}", "g", _whiskers(groups, first, overall)
        if card.comparison:
            deltas = [difference(g.comparison, first) if g.comparison else Cell("") for g in groups]
            yield f"{first} − baseline", "r", deltas
    for name in names[1:]:
        beside = card.metrics[name] or 0
        yield name, "r", [Cell(text.number(group.metrics.get(name), beside)) for group in groups]


def _worst(groups: Sequence[GroupT], metric: str, direction: str) -> list[GroupT]:
    def badness(group: Scores) -> tuple[bool, float]:
        if (value := group.metrics.get(metric)) is None:
            return False, -inf
        harm = {"higher": -value, "nearer_zero": abs(value), "nearer_one": abs(value - 1)}
        return group.rows >= _SMALL, harm.get(direction, value)

    return heapq.nlargest(MOST_ROWS, groups, key=badness)


def _whiskers(groups: Sequence[Scores], metric: str, overall: float) -> list[Cell]:
    def points(group: Scores) -> tuple[float, ...]:
        if (value := group.metrics.get(metric)) is None:
            return ()
        interval = group.intervals.get(metric)
        low, high = (interval.low, interval.high) if interval else (value, value)
        return low, value, high, overall

    found = [points(group) for group in groups]
    ends = [overall, *(point for each in found for point in each)]
    start, length = min(ends), max(ends) - min(ends)
    placed = [[(at - start) / length if length else 0.5 for at in each] for each in found]
    return [Cell("", whisker=Whisker(*each) if each else None) for each in placed]
