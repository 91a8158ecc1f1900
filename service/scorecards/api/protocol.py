"""What happens on a connection before the app sees a request."""

import asyncio
from typing import Any

import h11
from uvicorn.protocols.http.h11_impl import H11Protocol

from scorecards.api.problems import ProblemResponse
from scorecards.contract.errors import UnreadableError

MAX_HEAD_BYTES = 256 * 2**10

_NOT_HTTP = UnreadableError(
    "invalid_http",
    "The request is not valid HTTP/1.1. Percent-encode spaces and non-ASCII text in the query, and "
    f"keep it and the headers under {MAX_HEAD_BYTES:,} bytes; long options fit in the body.",
)


class Protocol(H11Protocol):
    """uvicorn's own would answer in plain text, and wait for a request's headers for ever."""

    def __init__(self, patience: float, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._patience = patience

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._watch = self.loop.call_later(self._patience, self._close_if_stuck, None)

    def connection_lost(self, exc: Exception | None) -> None:
        self._watch.cancel()
        super().connection_lost(exc)

    def _close_if_stuck(self, finished_before: object) -> None:
        """Close if a caller that had no answer due at the last look has begun no request since."""
        if self.cycle is finished_before:
            self.transport.close()
            return
        # Between requests, uvicorn's keep-alive timer runs until the first byte of the next.
        unwatched = self.cycle.response_complete and self.timeout_keep_alive_task is None
        finished = self.cycle if unwatched else None
        self._watch = self.loop.call_later(self._patience, self._close_if_stuck, finished)

    def send_400_response(self, msg: str) -> None:
        if self.conn.our_state in (h11.IDLE, h11.SEND_RESPONSE):
            problem = ProblemResponse(400, _NOT_HTTP, {"Connection": "close"})
            head = h11.Response(status_code=400, headers=problem.raw_headers, reason="Bad Request")
            self.transport.write(self.conn.send(head) + problem.body)
        self.transport.close()
