"""The server's own Prometheus metrics."""

import os

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector

from scorecards.api.server import SHARED_METRICS

_SECONDS = (0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)


class Meters:
    """Only counters and histograms, which add up rightly over workers, living or dead."""

    def __init__(self) -> None:
        self._registry = registry = CollectorRegistry()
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
        all_workers = CollectorRegistry()
        MultiProcessCollector(all_workers)  # type: ignore[no-untyped-call]
        return generate_latest(all_workers)
