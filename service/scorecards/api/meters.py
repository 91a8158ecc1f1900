"""The server's own Prometheus metrics."""

import os
from contextlib import suppress
from pathlib import Path

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector, mark_process_dead

from scorecards.api.server import SHARED_METRICS

_SECONDS = (0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)


class LaneGauges:
    def __init__(self, registry: CollectorRegistry | None = None) -> None:
        def gauge(name: str, meaning: str) -> Gauge:
            return Gauge(name, meaning, ["lane"], registry=registry, multiprocess_mode="livesum")

        self.running = gauge("scorecards_jobs_running", "Requests being worked on.")
        self.waiting = gauge("scorecards_jobs_waiting", "Requests waiting for their turn.")


class Meters:
    def __init__(self) -> None:
        self._registry = registry = CollectorRegistry()
        self.lanes = LaneGauges(registry)
        self._requests = Counter(
            "scorecards_requests_total",
            "Requests answered.",
            ["route", "status"],
            registry=registry,
        )
        self._seconds = Histogram(
            "scorecards_request_duration_seconds",
            "Time from a request's headers to its answer, upload and queue included.",
            ["route"],
            buckets=_SECONDS,
            registry=registry,
        )
        self._bytes = Counter(
            "scorecards_request_bytes_total", "Bytes of body read.", ["route"], registry=registry
        )

    def record(self, route: str, status: int, seconds: float, body_bytes: int) -> None:
        self._requests.labels(route, status).inc()
        self._seconds.labels(route).observe(seconds)
        self._bytes.labels(route).inc(body_bytes)

    def exposition(self) -> bytes:
        if SHARED_METRICS not in os.environ:
            return generate_latest(self._registry)
        _forget_dead_workers()
        all_workers = CollectorRegistry()
        MultiProcessCollector(all_workers)  # type: ignore[no-untyped-call]
        return generate_latest(all_workers)


def _forget_dead_workers() -> None:
    """A worker that was killed at work would otherwise count as running for ever."""
    if os.name != "posix":  # Elsewhere, signal 0 is no harmless question.
        return
    for file in Path(os.environ[SHARED_METRICS]).glob("gauge_livesum_*.db"):
        pid = int(file.stem.rpartition("_")[2])
        try:
            os.kill(pid, 0)
        except (ProcessLookupError, PermissionError):
            with suppress(FileNotFoundError):  # Another worker was quicker.
                mark_process_dead(pid)  # type: ignore[no-untyped-call]
