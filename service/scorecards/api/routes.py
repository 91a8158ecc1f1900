"""The routes under `/v1`: one for each job, and the catalogue."""

from collections.abc import Awaitable, Callable
from contextlib import closing
from functools import partial
from typing import Any

from fastapi import APIRouter, Depends, Request, Response

from scorecards.api import formats
from scorecards.api.admission import Admission
from scorecards.api.keys import key_check
from scorecards.api.options import gather
from scorecards.api.settings import Settings
from scorecards.api.upload import Upload
from scorecards.contract.errors import InputError, LimitError, UnreadableError
from scorecards.contract.limits import Limits
from scorecards.jobs import JOBS, Job
from scorecards.jobs.catalogue import catalogue
from scorecards.jobs.columns import COLUMNS
from scorecards.reports import prepare

SERVED_JOBS: tuple[Job[Any, Any], ...] = (*JOBS, COLUMNS)


def v1_router(settings: Settings) -> APIRouter:
    guards = [Depends(key_check(settings.api_keys))] if settings.api_keys else []
    router = APIRouter(dependencies=guards)
    admission = Admission(settings)

    def endpoint(job: Job[Any, Any]) -> Callable[[Request], Awaitable[Response]]:
        async def post(request: Request) -> Response:
            with closing(Upload(request, settings)) as upload:
                return await admission.run(partial(_answer, job, request), upload)

        return post

    for job in SERVED_JOBS:
        router.add_api_route(job.route, endpoint(job), methods=["POST"], name=job.name)

    @router.get("/v1/catalogue")
    def get_catalogue() -> Response:
        return formats.respond(catalogue())

    return router


def _answer(job: Job[Any, Any], http: Request, body: bytes, limits: Limits) -> Response:
    try:
        options = gather(job.request, http.scope["query_string"], http.headers, body, limits)
        accept = http.headers.get("accept", "")
        format = formats.choose(job.formats, options.pop("format", None), accept)
        result = job.run(prepare(job.request.parse(options), format), limits)
    except InputError as error:
        if isinstance(error, LimitError) or not _flattened_by_curl(http, body):
            raise
        raise UnreadableError(
            "no_line_ends",
            "The body is one line and no JSON document. `curl -d` strips a file's line ends: "
            "use `curl --data-binary @FILE`, with the @.",
        ) from None
    return formats.respond(result, format)


def _flattened_by_curl(http: Request, body: bytes) -> bool:
    """`curl -d @FILE` calls its body a form, and removes each CR, LF and NUL from it."""
    return (
        http.headers.get("content-type") == "application/x-www-form-urlencoded"
        and bool(body)
        and not any(byte in body for byte in b"\n\r\0")
        and (b"}{" in body or not body.lstrip(b"\xef\xbb\xbf \t").startswith((b"{", b"[")))
    )
