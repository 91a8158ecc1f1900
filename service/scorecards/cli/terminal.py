"""A report as text for a terminal. Everything goes through `Text`, which reads no markup."""

import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import TextIO

from rich import box
from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.table import Table as Grid
from rich.text import Text

from scorecards.reports.blocks import Block, Cell, Folded, Items, Report, Table
from scorecards.reports.outline import outline
from scorecards.reports.text import UNDEFINED, one_line
from scorecards.results.base import Result

_COLOURS = {None: "", "good": "green", "bad": "red", "caution": "yellow"}
_MAX_WIDTH = 140
_PROSE_WIDTH = 110
_SHORT_NAME = 24
_MAX_TEXT = 2_000


def as_text(result: Result, stream: TextIO | None) -> str:
    """The report, in the width, colours and characters that suit `stream`, or a file if `None`."""
    console = Console(file=stream or io.StringIO())
    console.width = min(console.width, _MAX_WIDTH) if console.is_terminal else _MAX_WIDTH
    with console.capture() as capture:
        for part in _report(outline(result)):
            console.print(part)
    lines = "".join(f"{line.rstrip()}\n" for line in capture.get().splitlines())
    return lines.encode(console.encoding, "replace").decode(console.encoding)


def _report(report: Report) -> Iterator[RenderableType]:
    """Warnings and the verdict come last, where the eye rests when the text has scrolled by."""
    yield _text(report.title, "bold")
    yield _text(" · ".join(report.facts), "dim")
    for section in report.sections:
        if body := list(_blocks(section.blocks)):
            yield from ("", _text(section.title, "bold cyan"))
            yield from [_text(section.lead)] if section.lead else []
            yield from body
    if report.warnings:
        yield from ("", _text("Read with care", "bold yellow"), _bullets(report.warnings))
    if verdict := report.verdict:
        word = _text(f"{verdict.word}. ", f"bold {_COLOURS[verdict.tone]}")
        yield from ("", Text.assemble(word, _text(verdict.reason)))
        yield from _blocks([verdict.checks] if verdict.checks else [])


def _blocks(blocks: Iterable[Block]) -> Iterator[RenderableType]:
    """Charts are passed over. Nothing can be unfolded here, so a single folded block is shown."""
    for block in blocks:
        if isinstance(block, Table):
            yield from ("", _text(block.title, "bold")) if block.title else ()
            yield _FittedTable(block)
            yield from [_text(block.note, "dim")] if block.note else []
        elif isinstance(block, Items):
            yield _bullets(block.lines)
        elif isinstance(block, Folded) and len(block.blocks) == 1:
            yield from ("", _text(block.title, "dim"), *_blocks(block.blocks))
        elif isinstance(block, Folded):
            yield from ("", _text(f"{block.title} in the HTML and the JSON.", "dim"))


@dataclass(frozen=True)
class _FittedTable:
    table: Table

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        table = self.table if options.max_width >= _PROSE_WIDTH else _without_prose(self.table)
        grid = _grid(table, before_note=" ")
        natural = console.measure(grid, options=options.update_width(_MAX_TEXT)).maximum
        # A note wraps as a whole, under its figure.
        yield grid if natural <= options.max_width else _grid(table, before_note="\n")


def _without_prose(table: Table) -> Table:
    """Drop the explanations beside figures, but for those that say why one is undefined."""
    if not table.align.endswith("rp"):
        return table
    rows = [
        row if any(getattr(cell, "text", cell) == UNDEFINED for cell in row) else [*row[:-1], ""]
        for row in table.rows
    ]
    header = [*table.header[:-1], ""]
    align = table.align if any(row[-1] for row in rows) else f"{table.align[:-1]}g"
    return replace(table, header=header, rows=rows, align=align)


def _grid(table: Table, before_note: str) -> Grid:
    grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    shown = [place for place, align in enumerate(table.align) if align != "g"]
    for place in shown:
        is_figure = table.align[place] == "r"
        grid.add_column(
            _text(table.header[place]), justify="right" if is_figure else "left", overflow="fold"
        )
    rows = [[_cell(row[place], before_note) for place in shown] for row in table.rows]
    grid.columns[0].no_wrap = all(row[0].cell_len <= _SHORT_NAME for row in rows)
    for row in rows:
        grid.add_row(*row)
    return grid


def _cell(cell: Cell | str, before_note: str) -> Text:
    if isinstance(cell, str):
        return _text(cell)
    note: list[str | Text] = [before_note, _text(f"({cell.note})", "dim")] if cell.note else []
    return Text.assemble(_text(cell.text, _COLOURS[cell.tone]), *note)


def _bullets(lines: Iterable[str]) -> Grid:
    grid = Grid.grid("", "", padding=(0, 1))
    grid.columns[1].overflow = "fold"
    for line in lines:
        grid.add_row("-", _text(line))
    return grid


def _text(text: str, style: str = "") -> Text:
    return Text(one_line(text, _MAX_TEXT), style)
