"""A few places to work in, each with a thread, and a bounded queue before them."""

import asyncio
import math
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from copy import copy
from time import monotonic
from typing import TypeVar

from scorecards.api.meters import LaneGauges
from scorecards.api.problems import BusyError, OverdueError
from scorecards.api.room import Room
from scorecards.api.settings import Settings
from scorecards.api.upload import Upload
from scorecards.contract.checkpoint import Stopped, stopping_when
from scorecards.contract.errors import ScorecardsError
from scorecards.contract.limits import Limits

T = TypeVar("T")
Work = Callable[[bytes, Limits], T]

_READ_AHEAD_BYTES = 256 * 2**20


class Lane:
    def __init__(
        self,
        name: str,
        places: int,
        queue: int,
        limits: Limits,
        settings: Settings,
        gauges: LaneGauges,
    ) -> None:
        self._name = name
        self._places = asyncio.Semaphore(places)
        self._threads = ThreadPoolExecutor(places, thread_name_prefix=name)
        self._vacancies = places + queue
        self._limits = limits
        self._patience = settings.queue_seconds
        self._job_seconds = settings.job_seconds or math.inf
        self._read_ahead = Room(_READ_AHEAD_BYTES)
        self._running = gauges.running.labels(name)
        self._waiting = gauges.waiting.labels(name)

    def refuse_if_full(self) -> None:
        if not self._vacancies:
            raise BusyError.because(f"its queue of {self._name} requests has no room")

    @asynccontextmanager
    async def place(self, upload: Upload) -> AsyncIterator[None]:
        self.refuse_if_full()
        self._vacancies -= 1
        try:
            await (self._wait_for_turn(upload) if self._places.locked() else self._places.acquire())
            try:
                yield
            finally:
                self._places.release()
        finally:
            self._vacancies += 1

    async def _wait_for_turn(self, upload: Upload) -> None:
        def give_up() -> None:
            if not wait.expired():
                wait.reschedule(0)

        try:
            async with asyncio.timeout(self._patience) as wait:
                with (
                    self._waiting.track_inprogress(),
                    upload.watched(self._read_ahead, on_failure=give_up),
                ):
                    await self._places.acquire()
        except TimeoutError:
            cause = f"this request waited {self._patience:g} s for its turn"
            raise upload.failure or BusyError.because(cause) from None

    async def run(self, work: Work[T], upload: Upload) -> T:
        """Work on a complete upload. Stopped work keeps its place until its thread is free."""
        deadline = monotonic() + self._job_seconds

        def attempt() -> T | ScorecardsError:
            try:
                with stopping_when(lambda: upload.failure is not None or monotonic() > deadline):
                    return work(upload.body(), self._limits)
            except Stopped:
                return OverdueError.after(self._job_seconds)
            except ScorecardsError as error:
                # Without its traceback, which would keep the table alive until a full collection.
                return copy(error)

        with self._running.track_inprogress(), upload.watched(self._read_ahead):
            outcome = await asyncio.get_running_loop().run_in_executor(self._threads, attempt)
        outcome = copy(upload.failure) or outcome
        if isinstance(outcome, ScorecardsError):
            raise outcome
        return outcome
