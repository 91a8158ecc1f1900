"""What the sections of all reports share."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeVar

from scorecards.reports import text
from scorecards.reports.blocks import Cell, Section
from scorecards.results.base import Notice

T = TypeVar("T")

MOST_ROWS = 20
"""A longer table is a wall of figures: it is cut, and says so."""


def sections_of(result: T, writers: Iterable[Callable[[T], Section | None]]) -> list[Section]:
    return [section for write in writers if (section := write(result))]


def warnings(notices: Sequence[Notice]) -> list[str]:
    messages = list(dict.fromkeys(notice.message for notice in notices))
    shown = [text.one_line(message) for message in messages[:MOST_ROWS]]
    return [*shown, *filter(None, [text.left_out(len(shown), len(messages), "warnings")])]


def row_facts(rows: int, dropped: Mapping[str, int]) -> list[str]:
    causes = {"zero_weight": "weight 0"}
    return [
        text.counted(rows, "row"),
        *(
            f"{count:,} dropped ({causes.get(cause, f'no {cause}')})"
            for cause, count in dropped.items()
        ),
    ]


def bar(value: float | None, longest: float) -> Cell:
    return Cell("", bar=max(value, 0) / longest if value and longest > 0 else 0)
