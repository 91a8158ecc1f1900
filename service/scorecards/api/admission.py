"""Who gets memory and a thread, and when.

There are two lanes, so that small requests never wait behind large ones. A body's size says little
of its cost (a few kilobytes may expand to millions of rows), so the small lane runs under tight
limits, and whatever they refuse starts again in the large lane. A large body is mostly left unread
until it has a place, and gives that place up while it is slow to arrive.
"""

import asyncio
from contextlib import suppress
from dataclasses import asdict

from scorecards.api.lane import Lane, T, Work
from scorecards.api.meters import LaneGauges
from scorecards.api.room import Room
from scorecards.api.settings import Settings
from scorecards.api.upload import Upload
from scorecards.contract.errors import LimitError
from scorecards.contract.limits import Limits

SMALL_BODY_BYTES = 2**20
_SMALL_BODIES_HELD = 128 * SMALL_BODY_BYTES
_SMALL_WORK = {name: most // 64 for name, most in asdict(Limits()).items()}
_PROMPT_UPLOAD_SECONDS = 1.0


class Admission:
    def __init__(self, settings: Settings, gauges: LaneGauges | None = None) -> None:
        gauges = gauges or LaneGauges()
        tight = {name: min(most, getattr(settings, name)) for name, most in _SMALL_WORK.items()}
        self._small = Lane(
            "small", settings.small_jobs, settings.small_queue, Limits(**tight), settings, gauges
        )
        self._large = Lane(
            "large", settings.large_jobs, settings.large_queue, settings, settings, gauges
        )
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
                    async with self._small.place(upload):
                        return await self._small.run(work, upload)
            return await self._run_large(work, upload)

    async def _run_large(self, work: Work[T], upload: Upload) -> T:
        async with self._large.place(upload):
            with suppress(TimeoutError):
                await asyncio.wait_for(upload.read(), _PROMPT_UPLOAD_SECONDS)
            if upload.complete:
                return await self._large.run(work, upload)
        with self._slow_uploads.share() as grow_to:
            grow_to(upload.size)
            await upload.read(on_growth=grow_to)
            async with self._large.place(upload):
                return await self._large.run(work, upload)
