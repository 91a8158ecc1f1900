"""Who gets memory and a thread, and when.

There are two lanes, so that small requests never wait behind large ones. A body's size says little
of its cost (a few kilobytes may expand to millions of rows), so the small lane runs under tight
limits, and whatever they refuse starts again in the large lane. A large body is left unread until
it has a place, and gives that place up while it is slow to arrive.
"""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, contextmanager, suppress
from copy import copy
from dataclasses import asdict
from typing import TypeVar

from scorecards.api.problems import BusyError
from scorecards.api.settings import Settings
from scorecards.api.upload import Upload
from scorecards.contract.errors import LimitError, ScorecardsError
from scorecards.contract.limits import Limits

T = TypeVar("T")
Work = Callable[[bytes, Limits], T]

SMALL_BODY_BYTES = 2**20
_SMALL_BODIES_HELD = 128 * SMALL_BODY_BYTES
_SMALL_WORK = {name: most // 64 for name, most in asdict(Limits()).items()}
_PROMPT_UPLOAD_SECONDS = 1.0


def _busy(cause: str) -> BusyError:
    return BusyError("busy", f"The server is full: {cause}. Send the request again shortly.")


class Lane:
    """A few places to work in, each with a thread, and a bounded queue before them."""

    def __init__(self, name: str, places: int, queue: int, patience: float, limits: Limits) -> None:
        self._name = name
        self._places = asyncio.Semaphore(places)
        self._threads = ThreadPoolExecutor(places, thread_name_prefix=name)
        self._vacancies = places + queue
        self._patience = patience
        self._limits = limits

    def refuse_if_full(self) -> None:
        if not self._vacancies:
            raise _busy(f"its queue of {self._name} requests has no room")

    @asynccontextmanager
    async def place(self) -> AsyncIterator[None]:
        self.refuse_if_full()
        self._vacancies -= 1
        try:
            await self._wait_for_turn()
            try:
                yield
            finally:
                self._places.release()
        finally:
            self._vacancies += 1

    async def _wait_for_turn(self) -> None:
        try:
            async with asyncio.timeout(self._patience):
                await self._places.acquire()
        except TimeoutError:
            raise _busy(f"this request waited {self._patience:g} s for its turn") from None

    async def run(self, work: Work[T], upload: Upload) -> T:
        def attempt() -> T | ScorecardsError:
            try:
                return work(upload.body(), self._limits)
            except ScorecardsError as error:
                # Without its traceback, which would keep the table alive until a full collection.
                return copy(error)

        outcome = await asyncio.get_running_loop().run_in_executor(self._threads, attempt)
        if isinstance(outcome, ScorecardsError):
            raise outcome
        return outcome


class Room:
    """Memory for bodies that have no place in a lane. Each is charged only for what has arrived."""

    def __init__(self, size: int) -> None:
        self._free = size

    @contextmanager
    def share(self) -> Iterator[Callable[[int], None]]:
        held = 0

        def grow_to(size: int) -> None:
            nonlocal held
            if size - held > self._free:
                raise _busy("too many uploads are under way")
            self._free -= size - held
            held = size

        try:
            yield grow_to
        finally:
            self._free += held


class Admission:
    def __init__(self, settings: Settings) -> None:
        tight = {name: min(most, getattr(settings, name)) for name, most in _SMALL_WORK.items()}
        wait = settings.queue_seconds
        self._small = Lane(
            "small", settings.small_jobs, settings.small_queue, wait, Limits(**tight)
        )
        self._large = Lane("large", settings.large_jobs, settings.large_queue, wait, settings)
        self._beginnings = Room(_SMALL_BODIES_HELD)
        self._slow_uploads = Room(settings.max_body_bytes)

    async def run(self, work: Work[T], upload: Upload) -> T:
        """Read the body when there is room for it, and do the work off the event loop."""
        if upload.declared_size > SMALL_BODY_BYTES:
            self._large.refuse_if_full()
        with self._beginnings.share() as grow_to:
            # Whoever trickles never gets past this, and so never takes a place from others.
            await upload.read(until=SMALL_BODY_BYTES, on_growth=grow_to)
            if upload.size <= SMALL_BODY_BYTES:
                with suppress(LimitError):
                    async with self._small.place():
                        return await self._small.run(work, upload)
            return await self._run_large(work, upload)

    async def _run_large(self, work: Work[T], upload: Upload) -> T:
        async with self._large.place():
            with suppress(TimeoutError):
                await asyncio.wait_for(upload.read(), _PROMPT_UPLOAD_SECONDS)
            if upload.complete:
                return await self._large.run(work, upload)
        with self._slow_uploads.share() as grow_to:
            grow_to(upload.size)
            await upload.read(on_growth=grow_to)
            async with self._large.place():
                return await self._large.run(work, upload)
