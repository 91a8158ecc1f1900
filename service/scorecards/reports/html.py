"""A report as HTML that needs no script and no network."""

from typing import Any

from scorecards.contract.results.base import Result
from scorecards.reports.blocks import Cell, Report
from scorecards.reports.charts.palette import SERIES
from scorecards.reports.outline import fitting, outline
from scorecards.reports.templating import TEMPLATES

_MAX_BYTES = 480_000


def document(result: Result) -> str:
    """One self-contained file."""
    report = outline(result)
    return TEMPLATES.get_template("document.html").render(title=report.title, body=_body(report))


def fragment(result: Result) -> str:
    """One element, whose styles reach nothing outside it."""
    return _body(outline(result))


def _body(report: Report) -> str:
    macros: Any = TEMPLATES.get_template("report.html").make_module(
        {"Cell": Cell, "palette": SERIES}
    )
    room = _MAX_BYTES - len(macros.report(report, []).encode())
    return str(macros.report(report, fitting(report.sections, macros.section, room)))
