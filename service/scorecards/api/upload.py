"""A request's body as it arrives: bounded in size, and in how long it may stall."""

import asyncio
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from copy import copy
from io import BytesIO

from starlette.requests import Request

from scorecards.api.problems import BusyError, GoneError, StalledError
from scorecards.api.room import Room
from scorecards.api.settings import Settings
from scorecards.contract.errors import ScorecardsError
from scorecards.tables.formats.json_text import JSON_REMEDY

_PROGRESS_BYTES = 64 * 2**10
"""Less than this in `stall_seconds` is a stall, or a byte now and then would hold on for ever."""

_READ_AHEAD_AFTER_SECONDS = 1.0
_SEND_LESS = "Send only the columns in use, as Parquet or Arrow, or merge summaries of the parts."


class Upload:
    def __init__(self, request: Request, settings: Settings) -> None:
        self._receive = request.receive
        self._settings = settings
        self._is_json = request.headers.get("content-type", "").split(";")[0] == "application/json"
        self._buffer = BytesIO()  # It hands its bytes over uncopied, unlike a bytearray or a join.
        self.complete = False
        self.failure: ScorecardsError | None = None
        """What went wrong while it was watched: as a rule, that the caller hung up."""
        self.declared_size = int(request.headers.get("content-length", 0))
        self._enforce(self.declared_size)

    @property
    def size(self) -> int:
        return self._buffer.tell()

    def body(self) -> bytes:
        return self._buffer.getvalue()

    def close(self) -> None:
        self._buffer.close()

    async def read(
        self, *, until: float = math.inf, on_growth: Callable[[int], None] = lambda size: None
    ) -> None:
        """Read to the end or past `until` bytes. Once cancelled, it can be called again."""
        patience = self._settings.stall_seconds
        while not self.complete and self.size <= until:
            goal = min(self.size + _PROGRESS_BYTES, until)
            try:
                async with asyncio.timeout(patience):
                    while not self.complete and self.size <= goal:
                        await self._read_chunk()
                        on_growth(self.size)
            except TimeoutError:
                raise StalledError(
                    "upload_stalled",
                    f"The body stalled for {patience:g} s (SCORECARDS_STALL_SECONDS) after "
                    f"{self.size:,} bytes. Check its Content-Length, and send it again.",
                ) from None

    @contextmanager
    def watched(self, room: Room, on_failure: Callable[[], None] = lambda: None) -> Iterator[None]:
        """Set `failure` if the caller hangs up while the block runs."""

        async def watch() -> None:
            try:
                await self._read_until_hang_up(room)
            except ScorecardsError as error:
                self.failure = copy(error)
                on_failure()

        watcher = asyncio.create_task(watch())
        try:
            yield
        finally:
            watcher.cancel()

    async def _read_until_hang_up(self, room: Room) -> None:
        """A hang-up arrives behind the body. So one that waits long is read, if there is room."""
        with room.share() as grow_to:
            while not self.complete:
                await asyncio.sleep(_READ_AHEAD_AFTER_SECONDS)
                with suppress(BusyError):
                    grow_to(max(self.declared_size, self.size))
                    await self.read(on_growth=grow_to)
            while True:
                await self._read_chunk()

    async def _read_chunk(self) -> None:
        message = await self._receive()
        if message["type"] == "http.disconnect":
            raise GoneError("disconnected", "The caller left before the answer was ready.")
        self._buffer.write(message.get("body", b""))
        self.complete = not message.get("more_body", False)
        self._enforce(self.size)

    def _enforce(self, size: int) -> None:
        self._settings.enforce("max_body_bytes", size, "bytes of body", _SEND_LESS)
        if self._is_json:
            self._settings.enforce("max_json_bytes", size, "bytes of JSON", JSON_REMEDY)
