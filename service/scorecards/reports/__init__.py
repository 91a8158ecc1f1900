"""Results as people and other tools read them. Chart code loads only when a chart is drawn."""

from pkgutil import resolve_name
from typing import TypeVar

from scorecards.results.base import Result
from scorecards.schemas.base import Request
from scorecards.schemas.scorecard import JudgingOptions, MergeRequest

__all__ = ["MEDIA_TYPES", "notebook_html", "prepare", "render"]

RequestT = TypeVar("RequestT", bound=Request)

MEDIA_TYPES = {
    "json": "application/json",
    "html": "text/html; charset=utf-8",
    "markdown": "text/markdown; charset=utf-8",
    "prometheus": "text/plain; version=0.0.4; charset=utf-8",
    "svg": "image/svg+xml",
    "mermaid": "text/vnd.mermaid; charset=utf-8",
    "dot": "text/vnd.graphviz; charset=utf-8",
}

_WRITERS = {
    "html": "html:document",
    "markdown": "markdown:comment",
    "prometheus": "prometheus:gauges",
    "svg": "charts.tree:document",
    "mermaid": "flowchart:mermaid",
    "dot": "flowchart:dot",
}


def prepare(request: RequestT, format: str) -> RequestT:
    """The request whose result holds all that `format` can show: HTML draws the curves."""
    if format == "html" and isinstance(request, JudgingOptions) and _has_curves(request):
        return request.model_copy(update={"include": (*request.include, "curves")})
    return request


def _has_curves(request: JudgingOptions) -> bool:
    """A regression's curves need the rows, which its summaries no longer have."""
    if not isinstance(request, MergeRequest):
        return True
    match request.summaries[0].get("summary", request.summaries[0]):
        case {"terms": {"job": "classification"}}:
            return True
    return False


def render(result: Result, format: str) -> str:
    """The result in any of its job's formats but JSON."""
    return _write(_WRITERS[format], result)


def notebook_html(result: Result) -> str:
    """The report as a piece of another page, whose styles it leaves alone."""
    return _write("html:fragment", result)


def _write(writer: str, result: Result) -> str:
    written: str = resolve_name(f"{__name__}.{writer}")(result)
    return written
