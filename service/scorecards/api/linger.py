"""Let a caller who is still uploading hear an early refusal.

Closing a socket with unread data resets it, and the caller sees a broken pipe in place of our
answer. On a kept-alive connection uvicorn discards the rest of the body; here the same is done for
callers that asked to close, as `urllib` and many proxies do.
"""

import asyncio
from contextlib import suppress

from starlette.types import ASGIApp, Message, Receive, Scope, Send

_LINGER_SECONDS = 5


class Linger:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not _closes(scope):
            await self._app(scope, receive, send)
            return
        unread = True

        async def read() -> Message:
            nonlocal unread
            message = await receive()
            unread = message.get("more_body", False)
            return message

        async def answer(message: Message) -> None:
            if unread and message["type"] == "http.response.body" and not message.get("more_body"):
                await send({**message, "more_body": True})
                with suppress(TimeoutError):
                    async with asyncio.timeout(_LINGER_SECONDS):
                        while unread:
                            await read()
                message = {"type": "http.response.body"}
            await send(message)

        await self._app(scope, read, answer)


def _closes(scope: Scope) -> bool:
    return scope["http_version"] == "1.0" or any(
        name == b"connection" and value.lower() == b"close" for name, value in scope["headers"]
    )
