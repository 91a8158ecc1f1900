"""The web page: static files, which do all their work through the public API."""

from collections.abc import Awaitable, Callable
from pathlib import Path

from fastapi import APIRouter
from fastapi.responses import FileResponse

from scorecards.api.example_tables import EXAMPLE_TABLES

_WEB = Path(__file__).with_name("web")
_MEDIA_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
    ".csv": "text/csv",
}
_HEADERS = {
    # The report is shown in a frame that inherits this policy, and its styles are inline.
    "Content-Security-Policy": (
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-cache",
}


def _sender(file: Path) -> Callable[[], Awaitable[FileResponse]]:
    async def send() -> FileResponse:
        return FileResponse(file, headers=_HEADERS, media_type=_MEDIA_TYPES[file.suffix])

    return send


def _router() -> APIRouter:
    """A route for each file, so that no request ever names a path."""
    files = {
        "/": _WEB / "index.html",
        **{f"/web/{file.name}": file for file in _WEB.iterdir() if file.suffix != ".html"},
        **{f"/web/examples/{file.name}": file for file in EXAMPLE_TABLES.glob("*.csv")},
    }
    routes = APIRouter(include_in_schema=False)
    for path, file in files.items():
        routes.add_api_route(path, _sender(file), methods=["GET", "HEAD"])
    return routes


router = _router()
