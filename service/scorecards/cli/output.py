"""Where a result goes, and in which format."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from scorecards.cli import exits
from scorecards.contract.errors import bad_option
from scorecards.contract.results.base import Result
from scorecards.reports import check_format, render

_SUFFIXES = {
    ".txt": "text",
    ".html": "html",
    ".htm": "html",
    ".md": "markdown",
    ".prom": "prometheus",
    ".svg": "svg",
    ".mmd": "mermaid",
    ".dot": "dot",
    ".gv": "dot",
    # Formats that no command writes: JSON under such a name would only mislead.
    **{f".{name}": name for name in ("csv", "tsv", "parquet", "xlsx", "pdf", "png", "gz")},
}


def choose_format(offered: Sequence[str], named: str | None, to: Path | None) -> str:
    """The format named, else the one that suits the destination."""
    if to is not None:
        format = named or _SUFFIXES.get(to.suffix.lower(), "json")
    else:
        format = named or ("text" if sys.stdout.isatty() else "json")
    check_format(format, offered)
    return format


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """On a terminal, a line that names the current step and counts the time, then goes away."""
    if not sys.stderr.isatty():
        yield lambda step: None
        return
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TimeElapsedColumn

    columns = SpinnerColumn(), "{task.description}", TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as line:
        task = line.add_task("Starting")
        yield lambda step: line.update(task, description=step)


def written(result: Result, format: str, to: Path | None) -> bytes | None:
    """The bytes to write. `None` for text on standard output, which is fitted as it is shown."""
    if format == "text" and to is None:
        return None
    return render(result, format).removesuffix("\n").encode() + b"\n"


def deliver(result: Result, data: bytes | None, to: Path | None) -> int:
    """Write the result, show it to whoever is watching, and give the exit code."""
    if to and data:
        _save(data, to)
    shows_tables = sys.stdout.isatty() if to else data is None
    try:
        if shows_tables:
            from scorecards.reports.terminal import tables

            sys.stdout.write(tables(result, sys.stdout))
        elif to is None and data:
            sys.stdout.buffer.write(data)
        sys.stdout.flush()
    except BrokenPipeError:  # As under `| head`. The verdict still decides the exit code.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    if not shows_tables:
        for objection in exits.objections(result):
            exits.complain(objection)
    return exits.code_of(result)


def _save(data: bytes, to: Path) -> None:
    try:
        to.write_bytes(data)
    except OSError as error:
        detail = f"The file {str(to)!r} cannot be written: {error.strerror}. Check --output."
        raise bad_option("output", detail, "unwritable_file") from None
