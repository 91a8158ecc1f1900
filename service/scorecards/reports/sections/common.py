"""What the sections of all reports share."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeVar

from scorecards.contract.labels import Label
from scorecards.contract.results.base import Notice
from scorecards.reports import text
from scorecards.reports.blocks import Block, Cell, Folded, Section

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


def positive_label_facts(label: Label | None) -> list[str]:
    return [] if label is None else [f"positive label: {text.label(label)}"]


def more(count: int, noun: str, blocks: Sequence[Block]) -> list[Block]:
    """The blocks folded under a title such as `3 more columns`; or nothing, for a count of 0."""
    return [Folded(text.counted(count, f"more {noun}"), blocks)] if count else []


def bar(value: float | None, longest: float) -> Cell:
    return Cell("", bar=max(value, 0) / longest if value and longest > 0 else 0)
