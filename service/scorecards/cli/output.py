"""Where a result goes, in which format, and the exit code that it earns."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from pydantic_core import to_json

from scorecards.errors import bad_option, did_you_mean, listing, shorten
from scorecards.reports import render
from scorecards.reports.text import label, number, one_line
from scorecards.results.base import Result
from scorecards.results.drift import Drift
from scorecards.results.scorecard import Scorecard

PASS, FAIL, ERROR, INCONCLUSIVE = range(4)

_EXIT_CODES = {None: PASS, "pass": PASS, "fail": FAIL, "inconclusive": INCONCLUSIVE}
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
}
_MAX_COMPLAINT = 2_000


def choose_format(offered: Sequence[str], named: str | None, to: Path | None) -> str:
    """The format named, else the one that suits the destination."""
    if to is not None:
        format = named or _SUFFIXES.get(to.suffix.lower(), "json")
    else:
        format = named or ("text" if sys.stdout.isatty() else "json")
    if format not in (known := ("text", *offered)):
        detail = f"This command writes {listing(known)}, not {shorten(format)!r}."
        raise bad_option("format", detail + did_you_mean(format, known))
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


def written(result: Result, format: str) -> bytes | None:
    """The result in a format. `None` for text, which depends on the terminal that it goes to."""
    if format == "text":
        return None
    data = to_json(result.to_dict()) if format == "json" else render(result, format).encode()
    return data if data.endswith(b"\n") else data + b"\n"


def deliver(result: Result, data: bytes | None, to: Path | None) -> int:
    """Write the result, show it to whoever is watching, and give the exit code."""
    if to is not None:
        _save(result, data, to)
    as_text = sys.stdout.isatty() if to else data is None
    try:
        if as_text:
            from scorecards.cli.terminal import as_text as shown

            sys.stdout.write(shown(result, sys.stdout))
        elif to is None and data:
            sys.stdout.buffer.write(data)
        sys.stdout.flush()
    except BrokenPipeError:  # As under `| head`. The verdict still decides the exit code.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    if not as_text:
        for objection in _objections(result):
            complain(objection)
    if isinstance(result, Drift):
        return FAIL if result.drifted else PASS
    return _EXIT_CODES[result.verdict] if isinstance(result, Scorecard) else PASS


def complain(message: str) -> None:
    print(one_line(message, _MAX_COMPLAINT), file=sys.stderr)


def _save(result: Result, data: bytes | None, to: Path) -> None:
    if data is None:
        from scorecards.cli.terminal import as_text as shown

        data = shown(result, None).encode()
    try:
        to.write_bytes(data)
    except OSError as error:
        detail = f"The file {str(to)!r} cannot be written: {error.strerror}. Check --output."
        raise bad_option("output", detail, "unwritable_file") from None


def _objections(result: Result) -> Iterator[str]:
    """Why the exit code is not 0, for the log of a job that sent the result elsewhere."""
    if isinstance(result, Scorecard):
        for check in result.checks or []:
            if check.status != "pass":
                yield f"{check.status}: {check.require}: {check.detail}"
    elif isinstance(result, Drift):
        for column in result.columns:
            if column.drifted:
                yield f"drifted: {label(column.column)}: PSI {number(column.psi)}"
