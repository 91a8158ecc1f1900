"""Errors as `application/problem+json` (RFC 9457)."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from http import HTTPStatus

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from scorecards.contract.errors import (
    Fault,
    LimitError,
    ScorecardsError,
    UnreadableError,
    UnsupportedFormatError,
    did_you_mean,
    shorten,
)
from scorecards.contract.results.base import Record
from scorecards.jobs import JOBS

MEDIA_TYPE = "application/problem+json"


class UnauthorizedError(ScorecardsError):
    """The request lacks a valid key."""


class StalledError(ScorecardsError):
    """The body stopped arriving."""


class BusyError(ScorecardsError):
    """The server is full for now."""


_STATUSES: dict[type[ScorecardsError], int] = {
    UnreadableError: 400,
    UnauthorizedError: 401,
    StalledError: 408,
    LimitError: 413,
    UnsupportedFormatError: 415,
    BusyError: 503,
}
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "2"}}
# Python renames these two in 3.13, and an answer must not depend on the interpreter.
_TITLES = {413: "Content Too Large", 422: "Unprocessable Content"}


@dataclass(frozen=True, kw_only=True)
class Problem(Record):
    """Why a request was refused (RFC 9457)."""

    type: str = "about:blank"
    title: str
    status: int
    code: str
    """The kind of fault. It is stable, so programs may branch on it."""
    detail: str
    """What is wrong, and what to change."""
    errors: list[Fault]
    """Up to 20 of the places at fault."""


class ProblemResponse(Response):
    media_type = MEDIA_TYPE

    def __init__(
        self, status: int, error: ScorecardsError, headers: Mapping[str, str] | None = None
    ) -> None:
        title = _TITLES.get(status, HTTPStatus(status).phrase)
        problem = Problem(
            title=title, status=status, code=error.code, detail=error.detail, errors=[*error.errors]
        )
        # ASCII only: a caller's value may hold a lone surrogate, which UTF-8 cannot.
        body = json.dumps(problem.to_dict(), default=_known_places)
        super().__init__(body, status, headers or _HEADERS.get(status))


def _known_places(fault: Fault) -> dict[str, object]:
    return {name: value for name, value in asdict(fault).items() if value is not None}


async def refusal(request: Request, error: Exception) -> Response:
    """The answer to one of our own errors, or to the router's."""
    if isinstance(error, HTTPException):
        status, headers = error.status_code, error.headers
        error = _routing_error(request, error)
    else:
        status = next((code for kind, code in _STATUSES.items() if isinstance(error, kind)), 422)
        headers = None
    assert isinstance(error, ScorecardsError)
    request.state.error_code = error.code
    return ProblemResponse(status, error, headers)


def _routing_error(request: Request, error: HTTPException) -> ScorecardsError:
    path = shorten(request.scope["path"])
    if error.status_code == 404:
        hint = did_you_mean(path, [*(job.route for job in JOBS), "/v1/catalogue", "/healthz"])
        return ScorecardsError(
            "not_found", f"Nothing is at {path!r}.{hint} /docs lists the routes."
        )
    if error.status_code == 405:
        allowed = (error.headers or {}).get("Allow", "GET")
        detail = f"{path!r} does not take {shorten(request.method)}. Use {allowed}."
        return ScorecardsError("method_not_allowed", detail)
    return ScorecardsError("bad_request", error.detail)
